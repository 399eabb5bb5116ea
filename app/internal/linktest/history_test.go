//go:build !js

package linktest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// history is what happened, as the person, the wire and the tools know it. Nothing in it comes from
// the server's state. Its times are zero for what has not happened.
type history struct {
	chats    []string
	turns    map[string][]*turn // by chat
	requests map[string]*request
	answers  []*request // in the order in which they reached the server
	noes     []*no
	grants   []*grant
	shown    map[string]*shownCall
	runs     []*toolRun
	statuses []shownStatus
}

// turn begins with a message or a Retry, and has that request's ID.
type turn struct {
	id      string
	message string // the ID of the message that it answers
	began   time.Duration
}

// request is one that a machine has made.
type request struct {
	wire.Request
	tab      *tab
	chat     string
	calls    []*shownCall // of the dialog that it answers
	covers   map[string]words.Phrase
	carries  []*no
	reached  time.Duration
	rejected bool
	replied  bool // its tab has had an event that it caused
}

// expresses reports whether a request says what a no says.
func (r *request) expresses(n *no) bool {
	if r.tab != n.tab || r.Type != n.kind || !r.SaysNo() {
		return false
	}
	if r.Type == wire.Stop {
		return r.Turn == n.subject || r.Turn == "" && n.acknowledged == 0 && n.chat == cmp.Or(r.Conversation, r.chat)
	}
	return r.Proposal == n.subject || r.Permission == n.subject
}

// no is a Deny, Stop or Revoke that the person gave.
type no struct {
	kind    wire.RequestType // Answer, Stop or Revoke
	subject string           // the ID of a proposal, turn or permission
	tab     *tab
	chat    string
	turn    string
	calls   []*shownCall // for a Deny
	// beforeTurn marks a Stop of a turn that a request on its way may or may not begin.
	beforeTurn bool
	// beforeSnapshot marks a Stop from a page that has yet to hear from the server. It is meant
	// for the turn that is under way at that moment. It may do nothing if turnUnseen is also set,
	// which means that the person has never seen that turn.
	beforeSnapshot, turnUnseen bool

	given, reached, acknowledged time.Duration
	// toldDenied means that the person was told "Tools denied.", and nothing to correct it.
	toldDenied bool
}

func (n *no) String() string {
	kind := map[wire.RequestType]string{wire.Answer: "Deny", wire.Stop: "Stop", wire.Revoke: "Revoke"}[n.kind]
	return n.tab.name + "'s " + kind + " of " + n.subject
}

// grant is an Allow with its box ticked.
type grant struct {
	*request
	permission string
	call       *shownCall
	scope      wire.Scope
	left       int // of the total that the box showed
}

// shownCall is a call that a dialog has shown.
type shownCall struct {
	id, proposal string
	// action is zero until the call is named. Until its arguments are here, it comes from the script.
	action action
}

// toolRun is one call of a tool's function.
type toolRun struct {
	call string
	action
	started, ended time.Duration
	err            error
}

func (r *toolRun) tookEffect() bool { return r != nil && r.ended != 0 && r.err == nil }

// shownStatus is a status that a tab showed for a call.
type shownStatus struct {
	call   string
	status wire.Status
	at     time.Duration
}

// pageHistory is what the person has seen and done in a chat since the page loaded.
type pageHistory struct {
	gotState bool              // the server has said what the chat is doing
	sent     map[string]string // the IDs of messages, by their text
	retry    string            // a Retry that has had no reply
	allowed  map[string]string // the digests of the calls whose Allow was pressed
	ticked   map[string]wire.Scope
	// pressing is the control that the person means to press, while the machine takes that press.
	pressing control
}

func newPageHistory() pageHistory {
	return pageHistory{sent: map[string]string{}, allowed: map[string]string{}, ticked: map[string]wire.Scope{}}
}

func (a *history) latestTurn(chat string) *turn {
	if turns := a.turns[chat]; len(turns) > 0 {
		return turns[len(turns)-1]
	}
	return &turn{}
}

func (a *history) turnAt(chat string, at time.Duration) *turn {
	for _, t := range slices.Backward(a.turns[chat]) {
		if t.began <= at {
			return t
		}
	}
	return &turn{}
}

func (a *history) turnNamed(chat, id string) *turn {
	return find(a.turns[chat], func(t *turn) bool { return t.id == id })
}

func (a *history) runOf(call string) *toolRun {
	return find(a.runs, func(r *toolRun) bool { return r.call == call })
}

// answerTo returns the answer to a proposal that came first and was taken, or nil.
func (a *history) answerTo(proposal string) *request {
	return find(a.answers, func(r *request) bool { return r.Proposal == proposal && !r.rejected })
}

func find[T any](all []*T, matches func(*T) bool) *T {
	if n := slices.IndexFunc(all, matches); n >= 0 {
		return all[n]
	}
	return nil
}

// noteShownCalls records the calls that a tab's dialog shows.
func (w *world) noteShownCalls(t *tab) {
	if t.machine.State != machine.AwaitingConfirm {
		return
	}
	q, scripted := t.machine.Question, w.script.stepOf(t.lastReply())
	for n, item := range q.Items {
		if w.shown[item.ID] == nil {
			w.shown[item.ID] = &shownCall{id: item.ID, proposal: q.ID}
		}
		call := w.shown[item.ID]
		if raw := slices.IndexFunc(item.Payload, func(p wire.Piece) bool { return p.Kind == wire.Raw }); raw >= 0 {
			call.action = action{tool: item.Tool}
			w.must(json.Unmarshal([]byte(item.Payload[raw].Text), &call.action.arguments))
		} else if item.Tool != "" && n < len(scripted) {
			call.action = scripted[n]
		}
	}
}

func (w *world) callsOf(q machine.Question) (calls []*shownCall) {
	for _, item := range q.Items {
		if call := w.shown[item.ID]; call != nil && item.Tool != "" {
			calls = append(calls, call)
		}
	}
	return calls
}

// noteNo records a no, unless the tab has given it already.
func (w *world) noteNo(n no) {
	if find(w.noes, func(old *no) bool { return old.tab == n.tab && old.kind == n.kind && old.subject == n.subject }) != nil {
		return
	}
	n.chat, n.given = n.tab.chat, w.now()
	w.noes = append(w.noes, &n)
	// A request that the tab has made already may say the same, as does the Stop behind a late Deny.
	for _, r := range w.requests {
		if r.expresses(&n) && (r.Turn != "" || !r.replied) {
			r.carries = append(r.carries, &n)
			if r.reached != 0 {
				n.reached = w.now()
			}
			if r.replied {
				n.acknowledged = w.now()
			}
		}
	}
	if s := n.tab.socket; s == nil || !s.synced {
		w.count(noWhileOffline)
	} else if s.up.dead {
		w.count(noOnDeadLink)
	}
}

// noteRequest records a request that a machine wants sent.
func (w *world) noteRequest(t *tab, sent wire.Request) {
	if w.requests[sent.ID] != nil {
		return
	}
	r := &request{Request: sent, tab: t, chat: t.chat}
	w.requests[r.ID] = r
	switch {
	case r.Type == wire.Send:
		t.sent[r.Text] = r.ID
	case r.Type == wire.Retry:
		t.retry = r.ID
	case r.SaysNo():
		for _, n := range w.noes {
			if r.expresses(n) {
				r.carries = append(r.carries, n)
			}
		}
	case r.Type == wire.Answer:
		r.calls, r.covers = w.callsOf(t.machine.Question), map[string]words.Phrase{}
		for _, item := range t.machine.Question.Items {
			if item.Covers != nil {
				r.covers[item.ID] = *item.Covers
			}
		}
		w.checkAllowWasGiven(r)
	}
}

// noteWritten records a request that has left a tab.
func (w *world) noteWritten(s *socket, sent wire.Request) {
	w.logf("%s writes on socket %d: %s", s.tab, s.number, requestText(sent))
	s.written = append(s.written, w.requests[sent.ID])
	if !sent.SaysNo() {
		w.checkNoesWentFirst(s, sent)
	}
}

// noteArrival records a request that has come to the server.
func (w *world) noteArrival(s *socket, sent wire.Request) {
	r := w.requests[sent.ID]
	if r == nil { // a Hello
		return
	}
	w.logf("  the server gets %s %s on socket %d", r.ID, r.Type, s.number)
	if s.socket != s {
		w.count(lateFrame)
	}
	if r.reached != 0 {
		return
	}
	r.reached = w.now()
	for _, n := range r.carries {
		if n.reached == 0 {
			n.reached = w.now()
			if s.conversation != n.chat {
				w.count(noForAnotherChat)
			}
		}
	}
	if r.Type == wire.Answer {
		w.answers = append(w.answers, r)
	}
}

// noteServerEvent records an event as it leaves the server, whether or not it will arrive.
func (w *world) noteServerEvent(s *socket, event wire.Event) {
	r := w.requests[event.By]
	switch {
	case r == nil:
	case event.Type == wire.Rejected:
		r.rejected = r.rejected || r.reached == w.now() // a repeat's rejection takes nothing back
	case event.Type == wire.PermissionsChanged:
		w.noteGrants(r, event.Permissions)
	case event.Type != wire.StateChanged:
	case event.State.Reason == wire.Sent && w.turnNamed(r.chat, r.ID) == nil:
		begun := &turn{id: r.ID, message: r.ID, began: w.now()}
		if r.Type == wire.Retry {
			begun.message = w.latestTurn(r.chat).message
		}
		w.turns[r.chat] = append(w.turns[r.chat], begun)
	case event.State.Phase == wire.Cancelled && r.SaysNo():
		w.checkEndedTurnWasRefused(r, s.conversation)
	}
}

// noteGrants learns the ID of each permission that an answer asked for.
func (w *world) noteGrants(r *request, listed []wire.Permission) {
	for _, verdict := range r.Verdicts {
		call, covers := w.shown[verdict.Call], r.covers[verdict.Call]
		n := slices.IndexFunc(listed, func(p wire.Permission) bool {
			return p.Scope == verdict.Remember && p.Covers.Args["name"] == call.action.tool && p.Covers.Args["target"] == call.action.Target
		})
		if n >= 0 && verdict.Allow && find(w.grants, func(g *grant) bool { return g.request == r && g.call == call }) == nil {
			total, _ := strconv.Atoi(covers.Args["amount"])
			w.grants = append(w.grants, &grant{r, listed[n].ID, call, verdict.Remember, total})
		}
	}
}

// noteReceived records an event that has come to a tab, before its machine takes it.
func (w *world) noteReceived(s *socket, event wire.Event, during *turn) {
	t := s.tab
	if event.Type != wire.TextAdded {
		w.logf("%s hears on socket %d: %s", t, s.number, eventText(event))
	}
	if r := w.requests[event.By]; r != nil && r.tab == t {
		r.replied = true
	}
	if event.State != nil {
		t.gotState = true
		if t.visibleTurn = during.id; machine.State(event.State.Phase).Resting() {
			t.visibleTurn = ""
		}
	}
	if event.State != nil || event.By == t.retry {
		t.retry = ""
	}
	for _, entry := range event.Entries {
		if entry.Step != nil {
			w.statuses = append(w.statuses, shownStatus{entry.Step.Call.ID, entry.Step.Status, w.now()})
		}
	}
	for _, n := range w.noes {
		if n.tab == t && n.acknowledged == 0 && (w.acknowledges(event, n) || n.beforeSnapshot && n.chat == t.chat && n.subject != t.visibleTurn && t.gotState) {
			n.acknowledged = w.now()
		}
	}
}

// acknowledges reports whether an event replies to a no or, for a Deny, says whose answer counted.
func (w *world) acknowledges(event wire.Event, n *no) bool {
	r := w.requests[event.By]
	return r != nil && (slices.Contains(r.carries, n) || r.Proposal == n.subject && event.Type == wire.StateChanged) ||
		slices.ContainsFunc(event.Answered, func(a wire.Answered) bool { return a.Question == n.subject })
}

// noteStatus records a sentence in a tab's status. The question is the one that was open just before.
func (w *world) noteStatus(t *tab, phrase words.Phrase, question string) {
	if phrase.IsZero() {
		return
	}
	w.logf("%s says %q", t, phrase.Text)
	if phrase.Key == "status.elsewhere" {
		w.count(answeredElsewhere)
		w.checkAnotherTabAnswered(t, question)
	}
	for _, n := range w.noes {
		switch {
		case n.tab != t || n.kind != wire.Answer:
		case phrase.Key == "status.denied" && n.given == w.now():
			n.toldDenied = true
		case n.toldDenied && slices.Contains(corrections, phrase.Key):
			if first := w.answerTo(n.subject); first != nil && !first.SaysNo() {
				n.toldDenied = false
				w.count(denialCorrected)
			}
		}
	}
}

// corrections are the sentences that take back "Tools denied."
var corrections = []string{"status.elsewhere", "status.too_late", "status.answer_arrived", "status.deny_late.left"}

func (w *world) toolStarted(call string, d action) {
	w.logf("    %s starts: %s", call, d)
	if w.runOf(call) != nil {
		w.violate(runsOnce, "%s ran twice", call)
	}
	w.runs = append(w.runs, &toolRun{call: call, action: d, started: w.now()})
}

func (w *world) toolEnded(call string, err error) {
	w.logf("    %s ends with the error %v", call, err)
	r := w.runOf(call)
	r.ended, r.err = w.now(), err
}
