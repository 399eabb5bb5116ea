package provider

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// stateVersion is that of the stored format. A state of another version is left unused.
const stateVersion = 1

// state is what a response leaves in source.Reply.State.
type state struct {
	Version int    `json:"v"`
	Origin  string `json:"origin"`
	// Layout is the response's parts in order. Prose and calls are only pointed to: the gate's
	// copy of them is what the person saw.
	Layout []*part `json:"layout,omitempty"`
	// Extra belongs to the response as a whole.
	Extra fields `json:"extra,omitempty"`
	// Calls and Earlier hold, by id, what a backend said of this response's calls and of those
	// of the response before.
	Calls   map[string]fields `json:"calls,omitempty"`
	Earlier map[string]fields `json:"earlier,omitempty"`
	Thread  *thread           `json:"thread,omitempty"`
	Fit     fit               `json:"fit,omitzero"`
	// Told is the key of a notice that came with this response, and is not to be given again.
	Told string `json:"told,omitempty"`

	// questions are the interrupts that ended the run.
	questions []interrupt
	// binds means that bind will be called, and needs the prose as it was written.
	binds bool
}

type partKind string

const (
	prosePart     partKind = "prose"
	callPart      partKind = "call"
	reasoningPart partKind = "thought"
	otherPart     partKind = "other" // Extra is all of it
)

// part is one piece of a response: prose, a call, reasoning, or something that is passed on unread.
type part struct {
	Kind  partKind `json:"kind"`
	ID    string   `json:"id,omitempty"`
	Bytes int      `json:"bytes,omitempty"` // of prose
	Text  text     `json:"text,omitempty"`  // of a thought
	Extra fields   `json:"extra,omitempty"`
	// Before is what came before a thinking block that is bound to it.
	Before prefix `json:"before,omitempty"`

	written text  // prose or a call as the model wrote it, until the response is over
	number  int   // stream.Event.Call
	call    *call // set by arrange
}

// text is a string that is cheap to append to.
type text []byte

func (t text) MarshalText() ([]byte, error) { return t, nil }

func (t *text) UnmarshalText(data []byte) error {
	*t = bytes.Clone(data)
	return nil
}

// object is JSON that is being written; fields is JSON that is passed on unread.
type (
	object = map[string]any
	fields map[string]json.RawMessage
)

// keep stores a value, unless it is absent or null.
func (f *fields) keep(name string, value json.RawMessage) {
	if len(value) == 0 || string(value) == "null" {
		return
	}
	if *f == nil {
		*f = fields{}
	}
	(*f)[name] = value
}

func (f fields) text(name string) (value string) {
	_ = json.Unmarshal(f[name], &value)
	return value
}

// with returns the fields and, over them, others.
func (f fields) with(others object) object {
	all := object{}
	for name, value := range f {
		all[name] = value
	}
	maps.Copy(all, others)
	return all
}

func encode(value any) json.RawMessage { return wire.Marshal(value) }

func (s *state) add(p *part) *part {
	s.Layout = append(s.Layout, p)
	return p
}

// find returns the last part of a kind and id, which it adds if there is none.
func (s *state) find(kind partKind, id string) *part {
	for _, p := range slices.Backward(s.Layout) {
		if p.Kind == kind && p.ID == id {
			return p
		}
	}
	return s.add(&part{Kind: kind, ID: id})
}

// about returns the stored fields of a call. A call that this response has not announced belongs
// to the response before.
func (s *state) about(id string) *fields {
	known, ok := s.Calls[id]
	if !ok {
		if known, ok = s.Earlier[id]; !ok {
			known = fields{}
			s.Earlier[id] = known
		}
	}
	return &known
}

func (s *state) announce(id string) *fields {
	if s.Calls[id] == nil {
		s.Calls[id] = fields{}
	}
	return s.about(id)
}

// note adds a chunk and its events to the layout.
func (s *state) note(data []byte, events []stream.Event, watch watcher) {
	var begun []*part
	for _, event := range events {
		if event.Kind == stream.CallBegun {
			begun = append(begun, s.add(&part{Kind: callPart, ID: event.ID, number: event.Call}))
		}
	}
	watch(data, begun)
	for _, event := range events {
		switch event.Kind {
		case stream.Text:
			if n := len(s.Layout); n == 0 || s.Layout[n-1].Kind != prosePart || event.ID != "" && event.ID != s.Layout[n-1].ID {
				s.add(&part{Kind: prosePart, ID: event.ID})
			}
			p := s.Layout[len(s.Layout)-1]
			if p.Bytes += len(event.Text); s.binds {
				p.written = append(p.written, event.Text...)
			}
		case stream.CallEnded, stream.CallRan:
			if event.Withdrawn {
				s.announce(event.ID).keep("withdrawn", encode(fields{"name": encode(event.Name), "arguments": encode(event.Arguments)}))
			}
			for _, p := range s.Layout {
				if p.Kind == callPart && p.number == event.Call {
					p.ID, p.written = event.ID, text(callContent(event.ID, event.Name, event.Arguments))
				}
			}
		}
	}
}

// orderedParts lays out a response's prose and calls, each exactly once, among the parts that its
// state kept. With no state that is the prose and then the calls.
func (m *message) orderedParts() []part {
	var parts []part
	prose, calls := m.Text, slices.Clone(m.calls)
	for _, kept := range m.kept.Layout {
		p := *kept
		switch p.Kind {
		case prosePart:
			n := min(max(p.Bytes, 0), len(prose))
			for n < len(prose) && !utf8.RuneStart(prose[n]) {
				n++
			}
			if p.Text, prose = text(prose[:n]), prose[n:]; n == 0 {
				continue
			}
		case callPart:
			i := slices.IndexFunc(calls, func(c *call) bool { return c.ProviderID == p.ID })
			if i < 0 {
				continue
			}
			p.call = calls[i]
			calls = slices.Delete(calls, i, i+1)
		}
		parts = append(parts, p)
	}
	if prose != "" {
		at := slices.IndexFunc(parts, func(p part) bool { return p.Kind == callPart })
		if at < 0 {
			at = len(parts)
		}
		parts = slices.Insert(parts, at, part{Kind: prosePart, Text: text(prose)})
	}
	for _, c := range calls {
		parts = append(parts, part{Kind: callPart, call: c})
	}
	return parts
}
