//go:build !js

package linktest

import (
	"fmt"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// person is the simulated user. The chances are in percent, and differ from run to run.
type person struct {
	tickChance, denyChance, repeatChance, linkFailureChance int

	messages int
	gone     bool
}

// control is a button or box, by the view's name for it, and its call or permission if it has one.
type control struct{ do, id string }

// The controls.
const (
	allow   = "allow"
	deny    = "deny"
	tick    = "remember"
	send    = "send"
	stop    = "stop"
	retry   = "retry"
	review  = "review"
	revoke  = "revoke"
	newChat = "new"
)

// shortestPause is longer than a repeat of a press can take.
const shortestPause = 950 * ms

// keepActing schedules the person's actions and the failures, until the person has gone.
func (w *world) keepActing() {
	if w.person.gone {
		return
	}
	t := pick(w, w.tabs...)
	// Prefer a tab with an open dialog, so that two tabs often answer the same question.
	if asking := find(w.tabs, func(t *tab) bool { return t.machine.State.Modal() }); asking != nil && w.chance(50) {
		t = asking
	}
	if t.chat != w.tabs[0].chat && w.chance(50) {
		w.logf("%s opens %s", t, w.tabs[0].chat)
		t.switchTo(w.tabs[0].chat)
	}
	if w.chance(w.person.linkFailureChance) {
		t.failLink()
	}
	if w.chance(2) {
		w.after(w.between(0, time.Second), w.restart)
	}
	noes := len(w.noes)
	w.after(w.between(ms, 100*ms), func() {
		t.act()
		if w.chance(4) || len(w.noes) > noes && w.chance(20) {
			w.after(w.between(ms, 700*ms), t.reload)
		}
		w.after(w.between(shortestPause, pick(w, 1200*ms, 1200*ms, 2500*ms, 6*time.Second)), w.keepActing)
	})
}

func (t *tab) reload() {
	w := t.w
	w.logf("%s reloads", t)
	if t.hasUndeliveredNo() {
		w.count(reloadWithNo)
	}
	t.load()
}

// hasUndeliveredNo reports whether a no from this tab has yet to reach the server.
func (t *tab) hasUndeliveredNo() bool {
	return find(t.w.noes, func(n *no) bool { return n.tab == t && n.reached == 0 && t.w.needsAck(n) }) != nil
}

// act does something that the page offers.
func (t *tab) act() {
	w, state := t.w, t.machine.State
	t.typing = w.chance(10)
	switch {
	case w.chance(2):
		w.logf("%s: the host calls stop()", t)
		t.noteStop()
		t.post(machine.Stopped{})
	case state.Modal():
		t.answer()
	case w.chance(2), t.hasUndeliveredNo() && w.chance(12):
		t.press(control{do: newChat})
	case len(t.permissions) > 0 && w.chance(8):
		t.press(control{revoke, pick(w, t.permissions...).ID})
	case state == machine.AwaitingReview:
		t.press(control{do: review})
	case state.Busy():
		if w.chance(17) {
			t.press(control{do: stop})
		}
	case state == machine.Failed && w.chance(60):
		t.press(control{do: retry})
	default:
		t.press(control{do: send})
	}
}

func (t *tab) answer() {
	w, q := t.w, t.machine.Question
	waiting := unanswered(q)
	switch {
	case !q.Complete && w.chance(60):
	case !q.Complete || len(waiting) == 0 || w.chance(w.person.denyChance):
		if w.chance(50) {
			t.escape()
		} else {
			t.press(control{do: deny})
		}
	case len(q.Asking()) > 1 && w.chance(w.person.denyChance):
		t.press(control{deny, waiting[0].ID})
	default:
		target := control{allow, waiting[0].ID}
		if len(q.Asking()) > 1 && w.chance(40) {
			target.id = ""
		} else {
			waiting = waiting[:1]
		}
		for _, item := range waiting {
			t.post(machine.Read{Call: item.ID, Digest: item.Digest, Focused: true})
			if item.Covers != nil && w.chance(w.person.tickChance) {
				scope := wire.ThisChat
				if item.MayAlways && w.chance(30) {
					scope = wire.Always
				}
				w.logf("%s: the person ticks %q for %s", t, scope, item.ID)
				t.ticked[item.ID] = scope
				t.post(machine.Remembered{Call: item.ID, Scope: scope})
			}
		}
		t.press(target)
		if w.chance(8) { // the person changes their mind
			t.later(w.between(ms, 400*ms), t.escape)
		}
	}
}

func unanswered(q machine.Question) []machine.Item {
	return slices.DeleteFunc(q.Asking(), func(i machine.Item) bool { return i.Verdict != machine.Unanswered })
}

func (t *tab) reason() string { return pick(t.w, "", "Not so.") }

func (t *tab) escape() {
	if t.machine.State.Modal() {
		t.w.logf("%s: the person presses Escape", t)
		t.denyAll(machine.Escaped{Reason: t.reason()})
	}
}

func (t *tab) denyAll(event machine.Event) {
	w, q := t.w, t.machine.Question
	w.noteNo(no{kind: wire.Answer, subject: q.ID, tab: t, turn: t.visibleTurn, calls: w.callsOf(q)})
	if !q.Complete {
		w.count(deniedIncomplete)
	} else if len(unanswered(q)) == 0 {
		w.count(deniedAfterAllow)
	}
	if t.post(event); t.machine.State.Modal() {
		w.violate(noWorksAtOnce, "%s still shows %s", t, q.ID)
	}
}

// noteStop records a no to the turn under way, and to any that this page has asked for.
func (t *tab) noteStop() {
	if current := t.w.latestTurn(t.chat).id; !t.gotState && current != "" {
		t.w.noteNo(no{kind: wire.Stop, subject: current, tab: t, turn: current, beforeSnapshot: true, turnUnseen: current != t.visibleTurn})
	} else if t.visibleTurn != "" {
		t.w.noteNo(no{kind: wire.Stop, subject: t.visibleTurn, tab: t, turn: t.visibleTurn})
	}
	asked := []string{t.retry}
	for _, text := range t.machine.Unsent() {
		asked = append(asked, t.sent[text])
	}
	for _, id := range asked {
		if id != "" {
			t.w.noteNo(no{kind: wire.Stop, subject: id, tab: t, turn: id, beforeTurn: true})
		}
	}
}

// press presses a control on purpose, and sometimes again by accident.
func (t *tab) press(c control) {
	w, byKey := t.w, t.w.chance(50)
	w.logf("%s: the person presses %s %s", t, c.do, c.id)
	before := t.controls()
	t.pressing = c
	if t.pressCounts(c, byKey, false) {
		t.activate(c, byKey)
	} else {
		w.violate(noWorksAtOnce, "%s ignored a press that was no repeat", t)
	}
	t.pressing = control{}
	if w.chance(w.person.repeatChance) {
		t.later(w.between(50*ms, 400*ms), func() { t.repeat(c, byKey, before) })
	}
}

// repeat presses again without moving, on another control that the first press may have put there.
func (t *tab) repeat(first control, byKey bool, before []control) {
	w, q := t.w, t.machine.Question
	targets := slices.DeleteFunc(t.controls(), func(c control) bool {
		// Only the lists shift. The Deny that a dialog opens on always works.
		shifts := c.do == first.do || first.do == allow && c.do == deny || first.do == deny && c.do == allow
		return c == first || c == control{do: deny} || slices.Contains(before, c) && !shifts
	})
	if len(targets) == 0 {
		return
	}
	c, requests := pick(w, targets...), len(w.requests)
	w.logf("%s: the press repeats, on %s %s", t, c.do, c.id)
	w.count(situation("a repeat lands on " + c.do))
	if !t.pressCounts(c, byKey, true) {
		return
	}
	t.activate(c, byKey)
	if len(w.requests) != requests || len(unanswered(q)) != len(unanswered(t.machine.Question)) {
		w.violate(repeatIgnored, "a repeat of %s %s worked on %s %s", first.do, first.id, c.do, c.id)
	}
}

// controls lists the buttons on screen that can answer or stop something.
func (t *tab) controls() (all []control) {
	m := t.machine
	if m.State.Modal() {
		all = append(all, control{do: deny})
		if waiting := unanswered(m.Question); m.Question.Complete && len(waiting) > 0 {
			all = append(all, control{allow, waiting[0].ID})
			if len(m.Question.Asking()) > 1 {
				all = append(all, control{deny, waiting[0].ID}, control{do: allow})
			}
		}
		return all
	}
	if m.State.Busy() {
		all = append(all, control{do: stop})
	} else if m.State == machine.Failed {
		all = append(all, control{do: retry})
	}
	for _, p := range t.permissions {
		all = append(all, control{revoke, p.ID})
	}
	return all
}

// activate notes what a control means to the person, and posts its event.
func (t *tab) activate(c control, byKey bool) {
	w, q := t.w, t.machine.Question
	switch c.do {
	case allow:
		for _, item := range unanswered(q) {
			if t.pressing == c && (c.id == "" || c.id == item.ID) {
				t.allowed[item.ID] = item.Digest
			}
		}
		t.post(machine.Allowed{Call: c.id, Reason: t.reason(), ByKey: byKey, At: t.clock()})
	case deny:
		event := machine.Denied{Call: c.id, Reason: t.reason()}
		delete(t.allowed, c.id)
		if c.id == "" || !slices.ContainsFunc(q.Asking(), func(i machine.Item) bool { return i.ID != c.id && i.Verdict != machine.No }) {
			t.denyAll(event)
		} else {
			w.count(deniedSingly)
			t.post(event)
		}
	case send:
		w.person.messages++
		t.post(machine.Submitted{Text: fmt.Sprintf("Message %d, script %d", w.person.messages, w.random.IntN(scriptedTurns))})
	case stop:
		t.noteStop()
		t.post(machine.Stopped{})
	case retry:
		t.post(machine.Retried{})
	case review:
		t.post(machine.ReviewAsked{})
	case revoke:
		w.count(revoked)
		w.noteNo(no{kind: wire.Revoke, subject: c.id, tab: t})
		t.post(machine.SideRequest{Request: wire.Request{Type: wire.Revoke, Permission: c.id}, Done: "status.revoked"})
	case newChat:
		t.noteStop()
		t.abandon()
		w.chats = append(w.chats, fmt.Sprint("chat", len(w.chats)+1))
		t.switchTo(w.chats[len(w.chats)-1])
	}
}
