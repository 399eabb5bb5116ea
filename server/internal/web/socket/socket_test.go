package socket

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/runner"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
	"github.com/yourcall/yourcall/server/internal/tool"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// parrot proposes a call with a message that is a JSON object, and says "OK." to any other.
type parrot struct{}

func (parrot) Host() string { return "" }

func (parrot) Step(_ context.Context, request source.Request, emit func(stream.Event)) (source.Reply, error) {
	if text := request.History[len(request.History)-1].Text; strings.HasPrefix(text, "{") {
		emit(stream.Event{Kind: stream.CallEnded, Name: "tool", Arguments: text})
	} else {
		emit(stream.Event{Kind: stream.Text, Text: "OK."})
	}
	return source.Reply{Last: true}, nil
}

type site struct {
	*Server
	t   testing.TB
	url string
}

func newSite(t testing.TB, config Config, offered ...*tool.Tool) site {
	book, err := sqlite.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if config.Gate, err = runner.Open(runner.Config{Store: book, Source: parrot{}, Config: gate.Config{Tools: offered}}); err != nil {
		t.Fatal(err)
	}
	config.User = func(_ *http.Request, token string) (string, error) {
		if token == "" {
			return "", errors.New("a detail that is not for the page")
		}
		return token, nil
	}
	sockets := New(config)
	server := httptest.NewServer(sockets)
	t.Cleanup(func() {
		sockets.Close()
		server.Close()
		config.Gate.Close()
		_ = book.Close()
	})
	return site{sockets, t, server.URL}
}

func (s site) open(conversation string) *wiretest.Client {
	c := wiretest.Dial(s.t, s.url, nil, conversation, "ann")
	c.Await(wire.Snapshot)
	return c
}

// deaf opens a socket that is never read.
func (s site) deaf(conversation string) *websocket.Conn {
	conn, response, err := websocket.DefaultDialer.Dial(wiretest.SocketURL(s.url), nil)
	if err != nil {
		s.t.Fatal(err)
	}
	_ = response.Body.Close()
	s.t.Cleanup(func() { _ = conn.Close() })
	_ = conn.WriteJSON(wire.Request{Type: wire.Hello, Version: 1, Conversation: conversation, Token: "ann"})
	_, _, _ = conn.ReadMessage()
	return conn
}

func (s site) connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.taken
}

func expectClosed(t *testing.T, c *wiretest.Client) {
	t.Helper()
	if event, open := c.Next(); open {
		t.Fatalf("got %+v, want the socket closed", event)
	}
}

func TestABadHelloIsRefusedOnce(t *testing.T) {
	s := newSite(t, Config{})
	s.open("hers")
	for hello, want := range map[string]string{
		`{"type":"hello","version":1,"conversation":"chat"}`:               "The server did not accept the token.",
		`{"type":"hello","version":1,"conversation":"hers","token":"bob"}`: "This conversation belongs to someone else.",
		`{"type":"hello","version":2,"conversation":"chat","token":"bob"}`: "protocol 2",
		`{"type":"hello","version":1,"conversation":"../x","token":"bob"}`: "A conversation id is",
		`{"type":"send","text":"hi"}`:                                      "did not understand",
		`hello?`:                                                           "did not understand",
	} {
		c := wiretest.Connect(t, s.url, nil)
		_ = c.Conn.WriteMessage(websocket.TextMessage, []byte(hello))
		if got := c.Await(wire.Refused).Problem.Text; !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", hello, got, want)
		}
		expectClosed(t, c)
	}
}

func TestAnUnreadableRequestChangesNothing(t *testing.T) {
	c := newSite(t, Config{}).open("chat")
	for frame, by := range map[string]string{
		`{"type":"send","id":"a","text":7}`:                                                "a",
		`{"type":"send"`:                                                                   "",
		"{\"type\":\"send\",\"id\":\"b\",\"text\":\"\xff\"}":                               "b",
		`{"type":"send","text":"hi","id":"` + strings.Repeat("c", 129) + `"}`:              "",
		`{"type":"answer","id":"d","verdicts":[` + strings.Repeat("{},", 100_000) + `{}]}`: "d",
	} {
		_ = c.Conn.WriteMessage(websocket.TextMessage, []byte(frame))
		if e, _ := c.Next(); e.Type != wire.Rejected || e.By != by || e.Problem.Key != "gate.bad_request" {
			t.Errorf("%.40s: got %+v", frame, e)
		}
	}
}

func TestAnIdleSocketIsPinged(t *testing.T) {
	s := newSite(t, Config{Ping: time.Millisecond})
	conn, pinged := s.deaf("chat"), false
	conn.SetPingHandler(func(string) error { pinged = true; return nil })
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	for event := (wire.Event{}); !pinged || event.Type != wire.Alive; {
		if err := conn.ReadJSON(&event); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLosingASocketAnswersNothing(t *testing.T) {
	s := newSite(t, Config{})
	c, other := s.open("chat"), s.open("other")
	c.Post(wire.Request{Type: wire.Send, Text: `{}`})
	c.Reach(wire.AwaitingConfirm)
	s.Disconnect("chat")
	expectClosed(t, c)
	if again := s.open("chat"); !reflect.DeepEqual(again.State, c.State) {
		t.Errorf("got %+v, want %+v", again.State, c.State)
	}
	other.Post(wire.Request{Type: wire.Send, Text: "still there?"})
	other.Reach(wire.Idle)
}

func TestTheCapOnFrames(t *testing.T) {
	s := newSite(t, Config{})
	c := s.open("chat")
	for range largeRequests + 1 { // each must give its slot back
		c.Post(wire.Request{Type: wire.Edit, Arguments: strings.Repeat(`"`, smallBytes)})
		c.Await(wire.Rejected)
	}
	c.Post(wire.Request{Type: wire.Edit, Arguments: strings.Repeat(`"`, wire.MaxProposalBytes)})
	c.Await(wire.Rejected)
	c.Post(wire.Request{Type: wire.Send, Text: strings.Repeat("x", MaxFrameBytes)})
	expectClosed(t, c)

	c = wiretest.Dial(t, s.url, nil, "chat", strings.Repeat("x", helloBytes))
	expectClosed(t, c)
}

func TestTheCapOnConnections(t *testing.T) {
	s := newSite(t, Config{MaxConnections: 2})
	first := s.open("a")
	s.open("b")
	_, response, err := websocket.DefaultDialer.Dial(wiretest.SocketURL(s.url), nil)
	if err == nil || response.StatusCode != http.StatusServiceUnavailable {
		t.Fatalf("a third socket got %v", err)
	}
	_ = response.Body.Close()
	_ = first.Conn.Close()
	for s.connections() == 2 {
		time.Sleep(time.Millisecond)
	}
	s.open("c")
}

func TestTheCapOnRequestsNeverRefusesADeny(t *testing.T) {
	c := newSite(t, Config{RequestRate: 1e-9}).open("chat")
	c.Post(wire.Request{Type: wire.Send, Text: `{}`})
	c.Reach(wire.AwaitingConfirm)
	for range requestBurst - 1 {
		c.Post(wire.Request{Type: "noise"})
	}
	c.Post(c.Allow(wire.Once))
	c.Post(c.Deny(""))
	for range requestBurst - 1 {
		c.Await(wire.Rejected)
	}
	if e, _ := c.Next(); e.By != "allow" || e.Problem == nil || e.Problem.Key != "gate.rate" {
		t.Fatalf("got %+v", e)
	}
	c.Reach(wire.Cancelled)
}

func TestAClientThatStopsReadingIsCutAndHoldsNobodyUp(t *testing.T) {
	s := newSite(t, Config{})
	s.deaf("chat")
	c := s.open("chat")
	for sent := 0; s.connections() == 2; sent++ {
		if sent == 64 {
			t.Fatal("64 MB is queued for a client that does not read")
		}
		c.Post(wire.Request{Type: wire.Send, Text: strings.Repeat("x", wire.MaxMessageBytes)})
		c.Reach(wire.Idle)
	}
}

func TestALongPayloadCanBeAskedForAllAtOnce(t *testing.T) {
	s := newSite(t, Config{})
	c := s.open("chat")
	c.Post(wire.Request{Type: wire.Send, Text: `{"a":"` + strings.Repeat("x", 1<<17) + `"}`})
	c.Reach(wire.AwaitingConfirm)
	conn := s.deaf("chat")
	const parts = 4 * maxBacklog / wire.PayloadBytes
	for range parts {
		_ = conn.WriteJSON(wire.Request{Type: wire.WantPayload, Call: c.State.Proposal.Calls[0].ID})
	}
	for full := false; !full; time.Sleep(time.Millisecond) { // read only once the server has had to wait
		s.mu.Lock()
		full = len(s.peers) < 2
		for p := range s.peers {
			p.mu.Lock()
			full = full || p.backlog > roomyBacklog
			p.mu.Unlock()
		}
		s.mu.Unlock()
	}
	for i := range parts {
		if _, _, err := conn.ReadMessage(); err != nil {
			t.Fatalf("part %d: %v", i, err)
		}
	}
}

// FuzzDecode holds Decode to encoding/json, and hands what it accepts to a real gate.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{"type":"hello","version":1,"conversation":"chat","token":"t"}`,
		`{"type":"send","id":"1","text":"{\"a\":\"\ud83d\"}"}`,
		`{"type":"answer","proposal":"p","digest":"d","verdicts":[{"call":"c","allow":true,"remember":"chat"}]}`,
		`{"type":"answer","denyAll":true,"reason":"no","verdicts":null}`,
		`{"type":"edit","call":"c","arguments":"{}"}`, `{"type":"consent","allow":true}`, `{"type":"undo","call":"\u0000"}`,
		`{"type":"earlier","before":-1}`, `{"type":"payload","from":9223372036854775807}`, `{"type":"revoke"}`,
		`{"type":"extend"}`, `{"type":"retry"}`, `{"type":"stop"}`, `{"type":"delete"}`, `{"verdicts":{}}`, `[[[[`, "\xff",
	} {
		f.Add([]byte(seed))
	}
	tab, err := newSite(f, Config{}).config.Gate.Join("ann", "", "chat", func([]byte) {})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		request, err := Decode(frame)
		if len(request.ID) > maxIDBytes || len(request.Verdicts) > wire.MaxCalls || err != nil && request.Type != "" {
			t.Fatalf("got %+v, %v", request, err)
		}
		if err != nil {
			return
		}
		written, _ := json.Marshal(request)
		var again wire.Request
		if err := json.Unmarshal(written, &again); err != nil || !json.Valid(frame) || !reflect.DeepEqual(again, request) {
			t.Fatalf("%+v came back as %+v, %v", request, again, err)
		}
		tab.Handle(request)
	})
}
