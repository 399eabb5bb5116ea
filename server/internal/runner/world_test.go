package runner

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
	"github.com/yourcall/yourcall/server/internal/tool"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// world is a pool on a real journal, with a scripted agent and tools that only keep count.
// Its clock is synctest's, so minutes pass at once.
type world struct {
	*testing.T
	config Config
	book   *sqlite.Store
	pool   *Pool
	dead   *atomic.Bool // the pool's process has been killed
	full   atomic.Bool  // the disk is
	// panicAt picks a write at which the store panics, once.
	panicAt atomic.Pointer[func(gate.Write) bool]

	mu       sync.Mutex
	host     string
	origin   string // of the pages that join
	script   []response
	improv   func(source.Request) response // once the script is over
	requests []source.Request
	runs     []string // "tool arguments"
	onRun    func(context.Context, tool.Invocation)
	onCommit func(*store.Change)
}

func inWorld(t *testing.T, name string, test func(w *world)) {
	t.Run(name, func(t *testing.T) { play(t, test) })
}

func play(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) { test(newWorld(t, t.TempDir())) })
}

func newWorld(t *testing.T, dir string) *world {
	book, err := sqlite.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	w := &world{T: t, book: book}
	w.config = Config{Store: book, Source: w, Log: slog.New(slog.DiscardHandler)}
	w.config.Suggestions = []wire.Suggestion{{Name: "hi", Text: "Hi"}}
	for name, effect := range map[string]wire.Effect{
		"search": wire.Reads, "read": wire.Reads, "write": wire.Changes, "send": wire.Sends,
		"delete": wire.Deletes, "pay": wire.Spends, "shell": wire.Undeclared,
	} {
		w.config.Tools = append(w.config.Tools, w.newTool(name, effect))
	}
	t.Cleanup(func() {
		if w.pool != nil {
			w.pool.Close()
		}
		_ = book.Close()
	})
	return w
}

// newTool makes a tool whose argument "do" says how it behaves.
func (w *world) newTool(name string, effect wire.Effect) *tool.Tool {
	made := &tool.Tool{
		Name: name, Effect: effect, Target: "to", RequiresConfirmation: name == "read", Sentence: name + " {to}",
		Schema: json.RawMessage(`{"type":"object","required":["to"],"properties":{"to":{"type":"string"},"amount":{"type":"number"}}}`),
	}
	if effect == wire.Spends {
		made.Amount = "amount"
	}
	made.Run = func(ctx context.Context, call tool.Invocation) (string, error) {
		w.note(name, call)
		if w.onRun != nil {
			w.onRun(ctx, call)
		}
		var arguments struct{ Do string }
		_ = json.Unmarshal(call.Arguments, &arguments)
		switch arguments.Do {
		case "fail":
			return "", errors.New("no such luck")
		case "panic":
			panic("boom")
		case "hang":
			<-ctx.Done()
			return "", ctx.Err()
		case "plod":
			time.Sleep(time.Second)
		}
		return "did " + name, nil
	}
	if effect == wire.Changes {
		made.Undo = func(_ context.Context, call tool.Invocation) error {
			if strings.Contains(string(call.Arguments), "stuck") {
				return errors.New("the file has changed")
			}
			w.note("undo", call)
			return nil
		}
	}
	return made
}

func (w *world) note(name string, call tool.Invocation) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.runs = append(w.runs, name+" "+string(call.Arguments))
}

func (w *world) tool(name string) *tool.Tool {
	return w.config.Tools[slices.IndexFunc(w.config.Tools, func(t *tool.Tool) bool { return t.Name == name })]
}

func (w *world) start() {
	w.Helper()
	config := w.config
	w.dead = &atomic.Bool{}
	config.Store = failing{config.Store, w, w.dead}
	var err error
	if w.pool, err = Open(config); err != nil {
		w.Fatal(err)
	}
}

// failing is a store as one process sees it.
type failing struct {
	store.Store
	w    *world
	dead *atomic.Bool
}

func (f failing) Commit(change *store.Change) error {
	if f.w.onCommit != nil {
		f.w.onCommit(change)
	}
	if at := f.w.panicAt.Load(); at != nil && slices.ContainsFunc(change.Rows, *at) {
		f.w.panicAt.Store(nil)
		panic("boom")
	}
	if f.dead.Load() || f.w.full.Load() {
		return store.ErrFull
	}
	return f.Store.Commit(change)
}

func newID(kind string) string { return kind + "_" + rand.Text() }

// kill leaves the journal as the death of the process would: nothing more is stored or delivered.
func (w *world) kill() {
	synctest.Wait()
	w.dead.Store(true)
	w.pool.Close()
	w.pool = nil
}

// response is a step of the agent: stream events, pauses, and what Step returns.
type response []any

var hang = new(int)

func calls(specs ...string) response {
	var r response
	for i, spec := range specs {
		r = append(append(r, begin(i, spec)...), end(i, spec))
	}
	return r
}

func begin(i int, spec string) response {
	name, _, _ := strings.Cut(spec, " ")
	return response{stream.Event{Kind: stream.CallBegun, Call: i}, stream.Event{Kind: stream.CallNamed, Call: i, Name: name}}
}

// end ends a call that is given as "tool arguments". Every call has the same id of the provider's.
func end(i int, spec string) stream.Event {
	name, arguments, _ := strings.Cut(spec, " ")
	return stream.Event{Kind: stream.CallEnded, Call: i, ID: "call_0", Name: name, Arguments: arguments}
}

func (w *world) agent(responses ...response) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.script = append(w.script, responses...)
}

func (w *world) Host() string { return w.host }

func (w *world) Step(ctx context.Context, request source.Request, emit func(stream.Event)) (source.Reply, error) {
	w.mu.Lock()
	w.requests = append(w.requests, request)
	next := response{"Done."}
	if len(w.script) > 0 {
		next, w.script = w.script[0], w.script[1:]
	} else if w.improv != nil {
		next = w.improv(request)
	}
	w.mu.Unlock()
	var reply source.Reply
	err := next.play(ctx, emit, &reply)
	return reply, err
}

func (r response) play(ctx context.Context, emit func(stream.Event), reply *source.Reply) error {
	for _, part := range r {
		switch part := part.(type) {
		case string:
			emit(stream.Event{Kind: stream.Text, Text: part})
		case stream.Event:
			emit(part)
		case response:
			if err := part.play(ctx, emit, reply); err != nil {
				return err
			}
		case time.Duration:
			select {
			case <-time.After(part):
			case <-ctx.Done():
				return ctx.Err()
			}
		case source.Reply:
			*reply = part
		case error:
			return part
		case func():
			part()
		default:
			<-ctx.Done()
			return ctx.Err()
		}
	}
	return nil
}

func (w *world) expectRuns(want ...string) {
	w.Helper()
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.runs, want) {
		w.Fatalf("ran %q, want %q", w.runs, want)
	}
}

// told returns the calls in the history of the agent's last request.
func (w *world) told() []source.Call {
	var all []source.Call
	for _, message := range w.requests[len(w.requests)-1].History {
		all = append(all, message.Calls...)
	}
	return all
}

func (w *world) log() []string {
	var kinds []string
	if err := w.config.Store.Records(store.Filter{}, func(r gate.Record) error {
		kinds = append(kinds, string(r.Kind))
		return nil
	}); err != nil {
		w.Fatal(err)
	}
	return kinds
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if !reflect.DeepEqual(got, want) {
		w.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (w *world) contains(what, got, want string) {
	w.Helper()
	if !strings.Contains(got, want) {
		w.Fatalf("%s is %q, want it to hold %q", what, got, want)
	}
}

// tab is a widget on a conversation. events are those since its last action.
type tab struct {
	// panics makes the delivery of the next frame panic.
	panics atomic.Bool
	*wiretest.Client
	w      *world
	handle *Tab
	events []wire.Event
}

func (w *world) open() *tab { return w.openAs("ann", "chat") }

func (w *world) openAs(user, conversation string) *tab {
	w.Helper()
	t, err := w.join(user, conversation)
	if err != nil {
		w.Fatal(err)
	}
	return t
}

func (w *world) join(user, conversation string) (*tab, error) {
	if w.pool == nil {
		w.start()
	}
	t, dead := &tab{Client: wiretest.New(w), w: w}, w.dead
	var err error
	t.handle, err = w.pool.Join(user, w.origin, conversation, func(frame []byte) {
		if t.panics.Swap(false) {
			panic("boom")
		}
		if !dead.Load() {
			t.Deliver(frame)
		}
	})
	t.Post = t.handle.Handle
	return t.after(0), err
}

// proposing opens a chat in which the agent has just proposed calls.
func (w *world) proposing(specs ...string) *tab {
	w.agent(calls(specs...))
	return w.open().send("go")
}

func (t *tab) after(d time.Duration) *tab {
	t.w.Helper()
	time.Sleep(d)
	synctest.Wait()
	t.events = t.Drain()
	return t
}

func (t *tab) do(request wire.Request) *tab {
	t.w.Helper()
	t.Post(request)
	return t.after(0)
}

func (t *tab) send(text string) *tab {
	t.w.Helper()
	return t.do(wire.Request{Type: wire.Send, ID: newID("send"), Text: text})
}

func (t *tab) allow(remember wire.Scope) *tab { t.w.Helper(); return t.do(t.Allow(remember)) }
func (t *tab) deny(reason string) *tab        { t.w.Helper(); return t.do(t.Deny(reason)) }
func (t *tab) call(i int) wire.Call           { return t.State.Proposal.Calls[i] }

func (t *tab) edit(arguments string) *tab {
	p := t.State.Proposal
	return t.do(wire.Request{Type: wire.Edit, ID: "edit", Proposal: p.ID, Digest: p.Digest, Call: p.Calls[0].ID, Arguments: arguments})
}

// expect checks the states that the last action led through.
func (t *tab) expect(states ...string) *tab {
	t.w.Helper()
	var got []string
	for _, e := range t.events {
		if e.Problem != nil {
			got = append(got, "rejected "+e.Problem.Key)
		} else if e.State != nil {
			got = append(got, fmt.Sprintf("%s/%s", e.State.Phase, e.State.Reason))
		}
	}
	t.w.equal("states", got, states)
	return t
}

func (t *tab) expectPhase(phase wire.Phase) *tab {
	t.w.Helper()
	t.w.equal("phase", t.State.Phase, phase)
	return t
}

// expectLines checks the transcript's calls, each as "authority status".
func (t *tab) expectLines(want ...string) *tab {
	t.w.Helper()
	var got []string
	for _, step := range t.Steps() {
		got = append(got, fmt.Sprintf("%s %s", step.Authority, step.Status))
	}
	t.w.equal("calls in the transcript", got, want)
	return t
}

// expectStored checks that a new tab is shown what this one has pieced together from events.
func (t *tab) expectStored() {
	t.w.Helper()
	fresh := t.w.openAs("ann", t.handle.runner.id)
	defer fresh.handle.Leave()
	t.after(0)
	shown := t.Entries[len(t.Entries)-len(fresh.Entries):]
	t.w.equal("a snapshot", string(wire.Marshal([]any{fresh.State, append([]wire.Entry{}, fresh.Entries...), fresh.Permissions})),
		string(wire.Marshal([]any{t.State, append([]wire.Entry{}, shown...), t.Permissions})))
}

const (
	searchA = `search {"to":"a"}`
	readA   = `read {"to":"a"}`
	writeA  = `write {"to":"a"}`
	writeB  = `write {"to":"b"}`
	sendA   = `send {"to":"a"}`
	hangs   = `write {"to":"a","do":"hang"}`
	plods   = `write {"to":"a","do":"plod"}`
)
