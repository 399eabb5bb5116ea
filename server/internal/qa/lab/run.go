package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/hook"
	"github.com/yourcall/yourcall/server/internal/source/replay"
)

const (
	maxAge      = 4 * time.Hour
	maxIdle     = 10 * time.Minute
	maxRunBytes = 128 << 20
	maxWindows  = 8
	checkEvery  = 2 * time.Second
	// codeLength gives 50 bits, and can still be copied by eye from a phone.
	codeLength = 10
	// firstConversation is the one that the page's widget opens. Each run has its own journal.
	firstConversation = "lab"
)

// run is one visit to the lab: a gate of its own, the state of its stream, and its timeline.
type run struct {
	id, folder string
	setup      setup
	began      time.Time
	chat       *server.Handler
	hooks      hook.Hooks
	// read turns a query into a setup, for a second window that asks for a new run.
	read func(url.Values) (setup, error)
	done chan struct{}

	mu sync.Mutex
	// changed is closed and replaced whenever anything below changes.
	changed  chan struct{}
	timeline timeline
	pacing
	outages, timers int
	windows, chats  int
	seen            time.Time // when a window last left
	conversation    string
	answering       message
	device          string
	ended, next     string
}

func (l *Lab) openRun(s setup) (_ *run, err error) {
	id := strings.ToLower(rand.Text()[:codeLength])
	r := &run{
		id: id, folder: filepath.Join(l.folder, id), setup: s, began: time.Now(), seen: time.Now(), read: l.readSetup,
		done: make(chan struct{}), changed: make(chan struct{}), conversation: firstConversation,
		pacing: pacing{paused: s.Paused},
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("the run cannot be started: %w", errors.Join(err, r.release()))
		}
	}()
	if warning := s.HoldWarning(); warning != "" {
		r.note(kindLab, warning)
	}
	r.hooks = hook.Hooks{Source: pacedSource{r}, Suggestions: replay.Suggestions(s.scenario), NoPermissions: true}
	policy := l.config.Policy
	r.chat, err = server.NewContext(hook.With(context.Background(), &r.hooks), server.Config{
		Data: r.folder, Workspace: &server.Workspace{}, MaxConnections: maxWindows,
		User: l.config.User, AllowOrigins: policy.Origins(), CheckHost: !policy.AnyHost,
		Expire: l.config.Expire, Log: l.config.Log,
	})
	return r, err
}

// live returns once the run has ended.
func (r *run) live() {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for {
		select {
		case <-r.done:
			return
		case now := <-ticker.C:
			r.checkLimits(now)
		}
	}
}

func (r *run) checkLimits(now time.Time) {
	idle, unwatched := r.idle(now)
	switch {
	case now.Sub(r.began) > maxAge:
		r.end(fmt.Sprintf("A run lasts at most %.0f hours.", maxAge.Hours()), "")
	case unwatched && idle > maxIdle:
		r.end(fmt.Sprintf("It had no window for %.0f minutes.", maxIdle.Minutes()), "")
	case r.size() > maxRunBytes:
		r.end(fmt.Sprintf("It grew past %d MB.", maxRunBytes>>20), "")
	}
}

func (r *run) idle(now time.Time) (_ time.Duration, unwatched bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(now.Sub(r.seen), 0), r.windows == 0
}

func (r *run) size() (bytes int64) {
	_ = filepath.WalkDir(r.folder, func(_ string, file fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir // a tool has just removed it
		}
		if info, err := file.Info(); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// end stops the run for a reason, and may name the run that takes its place.
func (r *run) end(why, next string) {
	r.change(func() {
		r.ended, r.next = why, next
		r.note(kindLab, "The run has ended. "+why)
		close(r.done)
	})
}

func (r *run) release() (err error) {
	if r.chat != nil {
		err = r.chat.Close()
	}
	return errors.Join(err, os.RemoveAll(r.folder))
}

// change runs edit under the lock, unless the run has ended, and wakes all who wait.
func (r *run) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended == "" {
		edit()
		close(r.changed)
		r.changed = make(chan struct{})
	}
}

func (r *run) prefix() string { return "/lab/runs/" + r.id }

func (r *run) serveWidget(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	offline := r.outages > 0
	r.mu.Unlock()
	if offline {
		http.Error(w, "The lab has disconnected this run for a while.", http.StatusServiceUnavailable)
		return
	}
	http.StripPrefix(r.prefix(), r.chat).ServeHTTP(w, request)
}
