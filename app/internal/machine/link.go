package machine

import (
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Link is how the widget stands with the server.
type Link int

// The links.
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
			s.follow(*e.State, report{by: e.By, typing: e.Typing})
		}
	case wire.EntriesChanged:
		s.confirm(e.Entries)
		s.announceSteps(e.Entries)
	case wire.TextAdded:
		if e.Text != nil {
			s.queueProse(e.Text.Sentences)
		}
	case wire.Payload:
		if e.Part != nil {
			s.extend(*e.Part)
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
	if errand, found := s.endErrand(e.By); found {
		s.say(errand.Done)
	}
	if e.Type == wire.Acknowledged {
		s.delivered(e.By)
	}
	// A no's entries come before its state, and until that has come the no must hold its question shut.
	if e.Type != wire.EntriesChanged && e.Type != wire.TextAdded {
		s.acknowledge(e.By)
	}
}

// resume takes up a conversation from its snapshot, and sends what has waited for the socket.
func (s *step) resume(e Received) {
	if e.State == nil {
		return
	}
	was, first := s.Link, !s.heard
	s.Link, s.heard = Online, true
	if !s.trouble.IsZero() {
		s.trouble = words.Phrase{}
		s.say("status.online")
	}
	s.confirm(e.Entries)
	s.Question.editID, s.Question.fetchID = "", ""
	if was != Online {
		s.resendRefusals()
	}
	s.follow(*e.State, report{typing: e.Typing, snapshot: true, first: first, answered: e.Answered})
	if s.Question.allowID != "" {
		// An Allow is never sent again by itself: the world may have moved on since the press.
		s.reopen()
		s.say("status.answer_lost")
	}
	if was == Online {
		return
	}
	s.outbox = slices.Clone(s.outbox)
	for i := range s.outbox {
		s.outbox[i].posted = true
		s.do(Request{s.outbox[i].Request})
	}
}

func (s *step) rejected(e Received) {
	s.endErrand(e.By)
	switch {
	case e.By == "":
	case s.refusalRejected(e):
		return
	case s.takeBack(func(l letter) bool { return l.ID == e.By }):
	case e.By == s.Question.allowID:
		s.do(Say{Phrase: *e.Problem})
		s.askAgain()
		return
	case e.By == s.Question.editID:
		s.Question.editID = ""
		s.fault(*e.Problem)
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
	s.takeBack(func(l letter) bool { return e.Final || !l.posted })
	s.errands = nil
	if s.Link != was {
		s.trouble = e.Why
		s.do(Say{Phrase: e.Why})
	}
	s.warn()
}

func (Reconnecting) apply(s *step) {
	s.errands = nil
	if s.Link != Offline {
		s.Link = Connecting
	}
}

func (e Switched) apply(s *step) {
	s.takeBack(func(l letter) bool { return !l.posted || s.Link != Online })
	s.hush()
	s.enter(Idle, Cleared)
	s.conversation, s.outbox, s.retryID, s.server, s.heard = e.Conversation, nil, "", wire.State{}, false
	Reconnecting{}.apply(s)
	s.note(words.Phrase{})
	s.warnIfOffline()
}

// reachable reports whether a request can go now, and says why if it cannot.
func (s *step) reachable() bool {
	switch s.Link {
	case Online:
		return true
	case Refused:
		s.do(Say{Phrase: s.trouble})
	default:
		s.say("status.unavailable")
	}
	return false
}

func (e Errand) apply(s *step) {
	switch e.Request.Type {
	case wire.Revoke:
		s.revoke(e.Request.Permission)
	case wire.WantEarlier:
		if s.reachable() {
			s.request(e.Request)
		}
	case wire.Undo, wire.Delete:
		repeated := slices.ContainsFunc(s.errands, func(sent Errand) bool {
			return sent.Request.Type == e.Request.Type && sent.Request.Call == e.Request.Call
		})
		if !repeated && s.reachable() {
			e.Request.ID = s.request(e.Request)
			s.errands = append(slices.Clip(s.errands), e)
		}
	}
}

func (s *step) endErrand(id string) (Errand, bool) {
	i := slices.IndexFunc(s.errands, func(e Errand) bool { return e.Request.ID == id })
	if i < 0 {
		return Errand{}, false
	}
	errand := s.errands[i]
	s.errands = slices.Delete(slices.Clone(s.errands), i, i+1)
	return errand, true
}
