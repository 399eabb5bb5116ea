package mimic

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

const nothingRan = "Nothing ran: this is a replay."

type uiRequest struct {
	Model    string
	Messages []uiMessage
	Message  *uiMessage // from a client that sends only its latest
}

type uiMessage struct {
	Role  string
	Parts []uiPart
}

type uiPart struct {
	Type, Text, State, ToolCallID string
	Approval                      struct {
		Approved *bool
		Reason   string
	}
}

// history gives each step of an assistant's message as one response. It also returns the last
// message's parts that are answered and have no result yet.
func (r *uiRequest) history() (history []source.Message, answered []uiPart) {
	for _, m := range r.Messages {
		answered = nil
		if m.Role != "user" && (m.Role != "assistant" || history == nil) {
			continue
		}
		history = append(history, source.Message{FromUser: m.Role == "user"})
		var text strings.Builder
		for _, part := range m.Parts {
			current := &history[len(history)-1]
			switch {
			case current.FromUser:
				text.WriteString(part.Text)
				current.Text = text.String()
			case part.Type == "step-start" && current.Calls != nil:
				history = append(history, source.Message{})
			case part.ToolCallID != "":
				current.Calls = append(current.Calls, part.call())
				if part.State == "approval-responded" {
					answered = append(answered, part)
				}
			}
		}
	}
	return history, answered
}

func (p uiPart) call() source.Call {
	switch approved := p.Approval.Approved; {
	case approved == nil:
		return source.Call{Outcome: source.Unasked}
	case *approved:
		return source.Call{Outcome: source.Ran}
	}
	return source.Call{Outcome: source.Denied, Reason: p.Approval.Reason}
}

func (o Options) uiMessages(w http.ResponseWriter, r *http.Request) {
	var request uiRequest
	if err := readBody(w, r, &request); err != nil {
		refuse(w, err)
		return
	}
	if request.Messages == nil && request.Message != nil {
		request.Messages = []uiMessage{*request.Message}
	}
	options, err := o.choose(r, request.Model)
	history, answered := request.history()
	if history == nil {
		err = errNoMessage
	}
	if err != nil {
		refuse(w, err)
		return
	}
	w.Header().Set("X-Vercel-AI-UI-Message-Stream", "v1")
	out := startEvents(w)
	defer out.write("[DONE]")
	// With no messageId the client goes on with its last message after an approval, and makes
	// a new one otherwise.
	out.send(object{"type": "start"})

	goesOn := answered == nil
	for _, part := range answered {
		call := part.call()
		if call.Outcome == source.Ran {
			out.send(object{"type": "tool-output-available", "toolCallId": part.ToolCallID, "output": nothingRan})
		} else {
			out.send(object{"type": "tool-output-denied", "toolCallId": part.ToolCallID})
		}
		goesOn = goesOn || call.Outcome == source.Ran || call.Reason != ""
	}
	var reason string
	for {
		s := uiStep{out: out, gated: o.Gated, id: rand.Text()}
		out.send(object{"type": "start-step"})
		var reply source.Reply
		if goesOn {
			reply, err = replay.Play(r.Context(), options, source.Request{History: history}, s.chunk)
		}
		reason = cmp.Or(shortfallReasons[reply.Shortfall.Key].ui, "stop")
		// A client that sends again whenever the last step's tools have results needs a last
		// step that has none.
		if !goesOn {
			s.say("Nothing ran, as you asked.")
		} else if err == nil && !s.spoke && s.calls == nil && reply.Shortfall.IsZero() {
			s.say(scenarioOver)
		}
		if s.endText(); err != nil {
			out.send(object{"type": "error", "errorText": err.Error()})
			return
		}
		out.send(object{"type": "finish-step"})
		if s.asks {
			reason = "tool-calls"
		}
		if s.asks || s.calls == nil {
			break
		}
		history = append(history, source.Message{Calls: s.calls})
	}
	out.send(object{"type": "finish", "finishReason": reason})
}

// uiStep writes one step of a message.
type uiStep struct {
	out   events
	gated func(string) bool
	id    string

	passages int // of prose or reasoning
	spoke    bool
	open     string // "text" or "reasoning", while such a part is being written
	calls    []source.Call
	asks     bool
}

func (s *uiStep) textID() string { return fmt.Sprintf("%s_text_%d", s.id, s.passages) }

func (s *uiStep) say(text string) {
	s.spoke = true
	s.write("text", text)
}

func (s *uiStep) write(kind, text string) {
	if s.open != kind {
		s.endText()
		s.open, s.passages = kind, s.passages+1
		s.out.send(object{"type": kind + "-start", "id": s.textID()})
	}
	s.out.send(object{"type": kind + "-delta", "id": s.textID(), "delta": text})
}

func (s *uiStep) endText() {
	if s.open != "" {
		s.out.send(object{"type": s.open + "-end", "id": s.textID()})
		s.open = ""
	}
}

func (s *uiStep) chunk(c replay.Chunk) {
	if c.Part == jitter.Prose {
		s.say(c.Text)
		return
	}
	if reasoning := c.Reasoning(); reasoning != "" {
		s.write("reasoning", reasoning)
	}
	// A call that the recording's own backend ran is left out, as nothing here ran it.
	if c.Part == jitter.Other || c.Call.Kind != stream.CallEnded {
		return
	}
	s.endText()
	id := fmt.Sprintf("call_%s_%d", s.id, c.Call.Call)
	if c.Part < jitter.Arguments {
		if c.Ends { // the protocol has no part of a name
			s.out.send(object{"type": "tool-input-start", "toolCallId": id, "toolName": c.Call.Name})
		}
		return
	}
	s.out.send(object{"type": "tool-input-delta", "toolCallId": id, "inputTextDelta": c.Text})
	if c.Ends {
		s.endCall(id, c.Call)
	}
}

func (s *uiStep) endCall(id string, call stream.Event) {
	s.calls = append(s.calls, source.Call{})
	if call.Cut || !json.Valid([]byte(call.Arguments)) {
		s.out.send(object{"type": "tool-input-error", "toolCallId": id, "toolName": call.Name, "input": call.Arguments, "errorText": "The arguments are cut off or not valid JSON."})
		return
	}
	s.out.send(object{"type": "tool-input-available", "toolCallId": id, "toolName": call.Name, "input": json.RawMessage(call.Arguments)})
	if s.gated(call.Name) {
		s.asks = true
		s.out.send(object{"type": "tool-approval-request", "toolCallId": id, "approvalId": "approval_" + id})
	} else {
		s.out.send(object{"type": "tool-output-available", "toolCallId": id, "output": nothingRan})
	}
}
