//go:build !js

package linktest

import (
	"errors"
	"reflect"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
)

// rule is something that must hold in every run.
type rule string

// One gesture is one answer.
const (
	repeatIgnored rule = "a repeat of a press answers nothing"
	allowWasGiven rule = "an Allow is sent only as the person gave it"
	noWorksAtOnce rule = "Escape and Deny all work at once"
)

// A no is final.
const (
	noAcknowledged       rule = "a no is acknowledged in the end"
	noBlocksCalls        rule = "nothing starts that a delivered no covers"
	noGoesFirst          rule = "a no goes before any other request"
	noKeepsToTurn        rule = "a no ends only the turn that it was given in"
	shownNeedsAllow      rule = "a call that a dialog showed runs only on its Allow"
	unaskedHasPermission rule = "a call that does not ask has a permission"
	deniedAsks           rule = "no permission covers a denied call in the same turn"
	sameSpendAsks        rule = "a spend identical to one that has run asks"
	totalHolds           rule = "spends keep within the total"
	runsOnce             rule = "a call runs at most once"
)

// What the person is told is true.
const (
	lineIsTrue        rule = "a call's line says what its tool did"
	logAgrees         rule = "the log agrees with the transcript"
	reloadAgrees      rule = "a reload shows the same lines"
	deniedIsTrue      rule = `"Tools denied." is corrected if a call ran`
	elsewhereIsTrue   rule = `"Answered in another tab." is true`
	serverHasNoErrors rule = "the server logs no error and skips no event"
)

func (w *world) checkAllowWasGiven(r *request) {
	t := r.tab
	if t.pressing.do != allow && t.pressing.do != deny {
		w.violate(allowWasGiven, "%s was sent with no press behind it", r.ID)
	}
	for _, v := range r.Verdicts {
		if v.Allow && (t.allowed[v.Call] != t.machine.Question.Item(v.Call).Digest || v.Remember != t.ticked[v.Call]) {
			w.violate(allowWasGiven, "%s allows %s with the scope %q, which the person did not", r.ID, v.Call, v.Remember)
		}
	}
}

// needsAck reports whether a no still needs its acknowledgement. A Stop of a turn that never began does not.
func (w *world) needsAck(n *no) bool {
	return n.acknowledged == 0 && !n.turnUnseen && (!n.beforeTurn || w.turnNamed(n.chat, n.subject) != nil)
}

func (w *world) checkNoesWentFirst(s *socket, sent wire.Request) {
	for _, n := range w.noes {
		carried := slices.ContainsFunc(s.written, func(r *request) bool { return slices.Contains(r.carries, n) })
		if n.tab == s.tab && !carried && (w.needsAck(n) || n.acknowledged == 0 && n.subject == sent.ID) {
			w.violate(noGoesFirst, "%s went on socket %d before %s", sent.ID, s.number, n)
		}
	}
}

// checkEndedTurnWasRefused checks that the turn which a no has just ended is one that the person
// said no to.
func (w *world) checkEndedTurnWasRefused(r *request, chat string) {
	ended := w.latestTurn(chat).id
	if find(w.noes, func(n *no) bool { return n.tab == r.tab && n.turn == ended }) == nil {
		w.violate(noKeepsToTurn, "%s ended the turn %s, to which %s had not said no", r.ID, ended, r.tab)
	}
}

func (w *world) checkAnotherTabAnswered(t *tab, question string) {
	questions := []string{question}
	for _, n := range w.noes {
		if n.tab == t && n.kind == wire.Answer && (n.toldDenied || n.acknowledged == 0 || n.acknowledged == w.now()) {
			questions = append(questions, n.subject)
		}
	}
	if !slices.ContainsFunc(questions, func(q string) bool { first := w.answerTo(q); return first != nil && first.tab != t }) {
		w.violate(elsewhereIsTrue, "%s said it, but no other tab answered %v", t, questions)
	}
}

func (w *world) checkNoes() {
	for _, n := range w.noes {
		if w.needsAck(n) {
			w.violate(noAcknowledged, "%s, given at %.3f, never was", n, n.given.Seconds())
		}
		if n.kind == wire.Stop && n.reached != 0 && w.turnAt(n.chat, n.reached).id != n.subject {
			w.count(stopInAnotherTurn)
		}
		for _, call := range n.calls {
			if n.toldDenied && w.runOf(call.id) != nil {
				w.violate(deniedIsTrue, "%s ran, and nothing corrected %s", call.id, n)
			}
		}
	}
}

// checkRun checks that a call which ran had an Allow or a permission, and that no refusal covered it.
func (w *world) checkRun(r *toolRun, chat string, chatOf map[string]string) {
	during, shown := w.turnAt(chat, r.started), w.shown[r.call]
	for _, n := range w.noes {
		covers := n.kind == wire.Stop && n.subject == during.id || n.kind == wire.Answer && shown != nil && n.subject == shown.proposal
		if covers && n.reached != 0 && n.reached <= r.started {
			w.violate(noBlocksCalls, "%s started after the server got %s", r.call, n)
		}
	}
	asked := false
	if shown != nil {
		answer := w.answerTo(shown.proposal)
		if answer == nil || answer.SaysNo() || answer.reached > r.started || shown.action != r.action || !slices.Contains(answer.calls, shown) {
			w.violate(shownNeedsAllow, "%s ran as %s; %s showed it as %s, and was not allowed", r.call, r.action, shown.proposal, shown.action)
			return
		}
		if n := slices.IndexFunc(answer.Verdicts, func(v wire.Verdict) bool { return v.Call == r.call }); n >= 0 {
			if asked = true; !answer.Verdicts[n].Allow {
				w.violate(shownNeedsAllow, "%s ran, though %s denied it", r.call, answer.ID)
			}
		}
	}
	if asked {
		w.count(ranAllowed)
	} else if r.tool != look {
		w.count(ranCovered)
		w.checkPermission(r, chat)
	}
	covered := len(w.grantsFor(r, chat)) > 0
	if by := w.denialOf(r, chat); by != "" && r.tool != look {
		if !asked {
			w.violate(deniedAsks, "%s ran unasked after %s denied %s", r.call, by, r.action)
		} else if covered {
			w.count(deniedAskedAgain)
		}
	}
	same := find(w.runs, func(o *toolRun) bool { return o.action == r.action && chatOf[o.call] == chat && o.tookEffect() })
	if r.tool == refund && same != nil && same != r && same.ended <= r.started {
		if !asked {
			w.violate(sameSpendAsks, "%s repeated %s, %s, unasked", r.call, same.call, r.action)
		} else if covered {
			w.count(sameSpendAsked)
		}
	}
}

// denialOf returns the ID of an answer that denied the same call earlier in the turn, if one did.
// A Retry goes on with the same turn.
func (w *world) denialOf(r *toolRun, chat string) string {
	message := w.turnAt(chat, r.started).message
	for _, answer := range w.answers {
		first := w.answerTo(answer.Proposal)
		if answer.reached > r.started || first != nil && first != answer {
			continue
		}
		calls, during := answer.calls, w.turnAt(answer.chat, answer.reached)
		if answer.SaysNo() && len(answer.carries) > 0 {
			calls, during = answer.carries[0].calls, w.turnNamed(answer.carries[0].chat, answer.carries[0].turn)
		} else if answer.rejected {
			continue
		}
		for _, call := range calls {
			denied := answer.SaysNo() || slices.ContainsFunc(answer.Verdicts, func(v wire.Verdict) bool { return v.Call == call.id && !v.Allow })
			// A twin in the same proposal has its own verdict, or was listed under "Will also run".
			twin := slices.Contains(calls, w.shown[r.call])
			if denied && !twin && call.action == r.action && during != nil && during.message == message {
				return answer.ID
			}
		}
	}
	return ""
}

// grantsFor returns the grants that fit a call and have not been revoked. A grant holds from the
// next proposal on.
func (w *world) grantsFor(r *toolRun, chat string) []*grant {
	return slices.DeleteFunc(slices.Clone(w.grants), func(g *grant) bool {
		return g.reached > r.started || slices.Contains(g.calls, w.shown[r.call]) ||
			g.call.action.tool != r.tool || g.call.action.Target != r.Target || g.scope != wire.Always && g.chat != chat ||
			find(w.noes, func(n *no) bool { return n.subject == g.permission && n.reached != 0 && n.reached <= r.started }) != nil
	})
}

func (w *world) checkPermission(r *toolRun, chat string) {
	grants := w.grantsFor(r, chat)
	if len(grants) == 0 {
		w.violate(unaskedHasPermission, "%s ran as %s with none, or after its Revoke", r.call, r.action)
	} else if r.tool == refund {
		w.count(spendCovered)
		latest := grants[len(grants)-1]
		if latest.left -= r.Amount; latest.left < 0 {
			w.violate(totalHolds, "%s spent %d more than %s granted", r.call, -latest.left, latest.ID)
		}
	}
}

// checkShownStatuses compares each status that any tab ever showed with what the tool did.
func (w *world) checkShownStatuses() {
	for _, c := range slices.Compact(w.statuses) {
		r, holds := w.runOf(c.call), true
		switch c.status {
		case wire.Done:
			holds = r.tookEffect() && r.ended <= c.at
		case wire.Broke:
			holds = r != nil && errors.Is(r.err, errBroken)
		case wire.Skipped, wire.NotRun:
			holds = r == nil
		case wire.Halted:
			holds = !r.tookEffect()
		}
		if !holds {
			w.violate(lineIsTrue, "%s read %q at %.3f", c.call, c.status, c.at.Seconds())
		}
	}
}

// checkLine compares a call's line with its log records at the end of a run.
func (w *world) checkLine(line wire.Step, records []record) {
	id, r := line.Call.ID, w.runOf(line.Call.ID)
	w.count(situation("a line reads " + line.Status))
	var started, ended int
	last := wire.Status("")
	for _, record := range records {
		switch record.Event {
		case "started":
			started++
		case "ended":
			ended, last = ended+1, record.Status
		case "denied":
			last = wire.Skipped
		case "skipped":
			last = record.Status
		}
	}
	if line.Status == wire.Waiting || line.Status == wire.Running || line.Status == wire.Unknown && started == 0 {
		w.violate(lineIsTrue, "%s is left as %q", id, line.Status)
	}
	if started > 1 || ended != started || r != nil && started == 0 || last != line.Status {
		w.violate(logAgrees, "%s reads %q, and the log has %v", id, line.Status, records)
	}
}

func (w *world) checkSameLines(t *tab, before, after []wire.Step) {
	for _, was := range before {
		n := slices.IndexFunc(after, func(now wire.Step) bool { return now.Call.ID == was.Call.ID })
		if n < 0 || !reflect.DeepEqual(was, after[n]) {
			w.violate(reloadAgrees, "%s showed %s as %q, and otherwise after a reload", t, was.Call.ID, was.Status)
		}
	}
}
