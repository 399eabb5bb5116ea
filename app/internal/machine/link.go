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
	if e.By != "" && e.By == s.errand.id {
		s.say(s.errand.done)
		s.errand = errand{}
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
	s.follow(*e.State, report{typing: e.Typing, snapshot: true, first: first})
	if s.Question.allowID != "" {
		// An Allow is never sent again by itself: the world may have moved on since the press.
		s.reopen()
		s.say("status.answer_lost")
	}
	if was == Online {
		return
	}
	for _, request := range s.denial.requests {
		s.denial.posted = true
		s.do(Request{request})
	}
	s.outbox = slices.Clone(s.outbox)
	for i := range s.outbox {
		s.outbox[i].posted = true
		s.do(Request{s.outbox[i].Request})
	}
}

func (s *step) rejected(e Received) {
	switch {
	case e.By == "":
	case s.takeBack(func(l letter) bool { return l.ID == e.By }):
	case e.By == s.Question.allowID:
		s.reopen()
	case e.By == s.Question.editID:
		s.Question.editID = ""
	case e.By == s.Question.fetchID:
		s.Question.fetchID = ""
		s.do(After{time.Second, refetch{}})
		return
	case s.denial.sent(e.By):
		s.denial = denial{}
		s.follow(s.server, report{typing: e.Typing, snapshot: true})
	case e.By == s.errand.id:
		s.errand = errand{}
	case e.By == s.moot:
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
	s.errand = errand{}
	if s.Link != was {
		s.trouble = e.Why
		s.do(Say{Phrase: e.Why})
	}
}

func (Reconnecting) apply(s *step) {
	if s.Link != Offline {
		s.Link = Connecting
	}
}

func (Switched) apply(s *step) {
	s.takeBack(func(l letter) bool { return !l.posted })
	s.hush()
	s.enter(Idle, Cleared)
	s.outbox, s.denial, s.errand, s.server, s.heard = nil, denial{}, errand{}, wire.State{}, false
	Reconnecting{}.apply(s)
	s.note(words.Phrase{})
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

type errand struct{ id, done string }

func (e Errand) apply(s *step) {
	switch e.Request.Type {
	case wire.WantEarlier:
		if s.reachable() {
			s.request(e.Request)
		}
	case wire.Undo, wire.Revoke, wire.Delete:
		if s.reachable() {
			s.errand = errand{id: s.request(e.Request), done: e.Done}
		}
	}
}
