package stream

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/wire"
)

// Confirmation is the name of the call that stands for an agent's yes-or-no question about no tool.
const Confirmation = "confirmation"

// Binding says how a call belongs to the AG-UI interrupt in its Approval, where it is stored under
// "yourcall". The zero value is an interrupt that names the call.
type Binding struct {
	// Question means that the call is a Confirmation, which the agent never made.
	Question bool `json:"question,omitempty"`
	// Bystander means that the interrupt does not name the call, which may run on any answer.
	Bystander bool `json:"bystander,omitempty"`
	// Actions is how many decisions LangChain's HumanInTheLoopMiddleware wants. Action is this
	// call's, from 1, and MayReject says whether that decision may be a no.
	Actions   int  `json:"actions,omitempty"`
	Action    int  `json:"action,omitempty"`
	MayReject bool `json:"mayReject,omitempty"`
}

// LangGraphInterrupt turns the CUSTOM event on_interrupt into the interrupt that LangGraph's
// adapters would report if they were set to. It returns nil for any other event.
func LangGraphInterrupt(data []byte) json.RawMessage {
	event := gjson.ParseBytes(data)
	if event.Get("type").Str != "CUSTOM" || event.Get("name").Str != "on_interrupt" {
		return nil
	}
	value := event.Get("value")
	if gjson.Valid(value.Str) { // the adapters send all but a string as JSON in a string
		value = gjson.Parse(value.Str)
	}
	// The id is missing if raw events are turned off. The adapters need none for a single answer.
	asked := map[string]any{
		"id":       cmp.Or(event.Get("rawEvent.id").Str, "langgraph"),
		"metadata": map[string]any{"langgraph": map[string]any{"raw": json.RawMessage(cmp.Or(value.Raw, "null"))}},
	}
	for name, other := range map[string]string{
		"reason": "reason", "message": "message", "toolCallId": "tool_call_id", "responseSchema": "response_schema", "expiresAt": "expires_at",
	} {
		if field := firstPresent(value, name, other); field.Exists() {
			asked[name] = json.RawMessage(field.Raw)
		}
	}
	if value.Type == gjson.String {
		asked["message"] = json.RawMessage(value.Raw)
	}
	return wire.Marshal(asked)
}

// settleCalls decides, at the end of a run, whose each open call is. A call with an approval is the
// backend's. One that is left open with none is the client's to run.
func (s *agui) settleCalls(event gjson.Result) {
	interrupts := firstPresent(event, "outcome.interrupts", "interrupts").Array()
	if len(interrupts) == 0 {
		interrupts = s.customInterrupts
	}
	s.customInterrupts = nil
	has := func(path string) bool {
		return slices.ContainsFunc(interrupts, func(i gjson.Result) bool { return i.Get(path).Exists() })
	}
	if has("metadata.langgraph") {
		s.bindLangGraph(interrupts)
		return
	}
	for _, id := range s.sent.Approved {
		// Mastra runs a turn's calls in order, and holds back their results until the last has its answer.
		if has("metadata.mastra") && interrupts[0].Get("toolCallId").Str != id {
			s.events = append(s.events, Event{Kind: CallRan, Call: -1, ID: id, Result: "The tool ran. The agent has not reported its result."})
		}
	}
	for _, asked := range interrupts {
		s.bind(asked)
	}
	pending := event.Get("outcome.pendingToolCallIds").Array()
	for _, c := range s.unclaimed() {
		listed := slices.ContainsFunc(pending, func(id gjson.Result) bool { return id.Str == c.id })
		// Mastra asks about one call at a time, and comes back to the others.
		if has("metadata.mastra") || len(pending) > 0 && !listed || event.Get("outcome.type").Str == "cancelled" {
			s.withdraw(c)
		}
	}
}

// bind gives an interrupt to the call that it is about, and makes that call if no event has.
func (s *agui) bind(asked gjson.Result) {
	id, mastra := asked.Get("toolCallId").Str, asked.Get("metadata.mastra")
	switch c := s.byID[id]; {
	case mastra.Get("toolName").Str != "" && (c != nil || takesYesOrNo(asked)):
		s.stated(id, mastra.Get("toolName").Str, mastra.Get("args")).approval = asked.Raw
	case c != nil:
		c.approval = asked.Raw
	case id != "" && s.adopt(id) != nil:
		s.byID[id].approval = asked.Raw
	case asked.Get("reason").Str == "confirmation" && takesYesOrNo(asked):
		s.confirm(asked, gjson.Result{})
		// The question may be about these. An interrupt that names one takes it over.
		for _, c := range s.unclaimed() {
			c.approval = bound(asked, Binding{Bystander: true})
		}
	}
}

// bindLangGraph makes every open call the backend's: a graph that is resumed runs all that its model
// has called, and a client's result would never reach it.
func (s *agui) bindLangGraph(interrupts []gjson.Result) {
	for _, waiting := range s.unanswered {
		s.adopt(waiting.Get("id").Str)
	}
	var nameless []gjson.Result
	var bystander string // the approval of a call that no interrupt is about
	for _, asked := range interrupts {
		value := asked.Get("metadata.langgraph.raw")
		if actions := firstPresent(value, "action_requests", "actionRequests").Array(); len(actions) > 0 {
			s.bindActions(asked, actions, firstPresent(value, "review_configs", "reviewConfigs").Array())
			bystander = bound(asked, Binding{Bystander: true, Actions: len(actions)})
		} else if c := s.byID[asked.Get("toolCallId").Str]; c != nil && !c.ended {
			c.approval, bystander = asked.Raw, bound(asked, Binding{Bystander: true})
		} else if takesYesOrNo(asked) && asked.Get("reason").Str != "input_required" {
			nameless = append(nameless, asked)
		}
	}
	// Several interrupts are answered all with a yes or not at all, so a wrong match does no harm.
	for _, asked := range nameless {
		bystander = bound(asked, Binding{Bystander: true})
		if rest := s.unclaimed(); len(rest) > 0 {
			rest[0].approval = bystander
		} else {
			s.confirm(asked, asked.Get("metadata.langgraph.raw"))
		}
	}
	for _, c := range s.unclaimed() {
		if c.approval = bystander; bystander == "" {
			s.withdraw(c)
		}
	}
}

// bindActions reads the question of LangChain's middleware, which gives no call's id.
func (s *agui) bindActions(asked gjson.Result, actions, reviews []gjson.Result) {
	for i, action := range actions {
		name, arguments := action.Get("name").Str, firstPresent(action, "args", "arguments")
		named := slices.DeleteFunc(s.unclaimed(), func(c *call) bool { return c.name != name })
		var c *call
		if len(named) == 0 {
			c = s.begin(asked.Get("id").Str+"-"+strconv.Itoa(i), name)
		} else {
			c = named[max(0, slices.IndexFunc(named, func(c *call) bool {
				return reflect.DeepEqual(gjson.Parse(c.final(false)).Value(), arguments.Value())
			}))]
		}
		s.complete(c, name, arguments)
		mayReject := i < len(reviews) && slices.ContainsFunc(firstPresent(reviews[i], "allowed_decisions", "allowedDecisions").Array(),
			func(decision gjson.Result) bool { return decision.Str == "reject" })
		c.approval = bound(asked, Binding{Actions: len(actions), Action: i + 1, MayReject: mayReject})
	}
}

// confirm proposes a question about no tool as a call, with all that the agent said of it.
func (s *agui) confirm(asked, value gjson.Result) {
	if !value.IsObject() {
		value = gjson.Parse(`{"question":` + quote(cmp.Or(textOf(asked.Get("message")), textOf(value))) + `}`)
	}
	c := s.begin(asked.Get("id").Str, Confirmation)
	s.complete(c, Confirmation, value)
	c.approval = bound(asked, Binding{Question: true})
}

// stated returns the open call with an id, or a new one, with the name and arguments that will run.
func (s *agui) stated(id, name string, arguments gjson.Result) *call {
	c := s.byID[id]
	if c == nil || c.ended {
		c = s.begin(id, name)
	}
	s.complete(c, name, arguments)
	return c
}

func (s *agui) complete(c *call, name string, arguments gjson.Result) {
	s.rename(c, name)
	s.replace(c, textOf(arguments))
	c.closed = true
}

// unclaimed are the open calls that no interrupt is about.
func (s *agui) unclaimed() []*call {
	return slices.DeleteFunc(slices.Clone(s.open), func(c *call) bool { return c.ended || c.approval != "" })
}

// withdraw takes a call that is neither the client's nor asked about out of the proposal.
func (s *agui) withdraw(c *call) {
	s.ran(c, "", false)
	s.events[len(s.events)-1].Withdrawn = true
}

// takesYesOrNo reports whether a yes is a whole answer to an interrupt.
func takesYesOrNo(asked gjson.Result) bool {
	schema := asked.Get("responseSchema")
	if schema.Get("properties.approved").Exists() {
		return !slices.ContainsFunc(schema.Get("required").Array(), func(name gjson.Result) bool { return name.Str != "approved" })
	}
	return schema.Get("type").Str == "boolean" || !firstPresent(schema, "type", "properties", "enum").Exists()
}

// bound is an interrupt with a call's Binding. It leaves out LangGraph's value, which can hold every
// call's arguments.
func bound(asked gjson.Result, binding Binding) string {
	fields := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(asked.Raw), &fields) // it is an object from a valid chunk
	if asked.Get("metadata.langgraph").Exists() {
		fields["metadata"] = json.RawMessage(`{"langgraph":{}}`)
	}
	fields["yourcall"] = wire.Marshal(binding)
	return string(wire.Marshal(fields))
}
