package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/e2e/backends"
	. "github.com/yourcall/yourcall/e2e/drive"
	"github.com/yourcall/yourcall/e2e/puppet"
)

const (
	elsewhere = "Answered in another tab."
	// endless has a turn for each state in which a no can be given. None ends by itself.
	endless = `
steps: [{say: Hello.}]
turns:
- {when: stream, steps: [{say: [Once upon a time, pause: 1h]}]}
- {when: write, steps: [{calls: [` + write + `]}]}
- {when: read, steps: [{calls: [{tool: read_file, arguments: {path: README.md}}]}]}
- when: refund
  steps:
  - calls:
    - {tool: run_command, arguments: {cmd: "while echo .; do sleep 1; done"}}
    - {tool: refund, arguments: {order: A-1, amount: 5, currency: USD}}`
)

// linked is a tab that reaches its server through a link that the test can break.
type linked struct {
	*Chat
	t      *testing.T
	server *Server
	link   *Link
}

// openLinked opens the chat "shared" on a server that plays endless, unless it is given other flags.
func openLinked(t *testing.T, flags ...string) linked {
	t.Helper()
	if flags == nil {
		flags = []string{"--allow-shell", "--scenario", Script(t, endless)}
	}
	server := Serve(t, flags...)
	link := NewLink(t, server)
	return linked{Open(t, link.URL+"/?conversation=shared"), t, server, link}
}

// otherTab opens the same chat with a sound connection.
func (l linked) otherTab() *Chat { return Open(l.t, l.server.URL+"/?conversation=shared") }

// serverCancelled holds once the server has sent that state last. The widget's own state
// is no evidence, since it shows a no before the server has it.
func (l linked) serverCancelled(reason wire.Reason) Condition {
	return That(fmt.Sprintf("the server to be cancelled: %s", reason), func(Look) bool {
		for _, event := range slices.Backward(l.link.Events()) {
			if event.State != nil {
				return event.State.Phase == wire.Cancelled && event.State.Reason == reason
			}
		}
		return false
	})
}

func logged(server *Server, event string) Condition {
	return That("the log to have "+event, func(Look) bool {
		return slices.ContainsFunc(server.Log(), func(r Record) bool { return r.Event == event })
	})
}

// breaks are the two ways to lose the server. After either, no socket works until link.Accept.
var breaks = map[string]func(linked){
	"dead socket": func(l linked) {
		l.link.Refuse()
		l.link.Deaden()
	},
	"offline": func(l linked) {
		l.link.Refuse()
		l.link.Cut()
		l.Expect(Said("Offline. Reconnecting."))
	},
}

// mends are the two ways back.
var mends = map[string]func(linked){
	"reconnect": func(l linked) { l.link.Accept() },
	"reload": func(l linked) {
		l.Reload()
		l.link.Accept()
	},
}

// underEveryOutage runs a test for each way to lose the server and each way back.
func underEveryOutage(t *testing.T, test func(t *testing.T, lose, mend func(linked))) {
	t.Parallel()
	for broken, lose := range breaks {
		for mended, mend := range mends {
			t.Run(broken+", "+mended, func(t *testing.T) {
				t.Parallel()
				test(t, lose, func(l linked) { l.Frames(); mend(l) })
			})
		}
	}
}

func (l linked) stream() {
	l.Send("stream")
	l.Expect(State("streaming"), InTranscript("Once upon a time"))
}

// startRefund allows a command that never ends, and a refund that waits behind it.
func (l linked) startRefund() {
	l.Send("refund")
	l.Allow("Allow listed tools")
	l.Expect(State("executing"), FocusOn("Message"), logged(l.server, "started"))
}

func TestStopOutlastsAnOutage(t *testing.T) {
	underEveryOutage(t, func(t *testing.T, lose, mend func(linked)) {
		l := openLinked(t)
		l.stream()
		lose(l)
		l.Choose("Stop")
		mend(l)
		l.Expect(l.serverCancelled(wire.Stopped), State("cancelled"))
	})
}

func TestCancelRemainingOutlastsAnOutage(t *testing.T) {
	underEveryOutage(t, func(t *testing.T, lose, mend func(linked)) {
		l := openLinked(t)
		l.startRefund()
		lose(l)
		l.Choose("Cancel remaining")
		mend(l)
		l.Expect(l.serverCancelled(wire.RunCancelled), State("cancelled"), InTranscript("Tool skipped"), InTranscript("outcome unknown"))
		wroteNothing(t, l.server)
	})
}

// askedAtMostOnce checks that a question that was denied did not come back, even for a moment.
func (l linked) askedAtMostOnce() {
	l.t.Helper()
	allowed := 1
	if Eval[bool](l.Chat, `performance.getEntriesByType("navigation")[0].type === "reload"`) {
		allowed = 0
	}
	if opened := l.Expect(State("cancelled"), Closed).Opened; opened != allowed {
		l.t.Errorf("the dialog opened %d times in this page, want %d", opened, allowed)
	}
}

func TestDenyOutlastsAnOutage(t *testing.T) {
	underEveryOutage(t, func(t *testing.T, lose, mend func(linked)) {
		l := openLinked(t)
		l.Send("write")
		l.Expect(FocusOn("Deny"), Armed)
		lose(l)
		l.Press(Enter)
		l.Expect(Closed, Said("Tools denied."))
		mend(l)
		l.Expect(l.serverCancelled(wire.Denied), InTranscript("Tool skipped: you denied it"), logged(l.server, "denied"))
		l.askedAtMostOnce()
		neverSaid(t, l.Chat, elsewhere)
		wroteNothing(t, l.server)
	})
}

func TestDenyOfConsentOutlastsAnOutage(t *testing.T) {
	underEveryOutage(t, func(t *testing.T, lose, mend func(linked)) {
		model := backends.OpenAI(t)
		l := openLinked(t, "--provider", "openai", "--url", model.URL, "--model", "any")
		l.Send("private")
		l.Expect(State("awaiting_consent"), FocusOn("Deny"), Armed)
		lose(l)
		l.Press(Escape)
		l.Expect(Closed, Said("Message not sent."))
		mend(l)
		l.Expect(l.serverCancelled(wire.ConsentDenied), Draft("private"), logged(l.server, "consent_denied"))
		l.askedAtMostOnce()
		if n := len(model.Requests()); n > 0 {
			t.Errorf("the provider got %d requests", n)
		}
	})
}

func TestRevokeOutlastsAnOutage(t *testing.T) {
	underEveryOutage(t, func(t *testing.T, lose, mend func(linked)) {
		l := openLinked(t)
		l.Send("read")
		l.Expect(FocusOn("Deny"), Armed)
		l.TabTo("Don't ask again in this chat")
		l.Press(Space)
		l.Allow("Allow")
		l.Expect(State("idle"), FocusOn("Message"), logged(l.server, "granted"))
		l.ChooseAbove("Permissions")
		l.TabTo("Revoke: …")
		lose(l)
		l.Press(Enter)
		mend(l)
		l.Expect(Connected, logged(l.server, "revoked"))
		l.otherTab().Send("read")
		l.Expect(Titled("Read README.md?"))
	})
}

func TestNewChatStopsTheOldRunThroughAnOutage(t *testing.T) {
	underEveryOutage(t, func(t *testing.T, lose, mend func(linked)) {
		l := openLinked(t)
		l.startRefund()
		lose(l)
		l.ChooseAbove("New chat")
		l.Expect(State("idle"), InTranscript("Nothing runs until you say so."))
		// Without the chat's id in the address, a reload stays in the new chat.
		l.Run(`history.replaceState(null, "", "/")`)
		mend(l)
		l.otherTab().Expect(State("cancelled"), InTranscript("Tool skipped"))
		l.Expect(Connected, State("idle"), InTranscript("Nothing runs until you say so."))
		wroteNothing(t, l.server)
	})
}

func TestAKeptStopLeavesALaterTurnAlone(t *testing.T) {
	underEveryOutage(t, func(t *testing.T, lose, mend func(linked)) {
		l := openLinked(t)
		other := l.otherTab()
		l.stream()
		lose(l)
		l.Choose("Stop")
		other.Expect(State("streaming"))
		other.Choose("Stop")
		other.Expect(State("cancelled"), Said("Generation stopped."), FocusOn("Message"))
		other.Send("write")
		other.Expect(FocusOn("Deny"))
		mend(l)
		// A no goes before any other request, so the server has had the Stop by the time of this Allow.
		l.Expect(Titled("Write out.txt?"), FocusOn("Deny"))
		l.Allow("Allow")
		l.Expect(State("idle"))
		wrote(t, l.server, "out.txt", "hello\n")
	})
}

func TestASocketThatIgnoresANoIsSoonReplaced(t *testing.T) {
	t.Parallel()
	l := openLinked(t)
	l.stream()
	l.link.Deaden()
	l.Choose("Stop")
	l.Frames()
	// A page's timers fire in order, so this one comes after the widget's however slow the machine is.
	if !Eval[bool](l.Chat, `new Promise(done => {
		setInterval(() => probe.sockets.length > 1 && done(true), 50);
		setTimeout(() => done(probe.sockets.length > 1), 8000);
	})`) {
		t.Fatal("the widget kept a socket that had not acknowledged a Stop for 8 seconds")
	}
	l.Expect(l.serverCancelled(wire.Stopped), State("cancelled"))
}

func TestStopWorksBeforeTheWasmHasLoaded(t *testing.T) {
	t.Parallel()
	l := openLinked(t)
	l.startRefund()
	l.BeforeLoad(`{
		const compile = WebAssembly.compileStreaming, gate = Promise.withResolvers();
		WebAssembly.compileStreaming = source => gate.promise.then(() => compile(source));
		globalThis.letWasmLoad = gate.resolve;
	}`)
	l.Reload()
	l.Until(`host?.stop`)
	l.Run(`(host.stop(), letWasmLoad())`)
	l.Expect(l.serverCancelled(wire.RunCancelled), State("cancelled"), InTranscript("Tool skipped"))
	wroteNothing(t, l.server)
}

// neverSaid checks all that the status has said since the page loaded.
func neverSaid(t *testing.T, chat *Chat, sentence string) {
	t.Helper()
	chat.Frames()
	if said := chat.Widget(0).Look().Said; strings.Contains(strings.Join(said, "\n"), sentence) {
		t.Errorf("the status said %q: %q", sentence, said)
	}
}

func TestADenyThatAnotherTabBeatSaysSo(t *testing.T) {
	underEveryOutage(t, func(t *testing.T, lose, mend func(linked)) {
		l := openLinked(t)
		other := l.otherTab()
		l.Send("write")
		l.Expect(FocusOn("Deny"), Armed)
		lose(l)
		l.Press(Escape)
		l.Expect(Said("Tools denied."))
		other.Allow("Allow")
		other.Expect(State("idle"))
		mend(l)
		l.Expect(Said(elsewhere), State("idle"), InTranscript("Allowed once · write_file"))
		wrote(t, l.server, "out.txt", "hello\n")
	})
}

func TestOneTabIsNeverToldOfAnother(t *testing.T) {
	t.Parallel()
	const ran, skipped = "Allowed once · write_file", "Tool skipped: you denied it"
	allow := func(l linked) {
		l.Allow("Allow")
		l.Expect(logged(l.server, "ended"))
	}
	for name, c := range map[string]struct {
		answer func(linked)
		line   string
	}{
		"Allow":            {allow, ran},
		"Deny":             {func(l linked) { l.Press(Escape); l.Expect(logged(l.server, "denied")) }, skipped},
		"Allow, then Deny": {func(l linked) { allow(l); l.Press(Escape) }, ran},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := openLinked(t)
			l.Send("write")
			l.Expect(FocusOn("Deny"), Armed)
			l.link.Deafen()
			c.answer(l)
			l.link.Cut()
			l.Expect(InTranscript(c.line), Closed, FocusOn("Message"))
			// The status speaks in order, so by the next turn's sentence it has said all of this one's.
			l.Forget()
			l.Send("stream")
			l.Expect(Said("Responding."))
			neverSaid(t, l.Chat, elsewhere)
		})
	}
}

func TestTheLastVerdictGivenOfflineSaysWhatMustBeGivenAgain(t *testing.T) {
	t.Parallel()
	l := openLinked(t, "--scenario", Script(t, "steps: [{calls: ["+threeWrites+"]}]"))
	l.Send("go")
	l.Allow("Allow: Write out.txt")
	l.Expect(FocusOn("Deny: Write b.txt"))
	l.Press(Space)
	l.Expect(FocusOn("Deny: Write c.txt"))
	breaks["offline"](l)
	l.Press(Enter)
	l.Expect(Said("What you allowed has not gone through. Deny or allow it again."))
	verdictsAre(l.Chat, "- denied denied")
	l.link.Accept()
	l.Expect(Said("Back online."))
	wroteNothing(t, l.server)
	l.Allow("Allow: Write out.txt")
	l.Expect(State("idle"))
	wrote(t, l.server, "out.txt", "hello\n")
	for _, denied := range []string{"b.txt", "c.txt"} {
		if _, exists := l.server.File(denied); exists {
			t.Errorf("%s was written", denied)
		}
	}
}

// The Deny is given while a covered call's arguments still arrive, and gets there after they end.
func TestAPermissionDoesNotBeatALateDeny(t *testing.T) {
	t.Parallel()
	model := puppet.Start(t)
	l := openLinked(t, model.Flags...)
	const covered = `{"path": "README.md"}`
	l.Send("read")
	l.Allow("Allow")
	model.Reply().Call("read_file", covered).End()
	l.Expect(Titled("Read README.md?"), Armed)
	l.TabTo("Don't ask again in this chat")
	l.Press(Space)
	l.Allow("Allow")
	model.Reply().Say("Done.").End()
	l.Expect(State("idle"), FocusOn("Message"))

	l.Send("write, and read again")
	reply := model.Reply().Call("write_file", `{"path": "out.txt", "content": ""}`).Call("read_file", covered[:5])
	l.Expect(Titled("The agent is preparing tools"), FocusOn("Deny…"))
	l.link.Hold()
	l.Press(Escape)
	l.Expect(Said("Tools denied."))
	reply.More(covered[5:]).End()
	l.Expect(That("the server to have the whole proposal", func(Look) bool {
		return slices.ContainsFunc(l.link.Events(), func(e wire.Event) bool {
			return e.State != nil && e.State.Proposal != nil && e.State.Proposal.Complete && len(e.State.Proposal.Calls) == 2
		})
	}))
	l.link.Release()
	l.Expect(l.serverCancelled(wire.Denied), lines(l.Chat,
		"Read README.md Allowed for this chat · read_file done · TIME",
		"Write out.txt Tool skipped: you denied it · write_file",
		"Read README.md Tool skipped: you denied it · read_file"))
	neverSaid(t, l.Chat, elsewhere)
	wroteNothing(t, l.server)
}
