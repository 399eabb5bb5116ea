package server_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func scripted(t *testing.T, yaml string) server.Agent {
	t.Helper()
	path := filepath.Join(t.TempDir(), "script.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	agent, err := server.Replay(path)
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

// mount serves a Handler under a prefix, and returns that URL.
func mount(t *testing.T, config server.Config) string {
	t.Helper()
	config.Data = t.TempDir()
	handler, err := server.New(config)
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/my/chat/", http.StripPrefix("/my/chat", handler))
	site := httptest.NewServer(mux)
	t.Cleanup(func() {
		if err := errors.Join(handler.Close(), handler.Close()); err != nil {
			t.Error(err)
		}
		site.Close()
	})
	return site.URL + "/my/chat"
}

type gift struct {
	To    string `json:"to"`
	Count uint8  `json:"count,omitempty"`
}

func give(_ context.Context, call server.Call, g gift) (string, error) {
	return fmt.Sprintf("%s gave %s %d", call.User, g.To, g.Count), nil
}

func TestAGoFunctionRunsOnlyForTheUserWhoAllowsIt(t *testing.T) {
	tool := server.NewTool("give", "Give a gift.", server.Changes, give)
	tool.Sentence, tool.Target, tool.AllowLabel = "Give to {to}", "to", "Give"
	url := mount(t, server.Config{
		Agent: scripted(t, `steps: [{calls: [{tool: give, arguments: {to: team, count: 2}}]}]`),
		Tools: []server.Tool{tool},
		User:  func(r *http.Request, token string) (string, error) { return r.Header.Get("X-User") + token, nil },
	})
	propose := func(c *wiretest.Client) *wiretest.Client {
		c.Post(wire.Request{Type: wire.Send, Text: "go"})
		c.Reach(wire.AwaitingConfirm)
		return c
	}
	ann := propose(wiretest.Dial(t, url, http.Header{"X-User": {"ann"}}, "hers", ""))
	if call := ann.State.Proposal.Calls[0]; call.Sentence.Text != "Give to team" || call.Buttons.Allow.Text != "Give" || !call.Buttons.Deny.IsZero() {
		t.Errorf("the call is %+v", call)
	}
	wiretest.Dial(t, url, nil, "nobodys", "").Await(wire.Refused)
	if first, _ := wiretest.Dial(t, url, nil, "hers", "bob").Next(); first.Type != wire.Refused {
		t.Fatalf("another user got %+v", first)
	}
	bob := wiretest.Dial(t, url, nil, "his", "bob")
	bob.Post(ann.Allow(wire.Once))
	bob.Await(wire.Rejected)

	p := ann.State.Proposal
	for _, arguments := range []string{`{"to":"team","count":300}`, `{"to":"team","count":2.0}`, `{"to":"team","TO":"other"}`, `{"count":1}`} {
		ann.Post(wire.Request{Type: wire.Edit, Proposal: p.ID, Digest: p.Digest, Call: p.Calls[0].ID, Arguments: arguments})
		if e, _ := ann.Next(); e.Type != wire.Rejected {
			t.Fatalf("%s was taken", arguments)
		}
	}
	ann.Post(ann.Allow(wire.Always))
	ann.Reach(wire.Idle)
	if result := ann.Steps()[0].Result; result != "ann gave team 2" {
		t.Errorf("the result is %q", result)
	}
	if propose(bob); len(bob.Permissions) != 0 {
		t.Errorf("another user has %+v", bob.Permissions)
	}
}

func TestLocalUserAdmitsOnlyThisMachine(t *testing.T) {
	for _, c := range []struct {
		client, host string
		ok           bool
	}{{"127.0.0.1:5000", "localhost:80", true}, {"192.0.2.1:5000", "localhost:80", false}, {"127.0.0.1:5000", "other.example", false}} {
		if _, err := server.LocalUser(&http.Request{RemoteAddr: c.client, Host: c.host}, ""); (err == nil) != c.ok {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestTokenUserAdmitsOnlyItsSecret(t *testing.T) {
	for _, c := range []struct {
		secret, token string
		ok            bool
	}{{"secret", "secret", true}, {"secret", "Secret", false}, {"secret", "", false}, {"", "", false}, {"", "any", false}} {
		if _, err := server.TokenUser(c.secret)(nil, c.token); (err == nil) != c.ok {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestALiveAgentWaitsForConsent(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a message was sent") }))
	defer provider.Close()
	agent, err := server.Live(server.Provider{Kind: "openai", URL: provider.URL, Model: "m", System: "Be brief.", Key: "k"})
	if err != nil {
		t.Fatal(err)
	}
	chat := wiretest.Dial(t, mount(t, server.Config{Agent: agent, User: server.LocalUser}), nil, "chat", "")
	chat.Post(wire.Request{Type: wire.Send, Text: "Hello"})
	chat.Reach(wire.AwaitingConsent)
	if consent := chat.State.Consent; !strings.HasSuffix(provider.URL, consent.Host) || len(consent.Also) != 1 {
		t.Errorf("the question is %+v", consent)
	}
}

func TestABadConfigNamesItsCause(t *testing.T) {
	tool := server.NewTool("give", "", server.Sends, give)
	for want, spoil := range map[string]func(*server.Config){
		"Config.Data":           func(c *server.Config) { c.Data = "" },
		"Config.Agent":          func(c *server.Config) { c.Agent = server.Agent{} },
		"Config.User":           func(c *server.Config) { c.User = nil },
		"Config.Ping":           func(c *server.Config) { c.Ping = -1 },
		"Config.MaxConnections": func(c *server.Config) { c.MaxConnections = -1 },
		"Config.Jitter":         func(c *server.Config) { c.Jitter = "wild" },
		"with a function":       func(c *server.Config) { c.Agent = server.NewAgent("", nil) },
		"no-such.json":          func(c *server.Config) { c.MCP = "no-such.json" },
		"no-such-folder":        func(c *server.Config) { c.Workspace = &server.Workspace{Dir: "no-such-folder"} },
		"not an origin":         func(c *server.Config) { c.AllowOrigins = []string{"*"} },
		"two tools are named":   func(c *server.Config) { c.Tools = []server.Tool{tool, tool} },
		"a name is":             func(c *server.Config) { c.Tools = []server.Tool{{}} },
		"has no function":       func(c *server.Config) { c.Tools = []server.Tool{server.NewTool[gift]("give", "", server.Sends, nil)} },
		"the effect":            func(c *server.Config) { c.Tools = []server.Tool{server.NewTool("give", "", "harmless", give)} },
		"must be a struct": func(c *server.Config) {
			c.Tools = []server.Tool{server.NewTool("echo", "", server.Reads, func(_ context.Context, _ server.Call, s string) (string, error) { return s, nil })}
		},
	} {
		config := server.Config{Data: t.TempDir(), Agent: scripted(t, `steps: [{say: Hi}]`), User: server.LocalUser}
		spoil(&config)
		if _, err := server.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
