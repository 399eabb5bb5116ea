package gate

import (
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Opened is the first command after Restore. Work that the stored conversation is in the middle of goes
// on if its server lives, and is settled as interrupted if not.
type Opened struct {
	Worker Worker
	// Before is the state that this server had, if it is reading the conversation again.
	Before State
	// Running has the IDs of the calls whose tools have not returned on this server.
	Running []string
}

// Worker says which server is at work on a stored conversation.
type Worker int

// The workers.
const (
	NoServer Worker = iota
	// LapsedServer is NoServer where there are leases. Its server may live, cut off from the store.
	LapsedServer
	ThisServer
	AnotherServer
)

func (c Opened) apply(u *update) error {
	if c.Before.owner == u.owner {
		u.undoing = slices.DeleteFunc(slices.Clone(c.Before.undoing), func(k *Call) bool { return k.Entry >= u.head.Entries })
	}
	goesOn := c.Worker == ThisServer && u.busy() && c.Before.Working() && u.head.Step.sameAs(c.Before.head.Step)
	if c.Before.work.started && !goesOn {
		u.do(StopWork{})
	}
	if c.Worker == AnotherServer {
		u.follow()
		return nil
	}
	u.stopping = slices.DeleteFunc(slices.Clone(u.stopping), func(k *Call) bool {
		gone := !slices.Contains(c.Running, k.Call.ID)
		if gone {
			u.logCall(Ended, k, "it was told to stop, and its end was not recorded")
		}
		return gone
	})
	if goesOn {
		u.inherit(c.Before.clone())
	} else if u.busy() {
		if id := u.runningCall(); slices.Contains(c.Running, id) {
			u.work.call = id // so that what it returns is recorded
		}
		if c.Worker != NoServer {
			u.interrupt(lost, words.New("gate.lost"))
		} else {
			u.interrupt(crashed, words.New("gate.interrupted"))
		}
	}
	u.recheck()
	return nil
}

func (s *step) sameAs(other *step) bool { return s != nil && other != nil && s.ID == other.ID }

// runningCall returns the ID of the call that a server is running, if one is.
func (s State) runningCall() string {
	for _, k := range s.head.Step.all() {
		if k.Status == wire.Running && !k.remote() {
			return k.Call.ID
		}
	}
	return ""
}

// follow sees the conversation as its worker does, so that a snapshot or a Stop comes out the same here.
func (u *update) follow() {
	u.following, u.work.call = true, u.runningCall()
	r := u.head.Reply
	if r == nil {
		return
	}
	out, parts := u.out, r.shown.all()
	r.shown = nil
	for _, part := range parts {
		u.out, r.unshown = Outcome{}, r.unshown.with(part)
		u.flushText()
	}
	u.out, u.headChanged = out, false // all of that is stored and told already
}

// inherit takes over what only this server's memory has of its work. Another server has changed
// something else meanwhile, such as the time that a question has left.
func (u *update) inherit(before State) {
	u.work, u.page, u.head.Reply, u.history = before.work, before.page, before.head.Reply, before.history
	u.history.changed(0)
	s, was := u.head.Step, before.head.Step
	s.message, s.answered, s.places = was.message, was.answered, was.places
}

// Working reports whether this server has a response or a call under way.
func (s State) Working() bool { return s.work.id != "" }

// Follows reports whether another server is at work on the conversation, so that the state is soon out of date.
func (s State) Follows() bool { return s.following && s.unsettled() }

// Needs reports whether the work under way may call on a page's tools.
func (s State) Needs(page *PageTools) bool { return s.Working() && s.page == page }
