package machine

import (
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Link is the state of the connection to the server.
type Link int

// The states of a link.
const (
	Connecting Link = iota // not yet, or not again, but nothing has gone wrong
	Online
	Offline // and trying again
	Refused // and not trying again
)

func (e Received) apply(s *step) {
	switch e.Type {
	case wire.Snapshot:
		s.resume(e)
	case wire.StateChanged:
		if e.State != nil {
			s.followServer(*e.State, delivery{by: e.By, typing: e.Typing})
		}
	case wire.EntriesChanged:
		s.confirm(e.Entries)
		s.announceSteps(e.Entries)
	case wire.TextAdded:
		if e.Text != nil {
			s.addText(*e.Text)
		}
	case wire.Earlier:
		s.do(Say{Phrase: words.Counted("status.earlier", len(e.Entries))})
	case wire.Payload:
		if e.Part != nil {
			s.appendPayload(*e.Part)
		}
	case wire.Rejected:
		if e.Problem != nil {
			s.rejected(e)
		}
		return
	}
	if e.By == "" {
		return
	}
	if request, found := s.finishSideRequest(e.By); found {
		s.say(request.Done)
	}
	if e.Type == wire.Acknowledged {
		s.noteLateStop(e.By)
		s.removeFromOutbox(e.By)
	}
	// A refusal's entries arrive before the new state. It is kept until then, so its question stays closed.
	if e.Type != wire.EntriesChanged && e.Type != wire.TextAdded {
		s.acknowledge(e.By)
	}
}

// resume continues a conversation from its snapshot, and sends what has waited for the socket.
func (s *step) resume(e Received) {
	if e.State == nil {
		return
	}
	was, first := s.Link, !s.gotSnapshot
	s.Link, s.gotSnapshot = Online, true
	if !s.linkProblem.IsZero() {
		s.linkProblem = words.Phrase{}
		s.say("status.online")
	}
	s.confirm(e.Entries)
	s.Question.editID, s.Question.fetchID = "", ""
	if was != Online {
		s.resendRefusals()
	}
	missed := s.missedSentences(e.Text)
	if _, stopped := s.findRefusal(s.stops(e.State.Turn)); first || stopped {
		missed = nil
	}
	s.followServer(*e.State, delivery{typing: e.Typing, snapshot: true, first: first, answered: e.Answered, missed: missed})
	if s.Question.allowID != "" {
		// An Allow is never sent again by itself: things may have changed since the press.
		s.reopen()
		s.say("status.answer_lost")
	}
	if was == Online {
		return
	}
	s.outbox = slices.Clone(s.outbox)
	for i := range s.outbox {
		s.outbox[i].sent = true
		s.do(Request{s.outbox[i].Request})
	}
}

func (s *step) rejected(e Received) {
	s.finishSideRequest(e.By)
	switch {
	case e.By == "":
	case s.refusalRejected(e):
		return
	case s.returnToComposer(func(l outgoing) bool { return l.ID == e.By }):
	case e.By == s.Question.allowID:
		s.do(Say{Phrase: *e.Problem})
		s.askAgain()
		return
	case e.By == s.Question.editID:
		s.Question.editID = ""
		s.rejectEdit(*e.Problem, false)
		return
	case e.By == s.Question.fetchID:
		s.Question.fetchID = ""
		s.do(After{time.Second, refetch{}})
		return
	case e.By == s.retryID:
		s.retryID = ""
	case e.By == s.outdatedID, e.Problem.Key == "gate.stale" && s.Question.ID == "":
		return
	}
	s.do(Say{Phrase: *e.Problem})
}

func (e Lost) apply(s *step) {
	was := s.Link
	s.Link = Offline
	if e.Final {
		s.Link = Refused
	}
	// A message that went out may have arrived, so it stays to be sent again under its ID.
	s.returnToComposer(func(l outgoing) bool { return e.Final || !l.sent })
	s.sideRequests = nil
	if s.Link != was {
		s.linkProblem = e.Why
		s.do(Say{Phrase: e.Why})
	}
	s.warnUndelivered()
}

func (Reconnecting) apply(s *step) {
	s.sideRequests = nil
	if s.Link != Offline {
		s.Link = Connecting
	}
}

func (e Switched) apply(s *step) {
	s.returnToComposer(func(l outgoing) bool { return !l.sent || s.Link != Online })
	s.dropProse()
	s.enter(Idle, Cleared)
	s.conversation, s.outbox, s.retryID, s.server, s.gotSnapshot = e.Conversation, nil, "", wire.State{}, false
	Reconnecting{}.apply(s)
	s.sayTransient(words.Phrase{})
	if !s.onSwitch.IsZero() {
		s.sayTransient(s.onSwitch)
		s.onSwitch = words.Phrase{}
	}
	s.warnIfOffline()
}

// requireOnline reports whether a request can go now, and says why if it cannot.
func (s *step) requireOnline() bool {
	switch s.Link {
	case Online:
		return true
	case Refused:
		s.do(Say{Phrase: s.linkProblem})
	default:
		s.say("status.unavailable")
	}
	return false
}
