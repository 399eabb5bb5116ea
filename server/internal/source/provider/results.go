package provider

import (
	"encoding/json"
	"reflect"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// results ties what a backend reports to the calls of earlier responses.
type results struct {
	// echoes is for AG-UI. Its backends give a result for a call that was denied, with nothing
	// to tell that from a real one, and some announce a call again with its result.
	echoes   bool
	earlier  map[string]*call
	answered map[*call]bool // by this request
	// putOff holds, by id, the name and arguments of calls that an earlier response withdrew.
	putOff   map[string]fields
	reported map[*call]bool
	// held are the events of calls that may turn out to be an answered one, announced again.
	held map[int][]stream.Event
	// numbers keeps the calls that are passed on numbered without a gap.
	numbers map[int]int
}

func (s *live) expect(request prepared) *results {
	r := &results{
		echoes: s.format == stream.AGUI, earlier: map[string]*call{}, reported: map[*call]bool{},
		held: map[int][]stream.Event{}, numbers: map[int]int{-1: -1},
		answered: request.run.answered, putOff: map[string]fields{},
	}
	for _, m := range request.history {
		for id, said := range m.kept.Calls {
			var withdrawn fields
			if json.Unmarshal(said["withdrawn"], &withdrawn) == nil {
				r.putOff[id] = withdrawn
			}
		}
		for _, c := range m.calls {
			r.earlier[c.id] = c
		}
	}
	return r
}

func (r *results) match(events []stream.Event) (passed []stream.Event) {
	pass := func(events ...stream.Event) {
		for _, event := range events {
			if _, numbered := r.numbers[event.Call]; !event.Kind.IsText() {
				if !numbered {
					r.numbers[event.Call] = len(r.numbers) - 1
				}
				event.Call = r.numbers[event.Call]
			}
			passed = append(passed, event)
		}
	}
	for _, event := range events {
		c := r.earlier[event.ID]
		awaited := c != nil && c.Outcome == source.Approved && !r.reported[c]
		expected := r.answered[c] && !r.reported[c]
		held := r.held[event.Call]
		switch {
		case event.Kind.IsText():
			pass(event)
		case event.Kind == stream.CallRan && event.Call < 0 && (c == nil || c.Approval == "") && r.putOff[event.ID] != nil:
			event.Name, event.Arguments = r.putOff[event.ID].text("name"), r.putOff[event.ID].text("arguments")
			pass(event)
		case event.Kind == stream.CallBegun && expected, event.Kind == stream.CallNamed && held != nil:
			r.held[event.Call] = append(held, event)
		case event.Kind == stream.CallRan && c != nil && (event.Call < 0 || held != nil && expected && !event.Withdrawn && c.is(event)):
			if r.reported[c] = true; awaited || !r.echoes {
				event.Call, event.ID, event.Name = -1, c.ProviderID, c.Name
				if event.Arguments = ""; !awaited {
					event.Arguments = c.Arguments
				}
				pass(event)
			}
		default:
			delete(r.held, event.Call)
			pass(append(held, event)...)
		}
	}
	return passed
}

// is reports whether an event has the call's name and arguments.
func (c *call) is(event stream.Event) bool {
	approved, ok := parse(c.Arguments)
	ran, _ := parse(event.Arguments)
	return ok && event.Name == c.Name && reflect.DeepEqual(approved, ran)
}
