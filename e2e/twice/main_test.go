// Package twice presses each of the widget's controls twice in quick succession, in Chromium, and
// checks that the second press does nothing that the person did not ask for.
//
// By default each control meets a mouse, a finger and a key. The build tag "real" runs every
// combination of hand, screen size, link and gap between the presses.
package twice

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

//go:embed watch.js
var watchScript string

// rig is a server, a link to it and a tab. Many runs share one, each in a new chat.
type rig struct {
	*Chat
	t      *testing.T
	server *Server
	link   *Link
	hand   hand
	// sample is the workspace as the server made it.
	sample map[string]string
	// requests and events count what the link had carried when the run's evidence began.
	requests, events int
	files            map[string]string
}

func newRig(t *testing.T, args ...string) *rig {
	r := &rig{t: t, server: Serve(t, args...), Chat: Tab(t)}
	r.link = NewLink(t, r.server)
	r.sample = r.workspace()
	r.BeforeLoad(watchScript)
	r.Go(r.link.URL + "/?type-ahead")
	r.Expect(Connected)
	return r
}

// run runs a subtest in a new chat, with the sample workspace.
func (r *rig) run(name string, by hand, on screen, test func(*rig)) {
	r.t.Run(name, func(t *testing.T) {
		sub := *r
		sub.t, sub.Chat, sub.hand = t, r.In(t), by
		defer sub.link.Release()
		sub.startAfresh(on)
		test(&sub)
	})
}

func (r *rig) startAfresh(on screen) {
	snapshots := r.snapshots()
	r.Run(`(host.reset(), root.querySelector(".yc-header [aria-expanded=true]")?.click())`)
	r.Display(on.width, on.height)
	r.Expect(State("idle"), Closed, That("the new chat", func(Look) bool { return r.snapshots() > snapshots }))
	r.Run(`(d => (d.value = "", d.dispatchEvent(new Event("input")), d.focus()))(root.querySelector(".yc-draft"))`)
	for _, name := range r.changed(r.sample) {
		path := filepath.Join(r.server.Workspace, name)
		err := os.RemoveAll(path)
		if content, was := r.sample[name]; was && err == nil {
			if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
				err = os.WriteFile(path, []byte(content), 0o600)
			}
		}
		if err != nil {
			r.t.Fatal(err)
		}
	}
}

func (r *rig) snapshots() int {
	return len(slices.DeleteFunc(r.link.Events(), func(e wire.Event) bool { return e.Type != wire.Snapshot }))
}

// say sends a message as a host page does, and waits for the state that it leads to.
func (r *rig) say(text, state string) {
	r.t.Helper()
	turns := len(r.Look().Moves)
	r.Run(fmt.Sprintf("host.send(%q)", text))
	r.Expect(State(state), That("the turn to begin", func(l Look) bool { return len(l.Moves) > turns }))
}

// ask sends a message and waits until its question can be answered.
func (r *rig) ask(text string) {
	r.t.Helper()
	r.Run(fmt.Sprintf("host.send(%q)", text))
	r.Expect(Armed)
}

// drain waits until the page has dealt with all input, and the link has all that the page sent.
func (r *rig) drain() {
	r.t.Helper()
	r.Frames()
	sent := Eval[[]string](r.Chat, `watch.sent.splice(0)`)
	r.Expect(That("the link to have the page's requests", func(Look) bool {
		requests := r.link.Requests()
		return !slices.ContainsFunc(sent, func(id string) bool {
			return !slices.ContainsFunc(requests, func(request wire.Request) bool { return request.ID == id })
		})
	}))
}

// beginEvidence sets aside what has happened so far.
func (r *rig) beginEvidence() {
	r.t.Helper()
	r.drain()
	r.Forget()
	r.requests, r.events, r.files = len(r.link.Requests()), len(r.link.Events()), r.workspace()
}

// asked says in words what the widget has asked of the server since beginEvidence. It leaves out
// requests that change nothing, and a no that only says again what an earlier one said.
func (r *rig) asked() string {
	r.t.Helper()
	r.drain()
	var all []string
	seen := map[string]bool{}
	for _, request := range r.link.Requests()[r.requests:] {
		same := request.ID
		switch {
		case request.Type == wire.Hello || request.ReadsReply() || request.Type == wire.WantEarlier || request.Type == wire.WantPayload || request.Type == wire.WantConversations:
			continue
		case request.SaysNo() || request.Type == wire.Extend:
			same = fmt.Sprint(request.Type, request.Turn, request.Proposal, request.Permission)
		}
		if !seen[same] {
			all, seen[same] = append(all, inWords(request)), true
		}
	}
	return strings.Join(all, "; ")
}

func inWords(request wire.Request) string {
	switch {
	case request.Type != wire.Answer && request.Type != wire.AnswerHost:
		return string(request.Type)
	case request.SaysNo():
		return "deny all"
	case request.Type == wire.AnswerHost:
		return "consent"
	}
	var verdicts []string
	for _, verdict := range request.Verdicts {
		word := "deny"
		if verdict.Allow {
			word = strings.TrimSpace("allow " + string(verdict.Remember))
		}
		verdicts = append(verdicts, word)
	}
	return strings.Join(verdicts, ", ")
}

// verdicts lists the verdicts that the open dialog has collected but not yet sent, "-" for none.
func (r *rig) verdicts() string {
	return Eval[string](r.Chat, `[...root.querySelectorAll("dialog[open] .yc-call")].map(c => c.dataset.verdict || "-").join(" ")`)
}

func (r *rig) workspace() map[string]string {
	files := map[string]string{}
	// A file that a tool removes meanwhile is as good as absent.
	_ = fs.WalkDir(os.DirFS(r.server.Workspace), ".", func(name string, entry fs.DirEntry, _ error) error {
		if content, exists := r.server.File(name); exists && !entry.IsDir() {
			files[name] = content
		}
		return nil
	})
	return files
}

// changed lists the files that differ from an earlier workspace.
func (r *rig) changed(before map[string]string) []string {
	var names []string
	now := r.workspace()
	for name, content := range now {
		if old, was := before[name]; !was || old != content {
			names = append(names, name)
		}
	}
	for name := range before {
		if _, is := now[name]; !is {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (r *rig) want(what, got, want string) {
	r.t.Helper()
	if got != want {
		r.t.Errorf("%s: %q, want %q", what, got, want)
	}
}

type screen struct{ width, height int64 }

func (s screen) String() string { return fmt.Sprintf("%dx%d", s.width, s.height) }

var (
	desktop = screen{1280, 800}
	phone   = screen{390, 720}
	zoomed  = screen{640, 360} // the desktop at 200%
	screens = []screen{desktop, phone, zoomed}

	gaps = []time.Duration{50 * time.Millisecond, 200 * time.Millisecond, 400 * time.Millisecond}
)
