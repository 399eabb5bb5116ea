package machine

import (
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Typing asks for more time this often, and more eagerly once expiry has been warned of.
const (
	extendEvery       = 5 * time.Second
	extendWarnedEvery = 500 * time.Millisecond
)

// Progress is what a person has done in the dialog and not yet sent. It outlasts a reload.
type Progress struct {
	Question string `json:"question"`
	Reason   string `json:"reason,omitempty"`
	// Editing is the call that is being edited, as Item.version names it, and Values its fields.
	Editing string   `json:"editing,omitempty"`
	Values  []string `json:"values,omitempty"`
	// Denied names calls in the same way. An Allow is never stored, only that there was one.
	Denied  map[string]bool `json:"denied,omitempty"`
	Allowed bool            `json:"allowed,omitempty"`
}

type (
	// ProgressRestored brings back the Progress from before a reload, once the dialog is open or
	// the question is known to have closed.
	ProgressRestored struct{ Progress }
	// Typed is typing in Reason or in a field of Edit.
	Typed struct{ At time.Duration }
)

// version names a call with its payload.
func (i Item) version() string { return i.ID + " " + i.Digest }

// Progress adds the verdicts to what the fields hold, and reports whether there is anything to keep.
func (q Question) Progress(reason string, values []string) (Progress, bool) {
	p := Progress{Question: q.ID, Reason: reason, Denied: map[string]bool{}}
	for _, item := range q.Items {
		if item.ID == q.Editing {
			p.Editing, p.Values = item.version(), values
		}
		if item.Verdict == No {
			p.Denied[item.version()] = true
		}
		p.Allowed = p.Allowed || item.Verdict == Yes
	}
	return p, p.Reason != "" || p.Editing != "" || len(p.Denied) > 0 || p.Allowed
}

func (e ProgressRestored) apply(s *step) {
	q := &s.Question
	if q.ID != e.Question {
		s.returnReason(e.Reason)
	}
	if !s.State.Modal() || q.ID != e.Question {
		return
	}
	s.unsentReason = e.Reason
	for _, item := range q.Asking() {
		if e.Denied[item.version()] {
			q.change(item.ID, func(i *Item) { i.Verdict, i.Folded = No, true })
		} else if item.version() == e.Editing && item.Editable() && q.Ready() {
			q.Editing, q.Values = item.ID, e.Values
			s.sayTransient(words.New("status.edit_kept"))
		}
	}
	if e.Editing != "" && q.Editing == "" {
		s.sayTransient(words.New("status.edit_lost"))
	}
	if e.Allowed {
		s.sayTransient(words.New("status.answer_again"))
	}
}

// Someone who types is still there, so the question must not expire meanwhile.
func (e Typed) apply(s *step) {
	q, every := &s.Question, extendEvery
	if q.Warning != nil {
		every = extendWarnedEvery
	}
	if s.State == AwaitingConfirm && q.Complete && q.allowID == "" && s.Link == Online && (q.extendedAt == 0 || e.At-q.extendedAt >= every) {
		q.extendedAt = e.At
		s.request(wire.Request{Type: wire.Extend, Proposal: q.ID})
	}
}
