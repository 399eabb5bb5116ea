package lab

import (
	"embed"
	"html/template"
	"net/http"
	"strings"

	"github.com/yourcall/yourcall/server/internal/source/jitter"
)

var (
	//go:embed web
	web embed.FS
	//go:embed page.html
	markup string

	pageTemplate = template.Must(template.New("page").Parse(markup))
)

const contentPolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; object-src 'none'; base-uri 'none'; form-action 'self'"

// page is what page.html shows: a run with its chat, a run without it, or the faults that kept a
// run from starting.
type page struct {
	Run    string
	Chat   bool
	Faults []string
	Setup  setup

	Token, Files, Conversation string
	Scenarios, Uploads         []choice
	Profiles                   []jitter.Profile
	UploadMB                   int
	Kinds                      []kind
}

// chatPage starts a new run each time that it is loaded.
func (l *Lab) chatPage(w http.ResponseWriter, request *http.Request) {
	s, err := l.readSetup(request.URL.Query())
	if err != nil {
		l.show(w, http.StatusBadRequest, page{Setup: s, Faults: sentences(err)})
	} else if r, err := l.start(s); err != nil {
		l.show(w, http.StatusServiceUnavailable, page{Setup: s, Faults: sentences(err)})
	} else {
		l.show(w, http.StatusOK, page{Setup: s, Run: r.id, Chat: true})
	}
}

func (l *Lab) remotePage(w http.ResponseWriter, request *http.Request) {
	if r := l.find(strings.ToLower(strings.TrimSpace(request.URL.Query().Get("run")))); r != nil {
		l.show(w, http.StatusOK, page{Setup: r.setup, Run: r.id})
		return
	}
	s, _ := l.readSetup(nil) // the defaults have no fault
	l.show(w, http.StatusNotFound, page{Setup: s, Faults: sentences(errNoRun)})
}

func sentences(err error) (all []string) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		all = append(all, strings.ToUpper(line[:min(len(line), 1)])+line[min(len(line), 1):]+".")
	}
	return all
}

func (l *Lab) show(w http.ResponseWriter, code int, p page) {
	// The request has shown this token, if the server has one.
	p.Token, p.Files, p.Conversation = l.config.Policy.Token, l.files, firstConversation
	p.Scenarios, p.Uploads, p.Profiles = l.offered(), l.uploads.list(), jitter.Profiles()
	p.Kinds = []kind{kindStream, kindState, kindKey, kindFocus, kindSpeech, kindLab}
	p.UploadMB = maxUploadBytes >> 20
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Add("Content-Security-Policy", contentPolicy)
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(code)
	_ = pageTemplate.Execute(w, p) // it fails only when the client has gone
}

func serveFile(w http.ResponseWriter, request *http.Request) {
	http.ServeFileFS(w, request, web, "web/"+request.PathValue("name"))
}
