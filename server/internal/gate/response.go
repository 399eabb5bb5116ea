package gate

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// showAfter is how long a gated call's arguments may take before the dialog opens without them.
const showAfter = time.Second

// Each update of an open dialog carries all its calls. Past manyCalls, updates are gathered for showAgainAfter.
const (
	manyCalls      = 8
	showAgainAfter = 250 * time.Millisecond
)

// stoppedResponse is a response that was told to stop, with the message that its source's state belongs to.
type stoppedResponse struct {
	work    WorkID
	message Message
}

// ask starts a step: the agent's next response.
func (u *update) ask() {
	u.head.Turn.Steps++
	message := Message{N: u.head.Messages, ID: u.newID("msg")}
	u.head.Messages++
	u.head.Step = &step{ID: u.newID("prop"), Message: message.N, message: message}
	u.do(ReadHistory{u.beginWork(), u.history.unread})
}

func (c HistoryRead) apply(u *update) error {
	if !u.isCurrent(c.Work) || u.work.started {
		return nil
	}
	u.history.take(c.Messages, c.Calls, u.head.Messages)
	u.work.started = true
	u.do(Respond{c.Work, source.Request{
		Conversation: u.id, Tools: u.Toolbox().offered(), History: withApprovals(u.history.messages, callIDs(u.remote)),
	}, u.Toolbox()})
	return nil
}

func (c Heard) apply(u *update) error {
	event := c.Event
	isText := event.Kind == stream.Text || event.Kind == stream.Reasoning
	switch {
	case !u.isCurrent(c.Work), isText && event.Text == "":
		return nil
	case event.Kind == stream.CallRan:
		u.callRan(event)
		return nil
	}
	if u.head.Phase == wire.Executing { // the backend has moved on from the calls that it was allowed
		u.enter(wire.Streaming, wire.Continued, nil)
	}
	if isText {
		u.hearText(event.Text, event.Kind == stream.Reasoning)
		return nil
	}
	switch k := u.callBegun(event.Call); {
	case k == nil || k.Ended || !k.open():
	case event.Kind == stream.CallEnded:
		u.callEnded(k, event, c.Prepared)
	case event.Kind == stream.CallNamed:
		u.callNamed(k, event.Name)
	default:
		u.proposalChanged()
	}
	return nil
}

func (c Notified) apply(u *update) error {
	if u.isCurrent(c.Work) {
		u.closeReply(nil)
		u.announce(c.Notice)
	}
	return nil
}

// numberedCall finds the call with a stream's number. One that has begun is nil if it has left the proposal.
func (s State) numberedCall(number int) (k *Call, begun bool) {
	id, begun := s.work.callIDs[number]
	return s.head.Step.find(id), begun
}

// callBegun finds or begins the call with a stream's number. Past the limit it ends the turn.
func (u *update) callBegun(number int) *Call {
	if k, begun := u.numberedCall(number); begun {
		return k
	}
	if len(u.head.Step.calls) == wire.MaxCalls {
		u.fail(words.New("gate.max_calls", "limit", strconv.Itoa(wire.MaxCalls)))
		return nil
	}
	k := u.newCall()
	ids := map[int]string{number: k.Call.ID}
	maps.Copy(ids, u.work.callIDs)
	u.work.callIDs = ids
	u.head.Step.add(k)
	u.putCall(k)
	if u.head.Phase == wire.Streaming {
		u.enter(wire.Planning, wire.Planned, nil)
	}
	return k
}

func (u *update) newCall() *Call {
	u.endText()
	s := u.head.Step
	if s.places++; s.places == 1 {
		u.putMessage(s.message)
	}
	k := &Call{Message: s.Message, Place: s.places, Entry: noEntry}
	k.Call = wire.Call{ID: u.newID("call"), Sentence: words.New("gate.arriving"), Arriving: true}
	return k
}

func (u *update) callNamed(k *Call, name string) {
	t := u.Toolbox().Tool(name, false)
	k.Name = name
	k.Call.Server, k.Call.Tool, k.Call.Effect = t.Server, name, t.Effect
	k.Call.Sentence, k.Call.NoAnswer = describe.Sentence("", name, "{}"), !t.Asks()
	u.putCall(k)
	u.proposalChanged()
	u.showSoon(k)
}

func (u *update) callEnded(k *Call, event stream.Event, prepared *Preparation) {
	k.Name, k.ProviderID, k.Approval, k.Ended = event.Name, event.ID, event.Approval, true
	if u.work.argumentBytes += len(event.Arguments); u.work.argumentBytes > wire.MaxProposalBytes {
		u.fail(overLimit("gate.max_proposal", wire.MaxProposalBytes))
		return
	}
	u.adopt(k, prepared)
	if k.Cut = event.Cut; k.Cut {
		k.refuse(words.New("gate.cut"))
	}
	u.cover(k, prepared.tool)
	u.putCall(k)
	u.logCall(Proposed, k, "")
	if u.head.Turn.repeatsDenial(u.head.Step.calls) {
		u.closeStep(repeated)
		u.notice(words.New("gate.repeated"))
		u.enter(wire.Cancelled, wire.Repeated, nil)
		return
	}
	u.proposalChanged()
	u.showSoon(k)
}

// showSoon opens the dialog a second after it is first known that a call needs an answer.
func (u *update) showSoon(k *Call) {
	if u.work.showAt.IsZero() && u.head.Phase != wire.AwaitingConfirm && u.mustAsk(k) {
		u.work.showAt = u.now.Add(showAfter)
	}
}

// showEarly opens or updates the dialog on a proposal that is still arriving.
func (u *update) showEarly() {
	u.work.showAt = time.Time{}
	if u.head.Phase == wire.AwaitingConfirm {
		u.enter(wire.AwaitingConfirm, wire.Proposed, nil)
	} else if u.head.Phase == wire.Planning && slices.ContainsFunc(u.head.Step.calls, u.mustAsk) {
		u.wait(wire.Proposed)
	}
}

func (u *update) proposalChanged() {
	switch {
	case u.head.Phase != wire.AwaitingConfirm:
	case len(u.head.Step.calls) <= manyCalls:
		u.enter(wire.AwaitingConfirm, wire.Proposed, nil)
	case u.work.showAt.IsZero():
		u.work.showAt = u.now.Add(showAgainAfter)
	}
}

func (c Responded) apply(u *update) error {
	keepState := func(message *Message) {
		if json.Valid(c.Reply.State) {
			message.State = c.Reply.State
			u.putMessage(*message)
		}
	}
	if u.isCurrent(c.Work) {
		u.addPart(u.work.tags.end())
		u.work = work{}
		keepState(&u.head.Step.message)
		u.endResponse(c.Reply, c.Err)
	} else if i := slices.IndexFunc(u.stoppedResponses, func(r stoppedResponse) bool { return r.work == c.Work }); i >= 0 {
		keepState(new(u.stoppedResponses[i].message))
		u.stoppedResponses = without(u.stoppedResponses, i)
	}
	return nil
}

func (u *update) endResponse(reply source.Reply, err error) {
	s := u.head.Step
	// In a live response that failed, a call that looks whole may have lost its backend's request
	// for approval, and would be taken for a call to the gate's own tool of that name.
	live := u.rules.host != ""
	if err != nil && (live || !slices.ContainsFunc(s.calls, (*Call).isCut)) {
		u.fail(failure(err))
		return
	}
	u.closeReply(nil)
	for _, k := range s.calls {
		if !k.Ended { // a source should have ended it
			k.Ended, k.Cut = true, true
			u.adopt(k, u.tool(k).describe(""))
			k.refuse(words.New("gate.cut"))
			u.putCall(k)
		}
	}
	u.abandonRemote()
	u.dropLapsed()
	s.Complete, s.Last = true, reply.Last
	if !slices.ContainsFunc(s.calls, (*Call).open) {
		u.finishReply(reply.Shortfall)
		return
	}
	if !reply.Shortfall.IsZero() {
		u.announce(reply.Shortfall)
	}
	if u.sendBackFaults() && !slices.ContainsFunc(s.calls, (*Call).open) {
		u.closeStep(stopped)
		u.goOn()
		return
	}
	if u.head.Phase == wire.AwaitingConfirm && !slices.ContainsFunc(s.calls, (*Call).asks) {
		// What a dialog has shown runs only on its Allow, since a Deny may be on its way.
		for _, k := range s.calls {
			if k.open() {
				k.Call.NoAnswer, k.Permission = false, ""
				u.putCall(k)
			}
		}
	}
	if slices.ContainsFunc(s.calls, (*Call).asks) {
		u.wait(wire.Proposed)
	} else {
		u.execute(wire.Ungated)
	}
}

// finishReply ends the turn on a response with no call, and says so if it is not a whole answer.
func (u *update) finishReply(shortfall words.Phrase) {
	s, t := u.head.Step, u.head.Turn
	recordingIsOver := s.Last && t.Steps > 1
	if shortfall.IsZero() && !s.answered && !t.Ran && !recordingIsOver {
		shortfall = words.New("reply.empty")
	}
	if shortfall.IsZero() {
		u.finish(nil)
		return
	}
	u.notice(shortfall)
	u.finish(&shortfall)
}

func failure(err error) words.Phrase {
	if problem, ok := errors.AsType[words.Phrase](err); ok {
		return problem
	}
	return words.New("gate.agent_failed", "why", Brief(err.Error()))
}
