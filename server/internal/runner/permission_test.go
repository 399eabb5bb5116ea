package runner

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
)

// asks reports which of the calls would need an answer in a chat, and denies them if any does.
func (t *tab) asks(specs ...string) []bool {
	t.w.agent(calls(specs...))
	asks := make([]bool, len(specs))
	if p := t.send("go").State.Proposal; p != nil {
		for i, call := range p.Calls {
			asks[i] = !call.NoAnswer
		}
		t.deny("")
	}
	return asks
}

func (t *tab) revoke() *tab {
	return t.do(wire.Request{Type: wire.Revoke, ID: "revoke", Permission: t.Permissions[0].ID})
}

func TestAPermissionCoversOneToolAndOneTarget(t *testing.T) {
	play(t, func(w *world) {
		ls := `shell {"to":"here","cmd":"ls"}`
		chat := w.proposing(writeA, ls).allow(wire.ThisChat).expectLines("allowed_chat done", "allowed_chat done")
		w.equal("listed", len(chat.Permissions), 2)
		w.equal("asks", chat.asks(`write {"to":"a","text":"new"}`, writeB, `delete {"to":"a"}`, ls, `shell {"to":"here","cmd":"rm"}`),
			[]bool{false, true, true, false, true})
		w.equal("in another chat", w.openAs("ann", "other").asks(writeA), []bool{true})
		w.kill()
		chat = w.open()
		w.equal("after a restart", chat.asks(writeA), []bool{false})
		w.equal("its line", chat.Steps()[7].Authority, wire.ByPermission)
		w.expectRuns(writeA, ls, writeA)
	})
}

func TestAlwaysIsOnlyForReadsAndChanges(t *testing.T) {
	for name, may := range map[string]bool{"read": true, "write": true, "send": false, "delete": false, "pay": false, "shell": false} {
		inWorld(t, name, func(w *world) {
			spec := name + ` {"to":"a","amount":1}`
			chat := w.proposing(spec)
			w.equal("offered", chat.call(0).MayAlways, may)
			if chat.allow(wire.Always); !may {
				chat.expect("rejected gate.not_remembered")
				w.expectRuns()
			}
			w.equal("in another chat", w.openAs("ann", "other").asks(spec), []bool{!may})
			w.equal("for another user", w.openAs("bob", "his").asks(spec), []bool{true})
		})
	}
}

func TestASpendHasATotal(t *testing.T) {
	pay := func(amount string) string { return `pay {"to":"a","amount":` + amount + `}` }
	inWorld(t, "it runs down exactly", func(w *world) {
		chat := w.proposing(pay("0.3")).allow(wire.ThisChat)
		w.equal("asks", chat.asks(pay("0.31"), pay("0.2"), pay("0.2"), pay("0.1"), pay("-1")), []bool{true, false, true, false, true})
		w.equal("asks", chat.asks(pay("0.1")), []bool{false})
		w.contains("the list", chat.Permissions[0].Covers.Text, "up to 0.2 more")
		w.equal("asks", chat.asks(pay("0.2")), []bool{false})
		w.equal("when it is spent", []any{len(chat.Permissions), chat.asks(pay("0.01"))}, []any{0, []bool{true}})
	})
	inWorld(t, "a new total replaces the old", func(w *world) {
		chat := w.proposing(pay("5")).allow(wire.ThisChat)
		w.agent(calls(pay("4"), pay("2")))
		chat.send("more").allow(wire.ThisChat)
		w.expectRuns(pay("5"), pay("4"), pay("2"))
		w.equal("asks", chat.asks(pay("1.5"), pay("0.5"), pay("0.01")), []bool{false, false, true})
	})
}

func TestRevoke(t *testing.T) {
	inWorld(t, "reaches every open chat, and a waiting call asks again", func(w *world) {
		chat := w.proposing(writeA).allow(wire.Always)
		w.agent(calls(writeA, sendA))
		other, stranger := w.openAs("ann", "other").send("go"), w.openAs("bob", "his")
		earlier := other.Allow(wire.Once)
		stranger.do(wire.Request{Type: wire.Revoke, Permission: chat.Permissions[0].ID}).expect("rejected gate.not_found")

		w.equal("answer", []any{chat.revoke().events[0].By, len(chat.Permissions)}, []any{"revoke", 0})
		other.after(0).expect("awaiting_confirm/proposed")
		w.equal("the other chat", []any{len(other.Permissions), other.call(0).NoAnswer}, []any{0, false})
		w.equal("a stranger's events", len(stranger.after(0).events), 0)
		other.do(earlier).expect("rejected gate.changed")
		w.expectRuns(writeA)
	})
	inWorld(t, "stops a call that has yet to start", func(w *world) {
		chat := w.proposing(writeA).allow(wire.ThisChat)
		plods := `search {"to":"a","do":"plod"}`
		w.agent(calls(plods, writeA))
		chat.send("again").revoke().after(time.Second).expect("failed/error").expectLines("allowed_chat done", "ungated done", "none skipped")
		w.expectRuns(writeA, plods)
	})
	inWorld(t, "counts while the proposal is still arriving", func(w *world) {
		chat := w.proposing(writeA).allow(wire.ThisChat)
		w.agent(response{calls(writeA), time.Minute})
		chat.send("again").revoke().after(time.Minute).expectPhase(wire.AwaitingConfirm)
		w.expectRuns(writeA)
	})
}

func TestAChangedToolLosesItsPermissionsAndWaitingCalls(t *testing.T) {
	for name, change := range map[string]func(w *world){
		"schema":    func(w *world) { w.tool("write").Schema = json.RawMessage(`{"type":"object"}`) },
		"effect":    func(w *world) { w.tool("write").Effect = wire.Deletes },
		"workspace": func(w *world) { w.config.Settings = map[string]string{"write": "elsewhere"} },
	} {
		inWorld(t, name, func(w *world) {
			chat := w.proposing(writeA).allow(wire.Always)
			w.agent(calls(writeB))
			answer := chat.send("more").Allow(wire.Once)
			w.kill()
			change(w)
			chat = w.open()
			w.equal("permissions", []any{len(chat.Permissions), slices.Contains(w.log(), "lapsed")}, []any{0, true})
			chat.do(answer).expect("rejected gate.changed").allow(wire.Once).expect("rejected gate.not_allowable")
			w.equal("asks", chat.asks(writeA), []bool{true})
			w.expectRuns(writeA)
		})
	}
}

func TestPermissionsCanBeTurnedOff(t *testing.T) {
	play(t, func(w *world) {
		w.proposing(writeA).allow(wire.Always)
		w.kill()
		w.config.NoPermissions = true
		chat := w.proposing(writeA)
		w.equal("offered", chat.call(0).Covers != nil, false)
		chat.allow(wire.ThisChat).expect("rejected gate.not_remembered")
	})
}

func (t *tab) consent(allow bool) *tab {
	consent := t.State.Consent
	return t.do(wire.Request{Type: wire.AnswerHost, Proposal: consent.ID, Digest: consent.Digest, Allow: allow})
}

func TestNothingGoesToAHostWithoutConsent(t *testing.T) {
	asking := func(name string, test func(w *world, chat *tab)) {
		inWorld(t, name, func(w *world) {
			w.host = "models.example"
			chat := w.open().send("secret").expect("awaiting_consent/proposed")
			w.equal("before consent", []int{len(w.requests), len(chat.Entries)}, []int{0, 0})
			test(w, chat)
		})
	}
	asking("denied", func(w *world, chat *tab) {
		id := chat.State.Consent.ID
		chat.do(wire.Request{Type: wire.AnswerHost, Proposal: id, Allow: true}).expect("rejected gate.changed")
		chat.consent(false).expect("cancelled/consent_denied")
		chat.do(wire.Request{Type: wire.AnswerHost, Proposal: id, Allow: true}).expect("rejected gate.stale")
		w.equal("requests", len(w.requests), 0)
	})
	asking("retired", func(w *world, chat *tab) {
		chat.send("other").expect("cancelled/retired", "awaiting_consent/proposed").consent(true)
		w.equal("history", []any{len(w.requests[0].History), w.requests[0].History[0].Text}, []any{1, "other"})
	})
	asking("allowed after a restart, for that user and host", func(w *world, _ *tab) {
		w.kill()
		chat := w.open().consent(true).expect("streaming/sent", "idle/replied")
		w.equal("listed", []any{chat.Permissions[0].Covers.Text, chat.Permissions[0].Scope}, []any{"Sending messages to models.example", wire.Always})
		w.openAs("ann", "other").send("hi").expectPhase(wire.Idle)
		w.openAs("bob", "his").send("hi").expectPhase(wire.AwaitingConsent)
		w.kill()
		w.host = "other.example"
		w.open().send("hi").expectPhase(wire.AwaitingConsent)
	})
	asking("for a host that has been replaced", func(w *world, _ *tab) {
		w.kill()
		w.host = "other.example"
		w.equal("asked again", w.open().consent(true).State.Consent.Host, "other.example")
		w.equal("requests", len(w.requests), 0)
	})
	asking("revoked in the middle of a turn", func(w *world, chat *tab) {
		w.agent(calls(readA))
		chat.consent(true).revoke().allow(wire.Once).expect("executing/allowed", "failed/error")
		chat.do(wire.Request{Type: wire.Retry}).expect("awaiting_consent/proposed")
		w.equal("requests", len(w.requests), 1)
		chat.consent(true).expect("streaming/sent", "idle/finished")
	})
}
