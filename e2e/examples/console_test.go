package examples_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

const agentKey = "AGENT_KEY=a-test-secret"

// signedInApp starts server.js in a folder, and yourcall on its yourcall.yaml. It returns the app's address.
func signedInApp(t *testing.T, dir string) string {
	t.Helper()
	check(t, os.Symlink(filepath.Dir(NodeModule(t, "ai")), filepath.Join(dir, "node_modules")))
	rewrite := func(name string, pairs ...string) {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			check(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.NewReplacer(pairs...).Replace(string(text))), 0o600))
		}
	}
	server, leadTo := relay(t)
	rewrite("index.html", "http://127.0.0.1:8080", server)
	rewrite("server.js", "http://127.0.0.1:8080", server,
		`listen(3000, "127.0.0.1", () => console.log("http://127.0.0.1:3000"))`,
		`listen(0, "127.0.0.1", function () { console.log("http://127.0.0.1:" + this.address().port) })`)
	app := start(t, with(command(dir, "node", "server.js", "0"), agentKey))
	rewrite("yourcall.yaml", "http://127.0.0.1:3000", app, "127.0.0.1:8080", "127.0.0.1:0")
	leadTo(start(t, with(command(dir, Binary(t), "serve", "--config", "yourcall.yaml", "--data", t.TempDir()), agentKey)))

	for _, key := range []string{"", "Bearer wrong"} {
		request := must(http.NewRequest(http.MethodPost, app+"/api/chat", strings.NewReader(`{"messages": []}`)))
		request.Header = http.Header{"X-Yourcall-User": {"anna"}, "Authorization": {key}}
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		if response.Body.Close(); response.StatusCode != http.StatusUnauthorized {
			t.Fatalf("with the key %q, the backend answered %s", key, response.Status)
		}
	}
	return app
}

// tabToAction tabs to a control by its data-do, whatever the chat's language calls it.
func tabToAction(chat *Chat, key Key, action string) {
	chat.Walk(key, Eval[string](chat, `probe.nameOf(root.querySelector("[data-do=`+action+`]"))`))
}

func allow(chat *Chat) {
	chat.Expect(Armed)
	tabToAction(chat, TabKey, "allow")
	chat.Press(Enter)
}

func toComposer(chat *Chat) {
	chat.Expect(Connected)
	chat.TabTo(Eval[string](chat, `probe.nameOf(root.querySelector("[part=draft]"))`))
}

func lacks(text string) Condition {
	return That("nothing of "+text, func(l Look) bool { return !strings.Contains(l.Transcript+l.Dialog+l.Draft, text) })
}

// waiting is a question that its user has left open.
type waiting struct {
	Conversation, Text string
	// Allow is the request that would allow it.
	Allow string
}

// leaveWaiting has the agent ask, and signs out while the dialog is open.
func leaveWaiting(chat *Chat, message, amount string) waiting {
	chat.Until(`probe.sockets.at(-1).readyState === WebSocket.OPEN`)
	chat.Run(`probe.sockets.at(-1).addEventListener("message", ({data}) => window.asked = JSON.parse(data).state?.proposal ?? window.asked)`)
	chat.Send(message)
	chat.Expect(Armed, InDialog(amount))
	left := Eval[waiting](chat, `{conversation: host.conversation, allow: JSON.stringify({type: "answer", conversation: host.conversation,
		proposal: asked.id, digest: asked.digest, verdicts: [{call: asked.calls[0].id, allow: true}]})}`)
	left.Text = amount
	chat.Navigating(func() { chat.Run(`document.querySelector("[action='/sign-out']").submit()`) })
	return left
}

// cannotReach tries to allow and to deny another user's question from one's own chat, and to open theirs.
func cannotReach(chat *Chat, theirs waiting) {
	for _, change := range []string{`{id: "yes"}`, `{id: "no", verdicts: [], denyAll: true}`} {
		chat.Run(`(socket => {
			window.answered = "";
			socket.addEventListener("message", ({data}) => answered ||= JSON.parse(data).by && JSON.parse(data).type);
			socket.send(JSON.stringify({...` + theirs.Allow + `, ...` + change + `}));
		})(probe.sockets.at(-1))`)
		chat.Until(`answered === "rejected"`)
	}
	chat.Run(`host.conversation = "` + theirs.Conversation + `"`)
	chat.Until(`probe.sockets.every(socket => socket.readyState === WebSocket.CLOSED)`)
	chat.Expect(That("a refusal", func(l Look) bool { return l.Status != "" }), Closed, lacks(theirs.Text))
}

func copyOfConsole(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range must(filepath.Glob(filepath.Join(Root(), "examples", "console", "*.*"))) {
		check(t, os.WriteFile(filepath.Join(dir, filepath.Base(name)), []byte(read(name)), 0o600))
	}
	check(t, os.Symlink(filepath.Join(Root(), "examples", "console", "public"), filepath.Join(dir, "public")))
	return dir
}

func TestConsole(t *testing.T) {
	t.Parallel()
	dir := copyOfConsole(t)
	var example, root struct{ Dependencies, DevDependencies map[string]string }
	check(t, json.Unmarshal([]byte(read(dir, "package.json")), &example))
	check(t, json.Unmarshal([]byte(read(Root(), ".ci", "package.json")), &root))
	for name, versions := range example.Dependencies {
		if tested := root.DevDependencies[name]; versions != tested {
			t.Errorf("the example asks for %s %s, but %q is tested", name, versions, tested)
		}
	}
	chat := Tab(t)
	chat.Go(signedInApp(t, dir))
	signIn := func(name string) {
		chat.Navigating(func() { chat.Choose("Sign in as " + name) })
		pageSays(chat, name)
		toComposer(chat)
	}
	titles := func() string {
		return Eval[string](chat, `host.conversations().then(list => list.map(chat => chat.title).join("; "))`)
	}

	chat.CheckLooks("console-sign-in")
	signIn("Anna")
	chat.CheckLooks("console-empty")
	chat.ChooseAbove("A-1042")
	toComposer(chat)
	chat.Send("Bitte erstatten") // which order, only the context says
	chat.Expect(Armed, Titled("49,99\u00a0€ für Bestellung A-1042 erstatten?"), InDialog("Betrag"), InDialog("49.99"))
	chat.CheckLooks("console-refund")
	allow(chat)
	chat.Expect(State("idle"), InTranscript("Bestellung A-1042 wurde erstattet."))
	chat.Until(`document.querySelector(".refunded")?.textContent.startsWith("49,99")`)

	chat.Send("Entwirf eine Notiz zu A-1044")
	chat.Expect(Titled("Notiz zu Bestellung A-1044 entwerfen?"))
	allow(chat)
	chat.Expect(State("idle"), InTranscript("Die Notiz steht zur Prüfung"))
	chat.Until(`location.pathname === "/orders/A-1044" && document.querySelector("#note").value.startsWith("Es tut uns leid")`)
	chat.CheckLooks("console-done")
	chat.Walk(ShiftTab, "A-1042")
	chat.Press(Enter)
	chat.Until(`location.pathname === "/orders/A-1042" && root.activeElement?.matches("a")`)

	// Anna leaves a question waiting in a second chat.
	tabToAction(chat, ShiftTab, "new")
	chat.Press(Enter)
	chat.Expect(State("idle"), lacks("Bitte erstatten"))
	toComposer(chat)
	hers := leaveWaiting(chat, "Erstatte A-1043", "1.249,00")

	signIn("Ben")
	chat.Until(`host.conversation !== "` + hers.Conversation + `"`)
	chat.Expect(State("idle"), Closed, lacks("A-104"))
	chat.Send("Refund order A-1043")
	chat.Expect(State("idle"), InTranscript("You have no order with that number."))
	if got := titles(); got != "Refund order A-1043" {
		t.Errorf("Ben's chats are %q", got)
	}
	cannotReach(chat, hers)
	chat.Expect(That("the reason", func(l Look) bool { return strings.Contains(l.Status, "belongs to someone else") }))
	chat.ChooseAbove("New chat")
	chat.TabTo("Message")
	his := leaveWaiting(chat, "Refund B-2001", "$89.00")

	signIn("Anna")
	chat.Until(`host.conversation !== "` + his.Conversation + `"`)
	if got := titles(); got != "Erstatte A-1043; Bitte erstatten" {
		t.Errorf("Anna's chats are %q", got)
	}
	cannotReach(chat, his)
	chat.Run(`host.reset()`)
	tabToAction(chat, ShiftTab, "chats")
	chat.Press(Enter)
	chat.Until(`root.querySelector("[data-do=open]")`)
	chat.CheckLooks("console-chats")
	chat.Choose("Bitte erstatten…")
	chat.Expect(State("idle"), InTranscript("Bestellung A-1042 wurde erstattet."))
	chat.Run(`host.conversation = "` + hers.Conversation + `"`)
	chat.Expect(State("awaiting_confirm"), Armed, InDialog("1.249,00"))

	// Her sign-in ends in another tab, while this one's socket stays open.
	chat.Run(`fetch("/sign-out", {method: "POST"})`)
	allow(chat)
	chat.Until(`probe.sockets.every(socket => socket.readyState === WebSocket.CLOSED)`)
	chat.Run(`fetch("/sign-in", {method: "POST", body: "user=anna"})`)
	if refunded := Eval[string](chat, `fetch("/api/orders").then(r => r.json()).then(all => all.map(o => o.refundedCents).join())`); refunded != "4999,0,0" {
		t.Errorf("the cents refunded are %s", refunded)
	}
}

func TestTheFirstAppInTheManual(t *testing.T) {
	t.Parallel()
	dir, lines := t.TempDir(), 0
	files := map[string]string{"package.json": `{"type": "module"}`, "model.js": read(Root(), "examples/console/model.js")}
	for language, name := range map[string]string{"js": "server.js", "yaml": "yourcall.yaml", "html": "index.html"} {
		files[name] = regexp.MustCompile("(?s)```" + language + "\r?\n(.*?)```").FindStringSubmatch(read(Root(), "docs/first-app.md"))[1]
		lines += strings.Count(files[name], "\n")
	}
	if lines >= 60 {
		t.Errorf("the app takes %d lines", lines)
	}
	for name, text := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	app := signedInApp(t, dir)
	chat := Open(t, app+"/?anna")
	toComposer(chat)
	chat.Send("Erstatte 49,99 EUR")
	chat.Expect(Titled("49,99\u00a0€ für Bestellung A-1042 erstatten?"))
	allow(chat)
	chat.Expect(State("idle"), InTranscript("Refunded A-1042 for anna."))
	chat.Send("Schreib eine Notiz")
	chat.Expect(Titled("Notiz entwerfen?"))
	allow(chat)
	chat.Until(`document.querySelector("#note").value`)

	chat.Go(app + "/?ben")
	chat.Expect(Connected, State("idle"), lacks("Erstatte"))
}
