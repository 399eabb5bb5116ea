package machine

import (
	"slices"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// A page is not told when its socket dies without closing. So a refusal that the server has not
// acknowledged in ackTime gets a new socket. The time doubles, up to maxDoublings times, so that a
// link which is merely slow gets through in the end.
const (
	ackTime      = 3 * time.Second
	maxDoublings = 4
)

// Refusal is a Deny, Stop or Revoke that the server has not acknowledged. It is sent again, before
// any other request, on each new socket.
type Refusal struct {
	wire.Request

	announced bool // the person was told its outcome when they gave it
	warned    bool // the person was told that it has not arrived
	restored  bool // it was given before a reload
}

// OpenTurns names the turns of a conversation that may not have ended.
type OpenTurns struct {
	Conversation string   `json:"conversation"`
	Turns        []string `json:"turns"`
}

// refusals is what the machine knows of the answers that may not have reached the server.
type refusals struct {
	kept []Refusal
	// unconfirmedAllows has the IDs of Allows that may still arrive, even over an old socket.
	unconfirmedAllows []string
	open              OpenTurns
	changed           bool // kept, unconfirmedAllows or open must be stored again
	redials           int  // since kept was last empty
	timer             int  // tells the latest ackOverdue from earlier ones
}

type (
	// ChatLeft means that the person is leaving the chat for another, which stops its turn.
	ChatLeft struct {
		// For is the title of the other chat, unless that is a new one.
		For string
	}
	// RefusalsRestored brings back what the last StoreRefusals for this server stored, as after a reload.
	RefusalsRestored StoreRefusals
	ackOverdue       struct{ timer int }
)

type (
	// StoreRefusals stores what must outlast a reload, in place of what was stored before.
	StoreRefusals struct {
		Refusals          []Refusal `json:"refusals,omitempty"`
		UnconfirmedAllows []string  `json:"doubted,omitempty"`
		Open              OpenTurns `json:"open,omitzero"`
	}
	// Redial replaces the socket.
	Redial struct{}
)

func (StoreRefusals) effect() {}
func (Redial) effect()        {}

// refuse keeps a Deny, Stop or Revoke until it is acknowledged, and sends it now if it can.
func (s *step) refuse(request wire.Request, announced bool) {
	request.Conversation = s.conversation
	refusal := Refusal{Request: s.withNewID(request), announced: announced}
	s.setRefusals(append(slices.Clip(s.refusals.kept), refusal))
	if s.Link == Online {
		s.do(Request{refusal.Request})
	}
	s.expectAnswer(refusal.ID)
	if len(s.refusals.kept) == 1 {
		s.startAckTimer()
	}
}

func (s *step) setRefusals(kept []Refusal) {
	s.refusals.kept, s.refusals.changed = kept, true
	if len(kept) == 0 {
		s.refusals.redials = 0
	}
}

func (s *step) removeRefusals(matches func(Refusal) bool) {
	if slices.ContainsFunc(s.refusals.kept, matches) {
		s.setRefusals(slices.DeleteFunc(slices.Clone(s.refusals.kept), matches))
	}
}

func (s *step) findRefusal(matches func(Refusal) bool) (Refusal, bool) {
	if i := slices.IndexFunc(s.refusals.kept, matches); i >= 0 {
		return s.refusals.kept[i], true
	}
	return Refusal{}, false
}

func withID(id string) func(Refusal) bool { return func(r Refusal) bool { return r.ID == id } }

// stops matches a Stop of a turn in this conversation.
func (s *step) stops(turn string) func(Refusal) bool {
	return func(r Refusal) bool { return r.Type == wire.Stop && r.Conversation == s.conversation && r.Turn == turn }
}

func (e RefusalsRestored) apply(s *step) {
	s.refusals.unconfirmedAllows, s.refusals.open = e.UnconfirmedAllows, e.Open
	// Anything in the page can write to its storage, so only a no is taken from there.
	s.refusals.kept = slices.DeleteFunc(slices.Clone(e.Refusals), func(r Refusal) bool { return !r.SaysNo() })
	for i := range s.refusals.kept {
		s.refusals.kept[i].restored = true
	}
	s.startAckTimer()
}

// openTurns returns the turn that is under way, and each that a request on its way may have begun.
// Until the first snapshot, they are those that the page knew of before it reloaded.
func (s *step) openTurns() (turns []string) {
	switch stored := s.refusals.open; {
	case !s.gotSnapshot && stored.Conversation == s.conversation:
		turns = slices.Clone(stored.Turns)
	case s.gotSnapshot && !State(s.server.Phase).Resting():
		turns = []string{s.server.Turn}
	}
	if s.retryID != "" {
		turns = append(turns, s.retryID)
	}
	for _, l := range s.outbox {
		turns = append(turns, l.ID)
	}
	return turns
}

// keepOpenTurns stores the open turns, so that a Stop just after a reload can name them.
func (s *step) keepOpenTurns() {
	if turns := s.openTurns(); s.gotSnapshot && !slices.Equal(turns, s.refusals.open.Turns) {
		s.refusals.open, s.refusals.changed = OpenTurns{s.conversation, turns}, true
	}
}

func (s *step) resendRefusals() {
	for _, refusal := range s.refusals.kept {
		s.do(Request{refusal.Request})
	}
	s.startAckTimer()
}

func (s *step) startAckTimer() {
	if len(s.refusals.kept) > 0 {
		s.refusals.timer++
		s.do(After{ackTime << min(s.refusals.redials, maxDoublings), ackOverdue{s.refusals.timer}})
	}
}

func (e ackOverdue) apply(s *step) {
	if e.timer != s.refusals.timer || len(s.refusals.kept) == 0 || s.Link == Refused {
		return
	}
	s.refusals.redials++
	s.warnUndelivered()
	Reconnecting{}.apply(s)
	s.do(Redial{})
	s.startAckTimer()
}

// warnUndelivered says, once for each, that a Stop or a Revoke has not taken effect. A Deny needs
// no such warning, since nothing runs while its question waits.
func (s *step) warnUndelivered() {
	s.refusals.kept = slices.Clone(s.refusals.kept)
	for i, r := range s.refusals.kept {
		switch {
		case r.warned || r.announced:
			continue
		case r.Type == wire.Revoke:
			s.sayTransient(words.New("status.revoke_kept"))
		case r.Type == wire.Stop && r.Conversation != s.conversation:
			s.sayTransient(words.New("status.stop_kept.left"))
		case r.Type == wire.Stop:
			s.sayTransient(words.New("status.stop_kept"))
		}
		s.refusals.kept[i].warned = true
	}
}

func (s *step) warnIfOffline() {
	if s.Link >= Offline {
		s.warnUndelivered()
	}
}

// acknowledge forgets a refusal that the server has stored.
func (s *step) acknowledge(id string) {
	if refusal, found := s.findRefusal(withID(id)); found {
		s.removeRefusals(withID(id))
		if refusal.Type == wire.Revoke {
			s.say("status.revoked")
		}
	}
}

// noteLateStop is for a request that the server took without a change of state. If that is a Stop,
// the person must not be left to believe that it kept anything from running.
func (s *step) noteLateStop(id string) {
	stop, _ := s.findRefusal(withID(id))
	switch {
	case stop.Type != wire.Stop, s.inOutbox(stop.Turn):
	case !s.stops(s.server.Turn)(stop):
		// No state says how that turn ended.
		if stop.warned || stop.restored {
			s.say("status.stop_delayed")
		}
	case s.server.Phase == wire.Idle, s.server.Phase == wire.Failed:
		s.say("status.stop_late")
	}
}

// refusalRejected reports whether a rejection answers a Deny, Stop or Revoke.
func (s *step) refusalRejected(e Received) bool {
	refusal, found := s.findRefusal(withID(e.By))
	if !found {
		return false
	}
	switch e.Problem.Key {
	case "gate.journal", "gate.closing", "gate.rate": // these may pass, so the no is sent again
		if said := s.server.Detail; s.refusals.redials == 0 && (said == nil || said.Text != e.Problem.Text) {
			s.do(Say{Phrase: *e.Problem})
		}
	case "gate.stale", "gate.no_stop", "gate.not_found": // what it was meant to end has ended
		s.noteLateStop(refusal.ID)
		s.acknowledge(refusal.ID)
		if refusal.Type == wire.Answer && refusal.Conversation != s.conversation {
			// No snapshot of that chat will come to say whose answer counted.
			s.say("status.deny_late.left")
		} else {
			s.returnReason(refusal.Reason)
		}
	default:
		s.removeRefusals(withID(refusal.ID))
		s.followServer(s.server, delivery{typing: e.Typing, snapshot: true})
		s.do(Say{Phrase: *e.Problem})
	}
	return true
}

// denyAll closes the dialog at once, whatever the state of the socket.
func (s *step) denyAll(reason string, sendFault bool) {
	q := s.Question
	late := q.allowID != ""
	// A reason that is too long is cut, since no limit may hold a no up.
	q.reason = strings.TrimSpace(strings.ToValidUTF8(reason[:min(len(reason), wire.MaxMessageBytes)], ""))
	request, why := wire.Request{Type: wire.Answer, Proposal: q.ID, DenyAll: true, Reason: q.reason, SendFault: sendFault}, wire.Denied
	if q.Consent != nil {
		request, why = wire.Request{Type: wire.AnswerHost, Proposal: q.ID, Digest: q.Digest}, wire.ConsentDenied
	}
	if request.Turn = s.server.Turn; reason != "" && !late {
		s.unsentReason = ""
	}
	s.refuse(request, !late)
	if late {
		s.stopTurn(s.server.Turn, false)
	}
	s.reopen()
	q.Items = s.Question.Items
	s.dismiss(why, late)
	if q.Consent == nil && !late {
		s.do(Decided{Proposal: q.ID, Verdicts: q.verdicts()})
	}
}

// dismiss closes the question without waiting for the server. It is late if an Allow has gone out.
func (s *step) dismiss(why wire.Reason, late bool) {
	if consent := s.Question.Consent; consent != nil {
		// The draft goes back first, so that the composer is not empty when it gets focus.
		s.do(RestoreDraft{consent.Text})
	}
	s.enter(Cancelled, why)
	if late {
		s.say("status.too_late")
	} else {
		s.say(outcomeKeys[why])
	}
}

func (Stopped) apply(s *step) {
	asked, late := s.Question.ID != "", s.Question.allowID != ""
	s.stopAll(asked && !late)
	if asked {
		s.dismiss(wire.RunCancelled, late)
	}
	s.warnIfOffline()
}

func (e ChatLeft) apply(s *step) {
	s.stopAll(false)
	if s.onSwitch = words.New("status.new_chat"); e.For != "" {
		s.onSwitch = words.New("chats.opened", "title", e.For)
	}
}

func (s *step) stopAll(announced bool) {
	s.returnToComposer(func(l outgoing) bool { return !l.sent })
	for _, turn := range s.openTurns() {
		s.stopTurn(turn, announced && turn == s.server.Turn)
	}
}

func (s *step) stopTurn(turn string, announced bool) {
	s.dropProse()
	if _, kept := s.findRefusal(s.stops(turn)); !kept {
		s.refuse(wire.Request{Type: wire.Stop, Turn: turn}, announced)
	}
}

func (s *step) revoke(permission string) {
	if _, kept := s.findRefusal(func(r Refusal) bool { return r.Permission == permission && r.Type == wire.Revoke }); !kept {
		s.refuse(wire.Request{Type: wire.Revoke, Permission: permission}, false)
	}
	s.warnIfOffline()
}
