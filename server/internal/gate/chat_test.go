package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source/stream"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// chat plays the runner's part by hand. It answers the gate's reads from the payloads that it has been
// told to store, and notes every other effect.
type chat struct {
	*testing.T
	state    State
	now      time.Time
	payloads map[string]Payload
	shown    *wire.State
	work     WorkID
	running  string
	// last is what the last action led to: states, durable writes, effects and a rejection, in order.
	last []string
	// observe, if set, sees each command before it is applied.
	observe func(Command)
}

func newChat(t *testing.T, host string) *chat {
	var config Config
	for name, effect := range map[string]wire.Effect{"search": wire.Reads, "write": wire.Changes, "send": wire.Sends} {
		config.Tools = append(config.Tools, &tool.Tool{
			Name: name, Effect: effect, Target: "to",
			Run: func(context.Context, tool.Invocation) (string, error) { panic("the gate ran a tool itself") },
		})
	}
	rules, err := NewRules(config, host)
	if err != nil {
		t.Fatal(err)
	}
	state, err := Restore(rules, Stored{ID: "chat", Owner: "ann"}, "seed")
	if err != nil {
		t.Fatal(err)
	}
	return &chat{T: t, state: state, now: time.Unix(1e9, 0), payloads: map[string]Payload{}}
}

func (c *chat) do(commands ...Command) *chat {
	c.last = nil
	for _, command := range commands {
		c.apply(command)
	}
	return c
}

func (c *chat) apply(command Command) {
	if c.observe != nil {
		c.observe(command)
	}
	var out Outcome
	c.state, out = c.state.Update(command, c.now)
	for _, row := range out.Writes.Rows {
		switch w := row.(type) {
		case AddPayload:
			c.payloads[w.Digest] = w.Payload
		case RequirePermission:
			c.last = append(c.last, "require permission")
		case Log:
			if out.Writes.Durable {
				c.last = append(c.last, "sync "+string(w.Record.Kind))
			}
		}
	}
	for _, event := range out.Events {
		if event.State != nil {
			c.shown, c.last = event.State, append(c.last, fmt.Sprintf("%s/%s", event.State.Phase, event.State.Reason))
		}
	}
	if out.Err != nil {
		c.last = append(c.last, "error "+PhraseOf(out.Err).Key)
	}
	for _, effect := range out.Effects {
		switch e := effect.(type) {
		case ReadHistory:
			c.apply(HistoryRead{Work: e.Work})
		case ReadPayload:
			c.apply(PayloadRead{e.Work, c.payloads[e.Digest]})
		case Respond:
			c.work, c.last = e.Work, append(c.last, "Respond")
		case Run:
			c.work, c.running = e.Work, e.Invocation.ID
			c.last = append(c.last, fmt.Sprintf("Run %s %s", e.Tool.Name, e.Invocation.Arguments))
		default:
			c.last = append(c.last, reflect.TypeOf(e).Name())
		}
	}
}

func (c *chat) expect(want ...string) *chat {
	c.Helper()
	if !slices.Equal(c.last, want) {
		c.Fatalf("\n got %q\nwant %q", c.last, want)
	}
	return c
}

func (c *chat) request(r wire.Request) *chat { return c.do(Request{Request: r}) }
func (c *chat) send() *chat                  { return c.request(wire.Request{Type: wire.Send, Text: "go"}) }
func (c *chat) returns() *chat               { return c.do(Returned{Work: c.work, Call: c.running}) }

func (c *chat) says(text string) *chat {
	return c.do(Heard{Work: c.work, Event: stream.Event{Kind: stream.Text, Text: text}})
}

// proposes ends the response with calls, each given as "tool target".
func (c *chat) proposes(specs ...string) *chat {
	var commands []Command
	for i, spec := range specs {
		name, target, _ := strings.Cut(spec, " ")
		arguments, _ := json.Marshal(map[string]string{"to": target})
		event := stream.Event{Kind: stream.CallEnded, Call: i, Name: name, Arguments: string(arguments)}
		commands = append(commands, Heard{c.work, event, c.state.rules.Tool(name, false).describe(event.Arguments)})
	}
	return c.do(append(commands, Responded{Work: c.work})...)
}

func (c *chat) answer(allow bool, remember wire.Scope) wire.Request {
	p := c.shown.Proposal
	r := wire.Request{Type: wire.Answer, Proposal: p.ID, Digest: p.Digest}
	for _, k := range p.Calls {
		if !k.NoAnswer {
			r.Verdicts = append(r.Verdicts, wire.Verdict{Call: k.ID, Allow: allow, Remember: remember})
		}
	}
	return r
}

func (c *chat) allow(remember wire.Scope) *chat { return c.request(c.answer(true, remember)) }

// wake moves the clock to the time that the state asks for.
func (c *chat) wake() *chat {
	c.now = c.state.WakeAt()
	return c.do(Tick{})
}
