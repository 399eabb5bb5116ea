package machine

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Editable reports whether the call has an Edit.
func (i Item) Editable() bool { return i.Allowable() && !i.Fixed }

func (e EditBegun) apply(s *step) {
	q := &s.Question
	switch {
	case s.State != AwaitingConfirm || !q.Ready() || q.allowID != "" || !q.Item(e.Call).Editable() || q.index(e.Call) < 0:
	case q.Editing != "":
		s.do(Focus{Control: Field, Call: q.Editing})
		s.sayTransient(words.New("status.editing"))
	default:
		q.Editing, q.Values, q.EditError = e.Call, nil, words.Phrase{}
		denied := q.Item(e.Call).Verdict == No
		q.change(e.Call, func(i *Item) { i.Verdict = Unanswered })
		s.do(Focus{Control: Field, Call: e.Call})
		if denied {
			s.sayWaiting(words.New("status.more.deny_undone"))
		}
	}
}

func (e EditSaved) apply(s *step) {
	q := &s.Question
	switch {
	case q.Editing == "" || q.editID != "":
	case !e.Problem.IsZero():
		s.rejectEdit(e.Problem, true)
	case s.requireOnline():
		q.editID = s.request(wire.Request{Type: wire.Edit, Proposal: q.ID, Digest: q.Digest, Call: q.Editing, Arguments: e.Arguments})
		s.expectAnswer(q.editID)
	}
}

// rejectEdit shows and says why an edit was not saved, and goes to the field that its argument "field" names.
func (s *step) rejectEdit(problem words.Phrase, transient bool) {
	_, named := problem.Args["field"]
	if named {
		s.do(Focus{Control: Field, Call: s.Question.Editing})
	}
	s.do(Say{Phrase: problem, Transient: transient, Describes: named && problem.Text != s.Question.EditError.Text})
	s.Question.EditError = problem
}

func (EditLeft) apply(s *step) {
	if s.Question.Editing != "" {
		s.leaveEdit()
	}
}

func (s *step) leaveEdit() {
	q := &s.Question
	s.do(Focus{Control: Deny, Call: q.Editing})
	q.Editing, q.editID = "", ""
	if q.Warning == nil {
		s.sayTransient(words.Phrase{}) // the status may be about the edit
	}
	s.startSettling()
}
