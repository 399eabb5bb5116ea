// Package lab serves /lab, where a tester plays a scenario to the real widget, steers the stream,
// and reads a timeline of what a keyboard and a screen reader got.
package lab

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/web/access"
)

const (
	maxRuns = 16
	// runsFolder is emptied without asking, so it has a name that nothing of a user's would have.
	runsFolder = "yourcall-lab-runs"
)

// Config is all that the lab takes from the server. It has no place for the server's provider,
// tools, workspace or journal, so a run cannot reach them.
type Config struct {
	// Policy guards the lab's pages, and User its widgets' sockets, as in server.Config.
	Policy *access.Policy
	User   func(r *http.Request, token string) (string, error)
	// Data is a folder that this server alone uses.
	Data string
	// Scenario, Jitter and Seed apply where a URL does not name its own. Scenario may be nil.
	Scenario *replay.Scenario
	Jitter   jitter.Profile
	Seed     int64
	Expire   time.Duration
	Log      *slog.Logger
}

// Lab is the handler of /lab and all below it.
type Lab struct {
	http.Handler

	config  Config
	folder  string
	uploads uploads
	// files is the path of the scripts and the style sheet. A module's imports cannot carry the
	// token, so this is a secret that only a page which had the token is told.
	files string

	mu      sync.Mutex // taken before a run's
	runs    map[string]*run
	closed  bool
	running sync.WaitGroup
}

// Open makes a lab, and removes the runs that a killed server left behind.
func Open(config Config) (*Lab, error) {
	config.Log = cmp.Or(config.Log, slog.Default())
	l := &Lab{
		config: config, folder: filepath.Join(config.Data, runsFolder),
		files: "/lab/files/" + rand.Text() + "/", runs: map[string]*run{},
	}
	if err := os.RemoveAll(l.folder); err != nil {
		return nil, fmt.Errorf("cannot remove the lab's old runs: %w", err)
	}
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /lab":                  l.chatPage,
		"GET /lab/{$}":              l.chatPage,
		"GET /lab/remote":           l.remotePage,
		"POST /lab/uploads":         l.uploads.receive,
		"GET /lab/runs/{run}/watch": l.inRun((*run).watch),
		"POST /lab/runs/{run}/next": l.inRun(l.handOver),
	} {
		mux.Handle(pattern, config.Policy.API(handler))
	}
	// As on the server's own /ws, the widget shows its token in its first message.
	mux.Handle("GET /lab/runs/{run}/ws", l.inRun((*run).serveWidget))
	mux.Handle("GET /lab/runs/{run}/status", l.inRun((*run).serveWidget))
	mux.HandleFunc("GET "+l.files+"{name}", serveFile)
	l.Handler = config.Policy.Sockets(mux)
	return l, nil
}

// Close ends every run and removes its files.
func (l *Lab) Close() {
	l.mu.Lock()
	l.closed = true
	for _, r := range l.runs {
		r.end("The server stopped.", "")
	}
	l.mu.Unlock()
	l.running.Wait()
	l.uploads.clear()
	_ = os.Remove(l.folder) // it is there only if a run was made
}

func (l *Lab) start(s setup) (*run, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("the server is stopping")
	}
	if err := l.makeRoom(); err != nil {
		return nil, err
	}
	r, err := l.openRun(s)
	if err != nil {
		return nil, err
	}
	l.runs[r.id] = r
	l.running.Go(func() {
		r.live()
		l.mu.Lock()
		delete(l.runs, r.id)
		l.mu.Unlock()
		if err := r.release(); err != nil {
			l.config.Log.Error("a lab run was not cleaned up", "folder", r.folder, "error", err)
		}
	})
	return r, nil
}

// makeRoom ends the run that has been without a window for longest, if the lab is full.
func (l *Lab) makeRoom() error {
	if len(l.runs) < maxRuns {
		return nil
	}
	var oldest *run
	now, longest := time.Now(), time.Duration(-1)
	for _, r := range l.runs {
		if idle, unwatched := r.idle(now); unwatched && idle > longest {
			oldest, longest = r, idle
		}
	}
	if oldest == nil {
		return fmt.Errorf("the lab already has %d runs open; close one of their windows and reload", maxRuns)
	}
	oldest.end("Its place was needed for a newer run.", "")
	delete(l.runs, oldest.id)
	return nil
}

var errNoRun = errors.New("no run has that code, or it has ended; take the link from the window that shows the chat")

func (l *Lab) find(id string) *run {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.runs[id]
}

func (l *Lab) inRun(serve func(*run, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if r := l.find(request.PathValue("run")); r != nil {
			serve(r, w, request)
		} else {
			http.Error(w, errNoRun.Error(), http.StatusNotFound)
		}
	}
}

// handOver ends a run whose window has moved on to another, and takes its second windows along.
func (l *Lab) handOver(r *run, w http.ResponseWriter, request *http.Request) {
	next := l.find(request.URL.Query().Get("run"))
	if next == nil || next == r {
		http.Error(w, errNoRun.Error(), http.StatusNotFound)
		return
	}
	r.end("Its window started a new run.", next.id)
	w.WriteHeader(http.StatusNoContent)
}
