package e2e

import (
	"fmt"
	"testing"
	"time"

	. "github.com/yourcall/yourcall/e2e/drive"
)

const threeWrites = write + `, {tool: write_file, arguments: {path: b.txt, content: b}}, {tool: write_file, arguments: {path: c.txt, content: c}}`

// aimAt scrolls the widget's element that a selector names into view, and returns its middle.
func aimAt(chat *Chat, selector string) Point {
	element := fmt.Sprintf("root.querySelector(%q)", selector)
	chat.Run(element + `.scrollIntoView({block: "nearest"})`)
	chat.Frames()
	return chat.Middle(element)
}

// verdictsAre waits for each call's verdict, where "-" is none.
func verdictsAre(chat *Chat, want string) {
	chat.Frames()
	chat.Until(fmt.Sprintf(`[...root.querySelectorAll(".yc-call")].map(call => call.dataset.verdict ?? "-").join(" ") === %q`, want))
}

// inBody holds if all of an element is within the part of the dialog that scrolls.
const inBody = `(e => (r => (b => r.top >= b.top - 1 && r.bottom <= b.bottom + 1)(root.querySelector(".yc-body").getBoundingClientRect()))(e.getBoundingClientRect()))`

func TestADoubledPressAnswersOneCall(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, threeWrites)
	chat.Expect(Armed)
	chat.TabTo("Allow: Write out.txt")
	at := time.Now()
	chat.PressAt(at, Enter)
	chat.PressAt(at.Add(300*time.Millisecond), Enter)
	verdictsAre(chat, "allowed - -")

	// The next Deny is put exactly under the pointer, as folding does on some screens.
	on := aimAt(chat, ".yc-call:nth-child(2) [data-do=deny]")
	at = time.Now()
	chat.ClickAt(at, on, 1)
	verdictsAre(chat, "allowed denied -")
	chat.Run(fmt.Sprintf(`root.querySelector(".yc-call [data-do=deny]").style.cssText = "position: fixed; left: %vpx; top: %vpx"`, on.X-20, on.Y-20))
	chat.MoveAt(at.Add(100*time.Millisecond), Point{X: on.X + 2, Y: on.Y})
	chat.ClickAt(at.Add(200*time.Millisecond), on, 2)
	verdictsAre(chat, "allowed denied -")
	wroteNothing(t, server)

	chat.MoveAt(at.Add(250*time.Millisecond), Point{X: on.X + 60, Y: on.Y})
	chat.ClickAt(at.Add(300*time.Millisecond), on, 1)
	chat.Expect(State("idle"))
	wrote(t, server, "out.txt", "hello\n")
}

func TestADoubleClickOnATickedBoxDoesNotTickItAgain(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, `{tool: send_message, arguments: {to: ann, text: hi}}`)
	on := aimAt(chat, ".yc-check")
	at := time.Now()
	chat.ClickAt(at, on, 1)
	chat.Until(`root.querySelector(".yc-check input").checked`)
	chat.ClickAt(at.Add(time.Second), on, 1)
	chat.ClickAt(at.Add(1100*time.Millisecond), on, 2)
	chat.Frames()
	chat.Until(`!root.querySelector(".yc-check input").checked`)
}

func TestARepeatDoesNotFallThroughToTheHost(t *testing.T) {
	t.Parallel()
	site := NewSite(t)
	server := Serve(t, "--allow-origin", site.URL)
	chat := Tab(t)
	chat.Go(site.Put("/", fmt.Sprintf(`<button style="position: fixed; inset: 0; width: 100%%; height: 100%%" autofocus onclick="presses++">Pay</button>
		<script type="module">import { ask } from "%s/yourcall.js"; Object.assign(window, {ask, presses: 0})</script>`, server.URL)))
	chat.Until(`window.ask`)
	for name, press := range map[string]func(time.Time, Point){
		"mouse": func(at time.Time, on Point) { chat.ClickAt(at, on, 1) },
		"touch": chat.TapAt,
		"Enter": func(at time.Time, _ Point) { chat.PressAt(at, Enter) },
		"Space": func(at time.Time, _ Point) { chat.PressAt(at, Space) },
	} {
		chat.Run(`(presses = 0, document.querySelector("button").focus(), void ask([{id: "a", name: "wave"}]))`)
		chat.Expect(FocusOn("Deny"), Armed)
		on, at := aimAt(chat, "[data-do=deny]"), time.Now()
		press(at, on)
		chat.Expect(Closed)
		press(at.Add(200*time.Millisecond), on)
		if chat.Frames(); Eval[int](chat, "presses") != 0 {
			t.Errorf("by %s, the second press reached the host", name)
		}
		press(time.Now().Add(600*time.Millisecond), on)
		chat.Until(`presses === 1`)
	}
}

func TestAControlThatComesLateStillWaits(t *testing.T) {
	t.Parallel()
	link := NewLink(t, Serve(t, "--scenario", Script(t, "steps: [{calls: [{tool: read_file, arguments: {path: missing}}]}, {say: [Again, pause: 1h]}]")))
	chat := Open(t, link.URL)
	chat.Send("go")
	chat.Allow("Allow")
	chat.Expect(State("failed"))
	on := aimAt(chat, "[data-do=retry]")
	link.Hold()
	chat.ClickAt(time.Now(), on, 1)
	late := time.Now().Add(700 * time.Millisecond)
	chat.MoveAt(late, on)
	link.Release()
	chat.Expect(State("streaming"))
	chat.Until(fmt.Sprintf(`root.elementFromPoint(%v, %v).dataset.do === "stop"`, on.X, on.Y))
	chat.ClickAt(late, on, 1)
	chat.Frames()
	if last := link.Requests()[len(link.Requests())-1]; last.SaysNo() {
		t.Fatalf("the second click sent %s", last.Type)
	}
	chat.ClickAt(time.Now().Add(600*time.Millisecond), on, 1)
	chat.Expect(State("cancelled"))
}

func TestAnAnsweredCallFoldsAndCanBeChanged(t *testing.T) {
	t.Parallel()
	server, chat := scenario(t, "batch")
	chat.Display(640, 360)
	chat.Allow("Allow: Send a message to support@example.com")
	chat.Expect(FocusOn("Deny: Send a message to design@example.com"))
	chat.Until(`root.querySelector(".yc-call").offsetHeight < 50`)
	chat.Until(`[root.querySelector(".yc-call-head"), root.activeElement].every` + inBody)

	chat.ChooseAbove("Change: Send a message to support@example.com, allowed")
	chat.Expect(FocusOn("Deny: Send a message to support@example.com"))
	verdictsAre(chat, "- - - -")
	chat.Press(Space)
	verdictsAre(chat, "denied - - -")
	wroteNothing(t, server)
}

func TestAPointerAllowsOnlyWhatHasBeenOnScreen(t *testing.T) {
	t.Parallel()
	server, chat := play(t, "steps: [{calls: ["+threeWrites+"]}]")
	chat.Display(640, 300)
	chat.Send("go")
	chat.Expect(Armed)
	const lastAllow = ".yc-call:last-child [data-do=allow]"
	chat.Click(lastAllow)
	chat.Expect(FocusOn("Payload 3: Write c.txt"), Said("Read this first, then allow."))
	chat.Until(inBody + `(root.querySelector(".yc-call:last-child .yc-call-head"))`)
	verdictsAre(chat, "- - -")
	on := aimAt(chat, lastAllow)
	chat.ClickAt(time.Now().Add(500*time.Millisecond), on, 1)
	verdictsAre(chat, "- - allowed")
	wroteNothing(t, server)
}
