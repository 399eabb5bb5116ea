package provider_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

func TestMain(m *testing.M) {
	_ = os.Unsetenv("OPENAI_API_KEY")
	_ = os.Unsetenv("ANTHROPIC_API_KEY")
	goleak.VerifyTestMain(m)
}

var (
	kinds  = []string{"openai", "anthropic", "openai-responses", "ai-sdk", "ag-ui"}
	models = map[string]func(testing.TB, ...backends.Reply) *backends.Backend{"openai": backends.OpenAI, "anthropic": backends.Anthropic, "openai-responses": backends.Responses}
	agents = map[string]func(testing.TB, string) *backends.Backend{"ai-sdk": backends.AISDK, "ag-ui": backends.AGUI}

	writeFile = source.Tool{Name: "write_file", Description: "Writes a file.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}
	writeA    = backends.Call{Name: "write_file", Arguments: `{"path":"a.txt","content":"one"}`}
)

// chat keeps a history as the gate does, and lets a test choose each outcome.
type chat struct {
	t      *testing.T
	config provider.Config
	source source.Source
	source.Request
	events []stream.Event // of the last step
	ids    int
	// shortfall is that of the last step.
	shortfall string
	// withheld is each reason that the last step gave for not sending its approvals.
	withheld []words.Phrase
	// stopAt ends the step's context at the first event of this kind.
	stopAt stream.Kind
}

func open(t *testing.T, config provider.Config) *chat {
	t.Helper()
	c := &chat{t: t, Request: source.Request{Conversation: "secret-" + t.Name(), Tools: []source.Tool{writeFile}}}
	c.use(config)
	return c
}

func (c *chat) use(config provider.Config) {
	c.t.Helper()
	if !strings.Contains(config.URL, "127.0.0.1") {
		c.t.Fatalf("%q is not on loopback", config.URL)
	}
	if config.Model == "" {
		config.Model = "model"
	}
	c.config = config
	var err error
	if c.source, err = provider.New(config); err != nil {
		c.t.Fatal(err)
	}
}

func (c *chat) id() string {
	c.ids++
	return fmt.Sprintf("id_%d", c.ids)
}

func (c *chat) last() *source.Message { return &c.History[len(c.History)-1] }

func (c *chat) try(text string) error {
	c.History = append(c.History, source.Message{ID: c.id(), FromUser: true, Text: text})
	return c.step()
}

func (c *chat) send(text string) *source.Message {
	c.t.Helper()
	if err := c.try(text); err != nil {
		c.t.Fatal(err)
	}
	return c.last()
}

// answer settles the last response's calls, and lets the agent go on.
func (c *chat) answer(outcome source.Outcome, text string) *source.Message {
	c.t.Helper()
	c.settle(outcome, text)
	if err := c.step(); err != nil {
		c.t.Fatal(err)
	}
	return c.last()
}

func (c *chat) settle(outcome source.Outcome, text string) {
	for i := range c.last().Calls {
		if call := &c.last().Calls[i]; call.Outcome != source.Unasked {
			call.Outcome, call.Result = outcome, text
			if outcome == source.Denied {
				call.Reason, call.Result = text, "The person denied this call. "+text
			}
		}
	}
}

func (c *chat) step() error {
	ctx, stop := context.WithCancel(c.t.Context())
	defer stop()
	c.events, c.withheld = nil, nil
	c.Withhold = func(why words.Phrase) {
		equal(c.t, "events before Withhold", len(c.events), 0)
		c.withheld = append(c.withheld, why)
	}
	reply, err := c.source.Step(ctx, c.Request, func(event stream.Event) {
		if c.events = append(c.events, event); event.Kind == c.stopAt {
			stop()
		}
	})
	c.stopAt, c.shortfall = 0, reply.Shortfall.Text

	message, before, open := source.Message{ID: c.id(), State: reply.State}, c.last().Calls, map[int]bool{}
	for _, event := range c.events {
		if event.Kind == stream.Text {
			message.Text += event.Text
		}
		if event.Kind.IsText() {
			continue
		}
		if event.Call < 0 {
			for i := range before {
				if before[i].ProviderID == event.ID && before[i].Outcome == source.Approved {
					before[i].Outcome, before[i].Result = source.Ran, event.Result
				}
			}
			continue
		}
		if event.Call == len(message.Calls) {
			message.Calls = append(message.Calls, source.Call{ID: c.id(), Outcome: source.Dropped, Result: "Not run."})
		}
		call := &message.Calls[event.Call]
		call.ProviderID, call.Name, call.Arguments, call.Approval = event.ID, event.Name, event.Arguments, event.Approval
		if event.Kind == stream.CallRan {
			call.Outcome, call.Result = source.Unasked, event.Result
		}
		open[event.Call] = event.Kind < stream.CallEnded
	}
	for number, isOpen := range open {
		if isOpen && ctx.Err() == nil {
			c.t.Errorf("call %d never ended", number)
		}
	}
	for i := range before {
		if before[i].Outcome == source.Approved {
			before[i].Outcome, before[i].Result = source.Dropped, "The outcome is unknown."
			if c.withheld != nil {
				before[i].Result = "This call was not run."
			}
		}
	}
	c.History = append(c.History, message)
	return err
}

// sent returns a part of the last request, by a gjson path.
func sent(backend *backends.Backend, path string) string {
	requests := backend.Requests()
	return gjson.Get(requests[len(requests)-1].Body, path).String()
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func contains(t *testing.T, what, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}
