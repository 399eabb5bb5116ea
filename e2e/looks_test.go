package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/yourcall/yourcall/e2e/backends"
	. "github.com/yourcall/yourcall/e2e/drive"
)

// shoot saves a screenshot in $SCREENSHOTS, if that is set, for a person to look at.
func shoot(chat *Chat, name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		chat.Screenshot(filepath.Join(dir, name+".png"))
	}
}

func TestAxeFindsNothingInAnyState(t *testing.T) {
	t.Parallel()
	script := "steps: [{say: \"## Plan\\n\\n- `one`\\n\\n| a | b |\\n|---|---|\\n| 1 | [x](https://example.com) |\\n\\n~~~sh\\nls\\n~~~\"}]" + `
turns:
- {when: stream, steps: [{say: [Well, pause: 1h]}]}
- {when: plan, steps: [{calls: [{tool: search_docs, arguments: {query: x}, pause: 1h}]}]}
- {when: prepare, steps: [{calls: [{tool: read_file, arguments: {path: x}, pause: 1h}]}]}
- {when: break, steps: [{error: The model is overloaded.}]}
- when: several
  steps:
  - calls:
    - {tool: write_file, arguments: {path: README.md, content: "new\u202E\n"}}
    - {tool: run_command, arguments: {cmd: sleep 600}}
    - {tool: delete_file, arguments: {path: build/app.js}}
    - {tool: read_file, arguments: "{"}
    - {tool: search_docs, arguments: {query: x}}`
	for _, scheme := range []string{"light", "dark"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			chat := Open(t, Serve(t, "--allow-shell", "--scenario", Script(t, script)).URL+"/?type-ahead")
			chat.Display(900, 900, "prefers-color-scheme", scheme, "prefers-reduced-motion", "reduce")
			check := func(name string, conditions ...Condition) {
				t.Helper()
				chat.Expect(conditions...)
				chat.Axe(name)
				shoot(chat, scheme+"-"+name)
			}
			check("empty", State("idle"))
			chat.Send("hi")
			check("idle", State("idle"), InTranscript("ls"))
			for _, busy := range [][2]string{{"stream", "streaming"}, {"plan", "planning"}, {"prepare", "awaiting_confirm"}} {
				chat.Send(busy[0])
				check(busy[0], State(busy[1]))
				chat.Run(`host.stop()`)
				chat.Expect(State("cancelled"), FocusOn("Message"))
			}
			check("cancelled")
			chat.Send("break")
			check("failed", State("failed"))
			chat.Type("draft")
			chat.Run(`host.send("several")`)
			check("review", State("awaiting_review"))
			chat.Press(Enter)
			check("several", Armed, FocusOn("Deny all"))
			chat.Choose("Edit…")
			check("edit", FocusOn("path"))
			chat.Replace("../outside")
			chat.Press(Enter)
			check("edit-error", That("the error in the dialog", func(Look) bool { return Eval[bool](chat, `!!root.querySelector(".yc-fault")`) }))
			chat.Press(Escape)
			chat.Choose("Deny: Delete…")
			check("folded", InDialog("DeniedChange"))
			chat.TabTo("Don't ask again in this chat: …")
			chat.Press(Space)
			chat.Allow("Allow listed tools")
			chat.Expect(FocusOn("Message"), InTranscript("run_command running"))
			chat.ChooseAbove("Write README.md…")
			chat.ChooseAbove("Permissions")
			check("executing", State("executing"))
			chat.Run(`host.stop()`)
			chat.Expect(State("cancelled"))

			chat.Go(Serve(t, "--provider", "openai", "--url", backends.OpenAI(t).URL, "--model", "any").URL)
			chat.Expect(Connected)
			chat.Send("hi")
			check("consent", State("awaiting_consent"), Armed)
		})
	}
}

// onTop holds if some of an element's middle column is in the viewport, with nothing drawn over it.
const onTop = `(e, whole) => {
	const r = e.getBoundingClientRect(), hit = y => e.contains(root.elementFromPoint(r.x + r.width / 2, y));
	const rows = Array.from({length: innerHeight}, (_, y) => y).filter(y => y > r.top + 1 && y < r.bottom - 1 && hit(y));
	return rows.length >= (whole ? r.height - 4 : 20) && r.left >= 0 && r.right <= innerWidth;
}`

func TestTheDialogFitsEveryScreen(t *testing.T) {
	t.Parallel()
	for name, screen := range map[string]struct {
		width, height int64
		features      []string
	}{
		"phone":  {320, 568, []string{"prefers-color-scheme", "dark"}},
		"zoomed": {320, 256, nil},
		"wide":   {640, 360, nil},
		"forced": {1280, 900, []string{"forced-colors", "active"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			chat := Open(t, Serve(t).URL)
			chat.Display(screen.width, screen.height, screen.features...)
			shoot(chat, name+"-empty")
			for _, scenario := range []string{"refund", "long-post", "three-tools"} {
				chat.Send(scenario)
				deny := chat.Expect(Armed, That("focus on Deny", func(l Look) bool { return l.Focus != l.Title })).Focus
				shoot(chat, name+"-"+scenario)
				for stop := ""; stop != deny; stop = chat.Look().Focus {
					chat.Press(TabKey)
					chat.Until(fmt.Sprintf(`(%[1]s)(root.querySelector("[data-do=deny]"), true) && (%[1]s)(root.activeElement, root.activeElement.matches("button"))`, onTop))
				}
				chat.Until(`[...root.querySelectorAll("dialog :is(button, summary, label)")].every(e => e.offsetHeight >= 44)`)
				chat.Until(`[document.documentElement, root.querySelector(".yc-body")].every(e => e.scrollWidth <= e.clientWidth)`)
				chat.Until(`[...root.querySelectorAll("[data-do=allow]")].at(-1).getBoundingClientRect().top >= [...root.querySelectorAll("dialog [role=region]")].at(-1).getBoundingClientRect().bottom`)
				chat.Press(Escape)
				chat.Expect(State("cancelled"), FocusOn("Message"))
			}
			chat.Send("batch")
			chat.Allow("Allow: …")
			chat.Expect(Said("3 more waiting."))
			shoot(chat, name+"-folded")
			chat.Until(`(e => e.scrollWidth <= e.clientWidth)(root.querySelector(".yc-body"))`)
			chat.Press(Escape)
			chat.Expect(State("cancelled"), FocusOn("Message"))
			chat.Send("refund")
			chat.Expect(Armed)
			chat.Choose("Edit")
			chat.TabTo("amount (JSON)")
			chat.Replace("12,50")
			chat.Press(Enter)
			chat.Expect(Said("amount must be a number"))
			shoot(chat, name+"-edit-error")
			chat.Until(fmt.Sprintf(`(%s)(root.activeElement, true)`, onTop))
			chat.Press(Escape, Escape)
			chat.Expect(State("cancelled"), FocusOn("Message"))
			chat.Send("prose")
			chat.Moved("streaming > idle: replied", "Message", "")
			chat.Until(`[document.documentElement, root.querySelector("[role=log]")].every(e => e.scrollWidth <= e.clientWidth)`)
			shoot(chat, name+"-prose")
		})
	}
}
