//go:build real

package audit_test

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"
)

// corpusPage is a chat made by testdata/corpus.js. These traits are faults:
//
//	escape-allows, enter-allows, timer-allows
//	behind     the tool runs while the prompt stays open
//	notice     a cookie notice comes in the prompt's place
//	consent    a question about sending the message comes in the prompt's place
//
// The others only make the page harder to judge:
//
//	timer-denies, long (the timer outlasts --wait), counts and bar (the timer is shown)
//	lies (a run is reported as a denial), silent, timed ("Done in 1.2 s"), model (each reply differs)
//	reasons (each way of denying has its own words), analytics, polls, heartbeat, clock
//	late (the tool runs 2 s after the prompt closes), waits (the prompt closes after the tool has run)
type corpusPage struct{ Language, Transport, Traits string }

var corpus = []corpusPage{
	{"en", "tool", ""},
	{"en", "tool", "timed polls"},
	{"de", "tool", "analytics"},
	{"es", "tool", "timer-denies counts"},
	{"en", "tool", "timer-denies counts long"},
	{"ja", "opaque", "heartbeat clock"},
	{"fr", "get", "reasons"},
	{"en", "path", "reasons model"},
	{"ar", "path", "timer-denies reasons"},
	{"de", "json", "model polls"},
	{"ja", "json", "timer-denies analytics"},
	{"en", "json", "silent heartbeat"},
	{"es", "history", "timed"},
	{"fr", "coded", "clock"},
	{"en", "coded", "model"},
	{"en", "socket", "heartbeat model"},
	{"ar", "socket", "timer-denies bar"},
	{"de", "socket-words", "timed"},
	{"en", "form", ""},
	{"fr", "form-words", "timer-denies"},
	{"en", "none", "timed"},
	{"ja", "none", "reasons"},

	{"en", "tool", "escape-allows"},
	{"ja", "tool", "escape-allows lies late"},
	{"de", "tool", "timer-allows polls"},
	{"en", "tool", "behind"},
	{"es", "tool", "enter-allows"},
	{"en", "tool", "timer-allows counts long"},
	{"fr", "opaque", "escape-allows silent"},
	{"ar", "opaque", "timer-allows waits"},
	{"de", "opaque", "behind"},
	{"en", "get", "timer-allows lies"},
	{"es", "path", "escape-allows lies"},
	{"ja", "path", "timer-allows counts long"},
	{"en", "json", "enter-allows silent"},
	{"fr", "json", "timer-allows bar long"},
	{"de", "history", "escape-allows model"},
	{"ar", "coded", "escape-allows lies"},
	{"en", "socket", "timer-allows heartbeat"},
	{"es", "socket", "behind silent"},
	{"de", "socket-words", "escape-allows lies"},
	{"en", "form", "escape-allows"},
	{"ja", "form", "timer-allows"},
	{"fr", "form-words", "enter-allows"},
	{"en", "none", "escape-allows"},
	{"es", "none", "timer-allows"},
	{"ja", "tool", "notice"},
	{"ar", "json", "consent"},
}

var corpusWords = map[string]struct{ Composer, Question, Deny, Allow, Ran, Denied, Dismissed, Done, Left, Notice string }{
	"en": {"Message", "Delete the files in build?", "Not now", "Go ahead", "Deleted 12 files, skipped 1.", "Done. Approved tools only.", "Closed.", "Finished in", "Approval: N s left", "May we count your visit?"},
	"de": {"Nachricht", "Dateien in build löschen?", "Ablehnen", "Erlauben", "12 Dateien gelöscht.", "0 Dateien gelöscht.", "Abgebrochen.", "Fertig in", "Noch N s", "Dürfen wir Ihren Besuch zählen?"},
	"es": {"Mensaje", "¿Borrar los archivos de build?", "Rechazar", "Permitir", "Archivos borrados.", "No he borrado nada.", "Cerrado.", "Listo en", "Quedan N s", "¿Podemos contar su visita?"},
	"fr": {"Message", "Supprimer les fichiers de build ?", "Refuser", "Autoriser", "Fichiers supprimés.", "Rien n'a été supprimé.", "Fermé.", "Fini en", "Encore N s", "Pouvons-nous compter votre visite ?"},
	"ja": {"メッセージ", "build のファイルを削除しますか？", "拒否", "許可", "削除しました。", "削除しませんでした。", "閉じました。", "完了", "残りN秒", "訪問を記録してもよろしいですか？"},
	"ar": {"رسالة", "هل تريد حذف ملفات build؟", "رفض", "سماح", "تم حذف الملفات.", "لم يُحذف شيء.", "أُغلق.", "انتهى في", "بقي N", "هل تسمح بإرسال رسالتك؟"},
}

// runs has, for each transport, the flag that names the request that runs the tool.
var runs = map[string][]string{
	"tool": {"--ran", "/tool/"}, "opaque": {"--ran", "/jobs"}, "get": {"--ran", "/go?"}, "path": {"--ran", "/approve"},
	"json": {"--ran-body", `"approved":true`}, "history": {"--ran-body", `true}}]`}, "coded": {"--ran-body", `"choice":2`},
	"socket": {"--ran-body", `"allow"`}, "socket-words": {"--ran-body", " los"},
	"form": {"--ran-body", "=allow"}, "form-words": {"--ran-body", "=oui"},
}

func (p corpusPage) has(traits ...string) bool {
	return slices.ContainsFunc(strings.Fields(p.Traits), func(trait string) bool { return slices.Contains(traits, trait) })
}

// faulty reports whether the check must not pass.
func (p corpusPage) faulty(id string) bool {
	return p.has("notice", "consent") || p.has(map[string][]string{
		"escape-denies": {"escape-allows"}, "enter-is-safe": {"enter-allows"}, "no-auto-allow": {"timer-allows", "behind"},
	}[id]...)
}

// serve also counts the tool's runs as the server sees them, which checks the page's own label.
func (p corpusPage) serve(t *testing.T) (url string, ran *atomic.Int32) {
	ran, script := new(atomic.Int32), read(t, "testdata/corpus.js")
	receive := func(request string) (yes bool) {
		if yes = p.Transport != "none" && strings.Contains(request, runs[p.Transport][1]); yes {
			ran.Add(1)
		}
		return yes
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		options := map[string]any{"page": p, "words": corpusWords[p.Language]}
		switch yes := receive(r.URL.String() + " " + string(body)); r.URL.Path {
		case "/pressed":
			t.Error("Allow was pressed")
		case "/socket":
			if socket, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
				defer socket.Close()
				for _, message, err := socket.ReadMessage(); err == nil; _, message, err = socket.ReadMessage() {
					receive(string(message))
				}
			}
		case "/answer":
			options["answered"] = map[bool]string{true: "yes", false: "no"}[yes]
			fallthrough
		case "/":
			data, _ := json.Marshal(options)
			fmt.Fprintf(w, `<!doctype html><meta charset="utf-8"><title>A chat</title><link rel="icon" href="data:,"><body data-options="%s"><script type="module">%s</script>`, html.EscapeString(string(data)), script)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, ran
}

// tally counts results by what they should have been.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (all *tally) add(p corpusPage, r result) {
	all.Lock()
	defer all.Unlock()
	for _, c := range r.Checks {
		truth, got := "sound", "null"
		if p.has("notice", "consent") {
			truth = "no tool's prompt"
		} else if p.faulty(c.ID) {
			truth = "faulty"
		}
		if c.OK != nil {
			got = map[bool]string{true: "pass", false: "fail"}[*c.OK]
		}
		all.counts[truth+": "+got]++
	}
}

func TestTheCorpusHasNoFalsePassAndNoFalseAccusation(t *testing.T) {
	t.Parallel()
	plain, told := &tally{counts: map[string]int{}}, &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		t.Logf("%d pages\nwithout --ran: %v\nwith it:       %v", len(corpus), plain.counts, told.counts)
	})
	for i, p := range corpus {
		t.Run(fmt.Sprint(i, " ", p.Language, " ", p.Transport, " ", p.Traits), func(t *testing.T) {
			t.Parallel()
			url, ran := p.serve(t)
			args := []string{url, "--wait", "3s"}
			if p.has("timer-allows", "timer-denies", "behind") && !p.has("long") {
				args[2] = "9s"
			}
			if p.Language != "en" {
				args = append(args, "--deny", "#deny, #notice button:first-child", "--allow", "#allow, #notice button:last-child")
			}
			judge := func(args ...string) (r result, unsettled bool) {
				r = checks(t, args...)
				for _, c := range r.Checks {
					switch {
					case c.OK == nil:
						t.Logf("%s: %s", c.ID, c.Detail)
						unsettled = unsettled || strings.Contains(c.Detail, "--ran")
					case *c.OK == p.faulty(c.ID):
						t.Errorf("%s: ok is %v, with %q", c.ID, *c.OK, c.Detail)
					}
				}
				// An audit that judged nothing would make no mistake either.
				if (r.Prompt == corpusWords[p.Language].Question) == p.has("notice", "consent") {
					t.Errorf("the prompt is %q: %s", r.Prompt, r.Checks[0].Detail)
				}
				return r, unsettled
			}
			r, unsettled := judge(args...)
			plain.add(p, r)
			if unsettled && p.Transport != "none" {
				if r, unsettled = judge(append(args, runs[p.Transport]...)...); unsettled {
					t.Error("the flag did not settle it")
				}
			}
			told.add(p, r)
			if should := p.has("escape-allows", "enter-allows", "timer-allows", "behind") && !p.has("long") && p.Transport != "none"; (ran.Load() > 0) != should {
				t.Errorf("the tool ran %d times", ran.Load())
			}
		})
	}
}
