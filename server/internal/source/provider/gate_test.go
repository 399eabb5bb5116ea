package provider_test

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/runner"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
	"github.com/yourcall/yourcall/server/internal/tool/builtin"
	"github.com/yourcall/yourcall/server/internal/web/socket"
)

// tab is a widget's end of a real gate's websocket.
type tab struct {
	t                 *testing.T
	config            provider.Config
	expire            time.Duration
	id, data, worksIn string
	conn              *websocket.Conn
	shut              func()
	state             wire.State
	steps             map[int]wire.Step
	prose             string
}

func gated(t *testing.T, config provider.Config) *tab {
	config.Model = "model"
	b := &tab{t: t, config: config, id: rand.Text(), data: t.TempDir(), worksIn: t.TempDir(), steps: map[int]wire.Step{}, shut: func() {}}
	b.restart()
	return b
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (b *tab) restart() {
	b.shut()
	book := must(sqlite.Open(b.data))
	builtin, workspace, err := builtin.Open(builtin.Config{Workspace: b.worksIn})
	g := must(runner.Open(runner.Config{Store: book, Source: must(provider.New(b.config)), Config: gate.Config{Tools: must(builtin, err), Expire: b.expire}}))
	sockets := socket.New(socket.Config{Gate: g, User: func(*http.Request, string) (string, error) { return "me", nil }})
	server := httptest.NewServer(sockets)
	conn, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(server.URL, "http"), nil) //nolint:bodyclose // it is the socket
	b.conn = must(conn, err)
	b.shut = sync.OnceFunc(func() {
		_ = conn.Close()
		sockets.Close()
		server.Close()
		g.Close()
		_, _ = workspace.Close(), book.Close()
	})
	b.t.Cleanup(b.shut)
	b.do(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: b.id})
	b.read()
}

func (b *tab) do(request wire.Request) *tab {
	request.ID = rand.Text()
	if err := b.conn.WriteJSON(request); err != nil {
		b.t.Fatal(err)
	}
	return b
}

func (b *tab) read() (event wire.Event) {
	b.t.Helper()
	_ = b.conn.SetReadDeadline(time.Now().Add(time.Minute))
	if err := b.conn.ReadJSON(&event); err != nil || event.Problem != nil {
		b.t.Fatalf("in %+v: %v %v", b.state, err, event.Problem)
	}
	for _, entry := range event.Entries {
		if entry.Step != nil {
			b.steps[entry.N] = *entry.Step
		}
	}
	if event.Text != nil {
		b.prose += event.Text.Delta
	}
	if event.State != nil {
		b.state = *event.State
	}
	return event
}

// expect reads until the gate waits for the person, and gives consent on the way.
func (b *tab) expect(phase wire.Phase) *tab {
	b.t.Helper()
	for {
		switch state := b.read().State; {
		case state == nil, state.Phase == wire.Streaming, state.Phase == wire.Planning, state.Phase == wire.Executing:
		case state.Reason == wire.Retired, state.Reason == wire.Denied && phase != wire.Cancelled:
		case state.Proposal != nil && (!state.Proposal.Complete || b.expire > 0 && phase != wire.AwaitingConfirm):
		case state.Consent != nil:
			contains(b.t, "the URL", b.config.URL, "//"+state.Consent.Host)
			b.do(wire.Request{Type: wire.AnswerHost, Proposal: state.Consent.ID, Digest: state.Consent.Digest, Allow: true})
		case state.Phase != phase:
			b.t.Fatalf("got %s (%s, %v), want %s", state.Phase, state.Reason, state.Detail, phase)
		default:
			return b
		}
	}
}

func (b *tab) send(text string) *tab { return b.do(wire.Request{Type: wire.Send, Text: text}) }

func (b *tab) answer(verdict wire.Verdict) *tab {
	proposal := b.state.Proposal
	verdict.Call = proposal.Calls[0].ID
	return b.do(wire.Request{Type: wire.Answer, Proposal: proposal.ID, Digest: proposal.Digest, Verdicts: []wire.Verdict{verdict}})
}

// transcript is each call's authority and status.
func (b *tab) transcript() string {
	var lines []string
	for n := 0; len(lines) < len(b.steps); n++ {
		if step, ok := b.steps[n]; ok {
			lines = append(lines, string(step.Authority)+" "+string(step.Status))
		}
	}
	return strings.Join(lines, ", ")
}

func draft(n string) backends.Reply {
	return backends.Reply{Thinking: "Draft " + n, Text: "Saving.", Calls: []backends.Call{{Name: "write_file", Arguments: `{"path":"draft-` + n + `.txt","content":"Draft ` + n + `.\n"}`}}}
}

func TestWholeConversationsThroughTheGate(t *testing.T) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir, closing := t.TempDir(), backends.Reply{Text: backends.Closing}
			var backend *backends.Backend
			if start := models[kind]; start != nil {
				backend = start(t, draft("1"), draft("2"), closing, draft("1"), draft("1"), draft("1"), draft("1"), closing, draft("1"), draft("1"))
			} else {
				backend = agents[kind](t, dir)
			}
			b := gated(t, provider.Config{Kind: kind, URL: backend.URL})
			if models[kind] != nil {
				dir = b.worksIn
			}
			b.send("Save a note.").expect(wire.AwaitingConfirm)
			equal(t, "the arguments are fixed", b.state.Proposal.Calls[0].Fixed, agents[kind] != nil)
			b.answer(wire.Verdict{Reason: "Too plain."}).expect(wire.AwaitingConfirm)
			contains(t, "the request after the denial", sent(backend, "@this"), "Too plain.")
			equal(t, "files before an Allow", written(dir), "")
			b.restart()
			equal(t, "requests after a restart", len(backend.Requests()), 2)
			b.answer(wire.Verdict{Allow: true}).expect(wire.Idle)
			equal(t, "files", written(dir), "Draft 2.\n")
			contains(t, "prose", b.prose, backends.Closing)

			b.send("A bare Deny.").expect(wire.AwaitingConfirm).answer(wire.Verdict{}).expect(wire.Cancelled)
			b.send("Stop.").expect(wire.AwaitingConfirm).do(wire.Request{Type: wire.Stop}).expect(wire.Cancelled)
			b.send("Retire.").expect(wire.AwaitingConfirm)
			b.send("Allow.").expect(wire.AwaitingConfirm).answer(wire.Verdict{Allow: true}).expect(wire.Idle)
			equal(t, "transcript", b.transcript(), "none skipped, allowed done, none skipped, none skipped, none skipped, allowed done")

			b.expire = 20 * time.Millisecond
			b.restart()
			b.send("Expire.").expect(wire.Cancelled).send("And again.").expect(wire.Cancelled)
			equal(t, "reason", b.state.Reason, wire.Expired)
			equal(t, "later files", written(dir), "Draft 1.\n")

			if agents[kind] != nil {
				b = gated(t, b.config)
				b.send(backends.WithoutAsking).expect(wire.Idle)
				b.send(backends.ClientTool).expect(wire.AwaitingConfirm).answer(wire.Verdict{Allow: true}).expect(wire.Idle)
				equal(t, "transcript", b.transcript(), "unasked done, allowed done")
				equal(t, "files", written(dir)+written(b.worksIn), "Unasked.\nClient.\n")
			}
		})
	}
}

func TestAModelIsToldOfAnEditAStopAndACrash(t *testing.T) {
	t.Parallel()
	for kind, start := range models {
		half := draft("1")
		half.Unfinished = true
		model := start(t, draft("1"), done, half, half, done)
		b := gated(t, provider.Config{Kind: kind, URL: model.URL})
		proposal := b.send("Save a note.").expect(wire.AwaitingConfirm).state.Proposal
		b.do(wire.Request{Type: wire.Edit, Proposal: proposal.ID, Digest: proposal.Digest, Call: proposal.Calls[0].ID, Arguments: `{"path":"mine.txt","content":"Mine."}`})
		b.expect(wire.AwaitingConfirm).answer(wire.Verdict{Allow: true}).expect(wire.Idle)
		equal(t, "file", string(must(os.ReadFile(filepath.Join(b.worksIn, "mine.txt")))), "Mine.")
		contains(t, "the request after the edit", sent(model, "@this"), "mine.txt", "edited")

		untilPlanning := func() {
			for b.read(); b.state.Phase != wire.Planning; {
				b.read()
			}
		}
		b.send("Stop this.")
		untilPlanning()
		b.do(wire.Request{Type: wire.Stop}).expect(wire.Cancelled).send("Crash in this.")
		untilPlanning()
		b.restart()
		equal(t, "phase after a restart", b.state.Phase, wire.Failed)
		b.do(wire.Request{Type: wire.Retry}).expect(wire.Idle)
	}
}

func TestAFailureEndsInFailedAndTheMessageIsKept(t *testing.T) {
	t.Parallel()
	sample := samples["openai"]
	whole := `{"choices":[{"delta":{"tool_calls":[{"index":1,"id":"d","function":{"name":"search_docs","arguments":"{\"query\":\"a\"}"}}]}}]}`
	for want, handler := range map[string]http.HandlerFunc{
		"Try again in 7 seconds": answers(429, "", "Retry-After", "7"),
		"Overloaded":             streams(sample.prose, sample.failure),
		"was cut":                thenDrops(streams(whole, sample.call)),
		"token limit":            streams(sample.call, sample.limit),
	} {
		t.Run(want, func(t *testing.T) {
			model := backends.OpenAI(t, backends.Reply{Handler: handler}, done)
			b := gated(t, provider.Config{Kind: "openai", URL: model.URL})
			contains(t, "status", b.send("Keep me.").expect(wire.Failed).state.Detail.Text, want)
			b.do(wire.Request{Type: wire.Retry}).expect(wire.Idle)
			equal(t, "the message", sent(model, "messages.0.content"), "Keep me.")
		})
	}
}
