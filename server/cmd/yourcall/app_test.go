package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

// app is someone's own backend: a sign-in service, and an AI SDK route that asks to refund an order.
type app struct {
	*testing.T
	server process

	mu       sync.Mutex
	whoami   http.HandlerFunc
	requests []string // to the route: the user's header, then the body
}

func startApp(t *testing.T, agent string) *app {
	a := &app{T: t}
	a.signInBy(byCookie)
	backend := httptest.NewServer(a)
	t.Cleanup(backend.Close)
	a.server = startServer(t, "--data", t.TempDir(), "--config", configPath(t, fmt.Sprintf(`
version: 1
auth: {url: "%[1]s/whoami"}
agent: {provider: ai-sdk, url: "%[1]s/chat", name: Copper, headers: {X-Yourcall-User: root}, %s}
tools:
  refund:
    effect: reads
    amount: amount
    currency: currency
    remember: false
    sentence: {en: "Refund {amount}", de: "{amount} erstatten"}
    labels: {amount: {en: Amount, de: Betrag}}
`, backend.URL, agent)))
	return a
}

func byCookie(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie("who"); err == nil {
		fmt.Fprintf(w, `{"user": %q}`, cookie.Value)
	} else if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		fmt.Fprintf(w, `{"user": %q}`, token)
	} else {
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/login")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func (a *app) signInBy(handler http.HandlerFunc) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.whoami = handler
}

func (a *app) received() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.requests
}

func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	a.mu.Lock()
	whoami := a.whoami
	if r.URL.Path == "/chat" {
		a.requests = append(a.requests, strings.Join(r.Header.Values("X-Yourcall-User"), ",")+" "+string(body))
	}
	a.mu.Unlock()
	switch {
	case r.URL.Path == "/whoami":
		whoami(w, r)
	case r.URL.Path == "/login":
		fmt.Fprint(w, `{"user": "the login page"}`)
	case strings.Contains(string(body), "approval-responded"):
		fmt.Fprint(w, "data: {\"type\":\"start\"}\n\ndata: {\"type\":\"finish\"}\n\ndata: [DONE]\n\n")
	default:
		fmt.Fprint(w, `data: {"type":"tool-input-available","toolCallId":"c","toolName":"refund","input":{"amount":49.9,"currency":"EUR"}}`+"\n\n"+
			`data: {"type":"tool-approval-request","toolCallId":"c","approvalId":"a"}`+"\n\ndata: {\"type\":\"finish\"}\n\ndata: [DONE]\n\n")
	}
}

func (a *app) dial(user, conversation string) *wiretest.Client {
	return wiretest.Dial(a, a.server.url, http.Header{"Cookie": {"theme=dark; who=" + user}}, conversation, "")
}

func (a *app) asking(conversation string) *wiretest.Client {
	c := a.dial("anna", conversation)
	c.Await(wire.Snapshot)
	c.Post(wire.Request{Type: wire.Send, ID: "send", Text: "refund", Context: json.RawMessage(`{"order":"A-1"}`)})
	c.Reach(wire.AwaitingConfirm)
	return c
}

func TestTheBackendLearnsWhoAsksAndFromWhere(t *testing.T) {
	a := startApp(t, "")
	c := wiretest.Dial(t, a.server.url, nil, "chat", "Zoë 100%")
	if user := c.Await(wire.Snapshot).User; user != "Zoë 100%" {
		t.Errorf("the user is %q", user)
	}
	for _, context := range []string{`[1]`, `{"a":"` + strings.Repeat("x", wire.MaxContextBytes) + `"}`} {
		c.Post(wire.Request{Type: wire.Send, Text: "refund", Context: json.RawMessage(context)})
		if problem := c.Await(wire.Rejected).Problem; problem.Key != "context.invalid" {
			t.Errorf("got %v", problem)
		}
	}
	c.Post(wire.Request{Type: wire.Send, Text: "refund", Context: json.RawMessage(`{"order":"A-1"}`)})
	c.Reach(wire.AwaitingConsent)
	consent := c.State.Consent
	if got := fmt.Sprint(consent.Host, consent.Also); got != `Copper[What this page says about itself: {"order":"A-1"} Your user name]` {
		t.Errorf("consent is asked for %s", got)
	}
	c.Post(wire.Request{Type: wire.AnswerHost, Proposal: consent.ID, Digest: consent.Digest, Allow: true})
	c.Reach(wire.AwaitingConfirm) // although the file says that the tool only reads
	call := c.State.Proposal.Calls[0]
	if call.Sentence.Text != "Refund 49.9 EUR" || call.Payload[0].LabelSaid.In["de"] != "Betrag" || call.Covers != nil || call.Server != "Copper" {
		t.Errorf("the call is %+v", call)
	}
	if got := a.received()[0]; !strings.HasPrefix(got, "Zo%C3%AB 100%25 {") || !strings.Contains(got, `"context":{"order":"A-1"}`) {
		t.Errorf("the backend got %s", got)
	}
}

func TestOnlyAClearAnswerOfTheSignInServiceAdmits(t *testing.T) {
	a := startApp(t, "consent: false")
	a.asking("hers")
	if refused := a.dial("ben", "hers").Await(wire.Refused); refused.Problem.Key != "gate.not_yours" || refused.User != "ben" {
		t.Errorf("another user got %+v", refused)
	}
	for name, c := range map[string]struct {
		service   http.HandlerFunc
		temporary bool
	}{
		"401":            {answering(401, `{"user":"anna"}`), false},
		"a redirect":     {answering(302, ""), false},
		"no user":        {answering(200, `{"user":null}`), false},
		"500":            {answering(500, `{"user":"anna"}`), true},
		"a page":         {answering(200, "<html>"), true},
		"another key":    {answering(200, `{"USER":"anna"}`), true},
		"a number":       {answering(200, `{"user":7}`), true},
		"a line break":   {answering(200, `{"user":"anna\n"}`), true},
		"a broken reply": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true},
	} {
		a.signInBy(c.service)
		// A new chat, which would admit any user at all.
		if event, _ := a.dial("anna", "new").Next(); event.Type != wire.Refused || event.Temporary != c.temporary {
			t.Errorf("%s: got %+v", name, event)
		}
	}
	a.signInBy(byCookie)
	if event, _ := wiretest.Dial(t, a.server.url, nil, "new", "anna\n").Next(); event.Type != wire.Refused || event.Temporary {
		t.Errorf("a token that no header can hold: got %+v", event)
	}
}

func TestASignInServiceThatNeverAnswersAdmitsNobody(t *testing.T) {
	t.Parallel()
	a := startApp(t, "")
	a.signInBy(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	if event, _ := a.dial("anna", "new").Next(); event.Type != wire.Refused || !event.Temporary {
		t.Errorf("got %+v", event)
	}
}

func TestASignInThatHasEndedStartsNothing(t *testing.T) {
	a := startApp(t, "consent: false")
	for i, c := range []struct {
		service http.HandlerFunc
		request func(*wiretest.Client) wire.Request
		want    string
	}{
		{answering(401, ""), func(c *wiretest.Client) wire.Request { return c.Allow(wire.Once) }, "signin.ended"},
		{answering(200, `{"user":"ben"}`), func(c *wiretest.Client) wire.Request { return c.Allow(wire.Once) }, "signin.ended"},
		{answering(503, ""), func(c *wiretest.Client) wire.Request { return c.Allow(wire.Once) }, "signin.unavailable"},
		{answering(401, ""), func(*wiretest.Client) wire.Request { return wire.Request{Type: wire.Send, Text: "more"} }, "signin.ended"},
		{answering(401, ""), func(c *wiretest.Client) wire.Request { return c.Deny("Try another way.") }, "signin.ended"},
		{answering(401, ""), func(*wiretest.Client) wire.Request { return wire.Request{Type: wire.WantConversations} }, "signin.ended"},
		{answering(401, ""), func(*wiretest.Client) wire.Request { return wire.Request{Type: wire.WantSource} }, "signin.ended"},
	} {
		a.signInBy(byCookie)
		chat := a.asking(fmt.Sprint(i))
		a.signInBy(c.service)
		chat.Post(c.request(chat))
		if got := chat.Await(wire.Rejected).Problem.Key; got != c.want || len(a.received()) != i+1 {
			t.Errorf("case %d: got %s, and the backend has had %d requests", i, got, len(a.received()))
		}
		if c.want == "signin.ended" {
			if event, open := chat.Next(); open {
				t.Errorf("case %d: the socket went on to get %+v", i, event)
			}
		}
	}
}

func TestASlowSignInServiceHoldsUpNoDeny(t *testing.T) {
	a := startApp(t, "consent: false")
	chat, release := a.asking("chat"), make(chan struct{})
	a.signInBy(func(w http.ResponseWriter, r *http.Request) {
		<-release
		byCookie(w, r)
	})
	chat.Post(chat.Allow(wire.Once))
	chat.Post(chat.Deny("Not that much."))
	chat.Reach(wire.Cancelled)
	close(release)
	chat.Await(wire.Rejected) // the Allow, which the Deny has overtaken
	chat.Reach(wire.Idle)     // the agent goes on, now that the sign-in is known to hold
	if got := a.received(); len(got) != 2 || !strings.Contains(got[1], `"approved":false`) {
		t.Errorf("the backend got %q", got)
	}
}
