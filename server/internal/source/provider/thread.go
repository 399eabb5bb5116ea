package provider

import (
	"crypto/rand"
	"encoding/json"
	"slices"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// thread is what is known of an AG-UI backend's thread after a run. The next run on it has to
// answer every open interrupt, and some backends refuse one that names any other.
type thread struct {
	// ID is empty for the conversation's first thread.
	ID   string   `json:"id,omitempty"`
	Open []string `json:"open,omitempty"`
	// Ended is false if the run's end, and so any interrupt, went unseen.
	Ended bool `json:"ended,omitempty"`
	// Custom means that the interrupts came only as LangGraph's event on_interrupt.
	Custom bool `json:"custom,omitempty"`

	// calls holds, by interrupt, the calls that the same run asked about. An earlier run's call
	// does not count: LangGraph gives all the interrupts of one node the same id.
	calls map[string][]*call
	// mayHaveMoved means that a run whose state was lost may have been on another thread.
	mayHaveMoved bool
}

func newThread() thread { return thread{ID: rand.Text(), Ended: true} }

// refused is the thread after a run that failed before it did anything. If interrupts may be the
// cause, such as one that was raised after a Stop, no run on that thread can be sure to work.
// A new thread can: it gets the whole history.
func (t thread) refused() *thread {
	if !t.Ended || len(t.Open) > 0 {
		t = newThread()
	}
	return &t
}

func (s *state) interrupted(outcome json.RawMessage, custom []interrupt) {
	var parsed struct{ Interrupts []interrupt }
	_ = json.Unmarshal(outcome, &parsed)
	*s.Thread, s.questions = thread{ID: s.Thread.ID, Ended: true}, parsed.Interrupts
	if len(s.questions) == 0 && len(custom) > 0 {
		s.Thread.Custom, s.questions = true, custom
	}
	for _, asked := range s.questions {
		s.Thread.Open = append(s.Thread.Open, asked.ID)
	}
}

// threadOf works out how the last run left the thread.
func threadOf(history []message) thread {
	known := thread{Ended: true}
	for i, m := range history {
		switch {
		case m.FromUser:
			// Two in a row mean that nothing was seen of the run between them.
			known.Ended = known.Ended && (i == 0 || !history[i-1].FromUser)
			continue
		case m.kept.Thread != nil:
			known = *m.kept.Thread
		case m.isEmpty():
			continue
		default:
			known = thread{ID: known.ID, Custom: known.Custom, mayHaveMoved: known.mayHaveMoved || !known.alwaysResumed()}
		}
		known.calls = map[string][]*call{}
		for _, c := range m.calls {
			id := interruptOf(c).ID
			if id == "" {
				continue
			}
			if c.Outcome == source.Ran || c.Outcome == source.Failed {
				known = thread{ID: known.ID} // a result came, so the backend took the answers
				break
			}
			if known.calls[id] = append(known.calls[id], c); !slices.Contains(known.Open, id) {
				known.Open = append(known.Open, id)
			}
		}
	}
	return known
}

// repeatsAnID reports whether two open interrupts have the same id, so that one answer would go to both.
func (t thread) repeatsAnID() bool {
	return len(slices.Compact(slices.Sorted(slices.Values(t.Open)))) < len(t.Open)
}

// alwaysResumed reports whether the next run stays on the thread whatever the answers are, and
// whenever they come.
func (t thread) alwaysResumed() bool {
	return !t.repeatsAnID() && !slices.ContainsFunc(t.Open, func(id string) bool {
		calls := t.calls[id]
		if len(calls) != 1 {
			return true
		}
		asked := interruptOf(calls[0])
		return !asked.declaresNo() || asked.ExpiresAt != "" || asked.fromLangGraph() || asked.fromMastra() || asked.Binding != stream.Binding{}
	})
}
