// Package lab tests the QA lab in a browser.
package lab

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// rows returns the timeline as it is shown, without its times.
func rows(c *Chat) []string {
	return Eval[[]string](c, `[...document.querySelectorAll("#entries li")].map(row => row.textContent.replace(/^\S+ /, "").trim())`)
}

// listed holds once the timeline has rows that begin with these texts, in this order.
func listed(c *Chat, want ...string) Condition {
	return That(fmt.Sprintf("the timeline to list %q", want), func(Look) bool {
		left := want
		for _, row := range rows(c) {
			if len(left) > 0 && strings.HasPrefix(row, left[0]) {
				left = left[1:]
			}
		}
		return len(left) == 0
	})
}

func count(c *Chat, prefix string) int {
	return len(slices.DeleteFunc(rows(c), func(row string) bool { return !strings.HasPrefix(row, prefix) }))
}

// reads holds once an element of the lab's has a text.
func reads(c *Chat, selector, text string) Condition {
	return That(selector+" to read "+text, func(Look) bool {
		return strings.Contains(Eval[string](c, fmt.Sprintf(`document.querySelector(%q)?.textContent ?? ""`, selector)), text)
	})
}

func stream(c *Chat, text string) Condition { return reads(c, "#condition", text) }

// second opens a run's second window by its link.
func second(t *testing.T, c *Chat) *Chat {
	t.Helper()
	remote := Tab(t)
	remote.Go(Eval[string](c, `document.querySelector("#remote").href`))
	remote.Until(`document.querySelector("#condition").dataset.tone !== undefined`)
	return remote
}

// navigate waits for the page that a key press loads. A page that is going cannot be asked anything.
func navigate(c *Chat, press func()) {
	ctx, cancel := context.WithTimeout(c.Context, time.Minute)
	defer cancel()
	loads := chromedp.Events(ctx, page.LoadEventFired)
	press()
	for range loads {
		return
	}
}

// clipboard is the browser's, and so all tests'.
var clipboard sync.Mutex

// copied presses Copy, and returns what the clipboard then pastes into the composer.
func copied(t *testing.T, c *Chat, press func()) string {
	t.Helper()
	clipboard.Lock()
	defer clipboard.Unlock()
	press()
	c.Expect(reads(c, "#copy-note", "Copied"))
	c.Run(`host.focus()`)
	paste := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "v", Modifiers: 2, Commands: []string{"paste"}}
	if _, err := chromedp.Call(c.Context, input.DispatchKeyEvent, paste); err != nil {
		t.Fatal(err)
	}
	return c.Expect(That("a pasted draft", func(l Look) bool { return l.Draft != "" })).Draft
}

func TestEachControlWorksByKeyboard(t *testing.T) {
	t.Parallel()
	script := Script(t, "steps:\n  - say: [one, two, three, hold: last, '<img src=x> four']\n")
	c := Open(t, Serve(t, "--scenario", script).URL+"/lab")
	c.Expect(FocusOn("Message"), stream(c, "Ready"))
	c.Choose("Pause")
	c.Expect(FocusOn("Resume"))
	c.Walk(ShiftTab, "Message")
	c.Send("go")
	c.Expect(stream(c, "Paused before text"))
	c.Choose("Step")
	c.Expect(InTranscript("one"), listed(c, "lab Stepped", `stream text "one"`), stream(c, "Paused before text"))
	if n := count(c, "stream text"); n != 1 {
		t.Errorf("one step let %d chunks pass", n)
	}
	c.ChooseAbove("Resume")
	c.Expect(stream(c, "Held at last"), InTranscript("three"))

	c.TabTo("3 s")
	c.Press(Left)
	c.ChooseAbove("Disconnect")
	c.ChooseAbove("Stall")
	c.ChooseAbove("Release")
	c.Expect(State("idle"), InTranscript("four"), listed(c, "lab Stalled for 1 s", "lab The stall is over", `stream last "<img src=x> four"`),
		listed(c, "lab Released last"), listed(c, "lab Disconnected for 1 s", "lab The chat may connect again"), listed(c, "lab Disconnected", "speech Offline. Reconnecting.", "speech Back online."))
	if Eval[bool](c, `!!document.querySelector("img")`) {
		t.Error("a chunk became markup")
	}

	c.TabTo("Second message")
	c.Replace("more")
	c.Press(Enter)
	c.Expect(InTranscript("more"), stream(c, "Held at last"), FocusOn("Second message"))
	c.TabTo("now")
	c.Press(Left)
	c.ChooseAbove("Release")
	c.Expect(listed(c, "lab Will release in 10 s"))
	c.TabTo("stream")
	c.Press(Space)
	c.Expect(That("no stream rows", func(Look) bool { return count(c, "stream") == 0 }), listed(c, "key Space on checkbox “stream”"))
}

func TestASecondWindowSteersPastTheModalAndDisturbsNothing(t *testing.T) {
	t.Parallel()
	c := Open(t, Serve(t, "--token", "t0ken").URL+"/lab?scenario=read-env&hold=read_file.end&token=t0ken")
	remote := second(t, c)
	c.Send("go")
	c.Moved("planning > awaiting_confirm: proposed", "Deny…", "")
	c.Expect(Titled("The agent is preparing tools"))
	remote.Expect(stream(remote, "Held at read_file.end"))
	remote.Choose("Release")
	c.Expect(Titled("Read config/dev.env?"), FocusOn("Deny"), Said("One tool proposed. Deny or allow."))
	remote.Choose("Send second message")
	c.Expect(InTranscript("Wait, do something else."), Said("Proposal retired because you sent a new message."))
	c.Expect(Titled("The agent is preparing tools"), FocusOn("Deny…"))
	c.Press(Escape)
	c.Expect(FocusOn("Message"), Said("Tools denied."))
	remote.Expect(listed(remote,
		"key Enter on textbox “Message”", "stream Response 1 began", "stream Call 1 named read_file", "lab Held at read_file.end",
		"state Dialog opened", "focus heading “The agent is preparing tools”", "focus button “Deny", "state planning → awaiting_confirm proposed, focus on button “Deny",
		"lab Released read_file.end", "speech One tool proposed. Deny or allow. status", "lab Second message", "state awaiting_confirm → cancelled retired",
		"key Escape on button “Deny", "state Dialog closed", "focus textbox “Message”", "speech Tools denied. status"))
	if n := count(remote, "key"); n != len("go")+2 {
		t.Errorf("the second window's keys were recorded: %q", rows(remote))
	}

	remote.TabTo("Scenario")
	remote.Type("ref")
	navigate(remote, func() { remote.Choose("Start new run") })
	c.Expect(Connected, FocusOn("Message"), InTranscript("refund"), reads(c, "#controls code", Eval[string](remote, `document.body.dataset.run`)))
}

func TestAPointerLeavesFocusStatusAndScrollAlone(t *testing.T) {
	t.Parallel()
	c := Open(t, Serve(t).URL+"/lab?scenario=prose&paused")
	c.Display(1440, 900)
	c.Send("go")
	c.Expect(Said("Responding."), stream(c, "Paused before text"))
	c.Run(`addEventListener("focusout", () => window.disturbed = "focus", true), addEventListener("scroll", () => window.disturbed = "scroll")`)
	click := func(selector string) {
		at := Eval[[2]float64](c, fmt.Sprintf(`(r => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector(%q).getBoundingClientRect())`, selector))
		c.Do(chromedp.MouseClickXY(at[0], at[1]))
	}
	for _, selector := range []string{"[data-control=step]", "#release", "[name=for][value='1']", "[data-control=stall]", "#kinds [value=key]", ".scroller", "#preview summary", "h1"} {
		click(selector)
	}
	look := c.Expect(listed(c, "lab Stepped", "lab Could not release", "lab Stalled for 1 s"), FocusOn("Message"), Status("Responding."))
	if disturbed := Eval[string](c, `window.disturbed ?? ""`); disturbed != "" || len(look.Said) > 1 {
		t.Errorf("the lab disturbed %q; the status said %q", disturbed, look.Said)
	}
	if live := Eval[string](c, `document.querySelector("[aria-live], [role=status], [role=alert], [role=log], output, progress")?.outerHTML ?? ""`); live != "" {
		t.Errorf("the lab has a live region: %s", live)
	}

	c.Choose("Stop")
	c.Expect(FocusOn("Message"), State("cancelled"))
	if report := copied(t, c, func() { click("#copy") }); !strings.Contains(report, "lab    Stepped") {
		t.Errorf("the clipboard API gave:\n%s", report)
	}
}

func TestAnUploadItsURLAndItsReport(t *testing.T) {
	t.Parallel()
	s := Serve(t, "--token", "t0ken")
	c := Open(t, s.URL+"/?token=t0ken")
	c.Expect(FocusOn("Message"))
	navigate(c, func() { c.ChooseAbove("QA lab") })
	c.Expect(Connected, FocusOn("Message"))
	upload := func(content string) { c.Do(chromedp.SetUploadFiles("#upload", []string{Script(t, content)})) }
	upload(strings.Repeat("\n", 17<<20))
	c.Expect(reads(c, "#upload-note", "script.yaml: the file is larger than 16 MB"))
	upload("steps:\n  - say: Hi\n    clals: []\n")
	c.Expect(reads(c, "#upload-note", `script.yaml:3: a step has no key "clals"`), FocusOn("Message"))
	upload("steps:\n  - say: Let me have a look.\n    calls: [{tool: read_file, arguments: {path: 'a`@b.md'}}]\n")
	c.Expect(reads(c, "#upload-note", "script.yaml is selected"))
	c.Run(`document.querySelector("#upload").focus()`) // where the file chooser leaves it
	c.TabTo("Jitter")
	c.Type("sp")
	c.TabTo("Seed")
	c.Type("7")
	c.TabTo("Speed")
	c.Type("2")
	navigate(c, func() { c.Press(Enter) })

	play := func(c *Chat) []string {
		c.Expect(Connected, FocusOn("Message"))
		c.Send("go")
		c.Expect(Armed, Said("One tool proposed. Deny or allow."))
		c.Allow("Allow")
		c.Expect(State("failed"), listed(c, "state executing → failed", "speech "))
		return slices.DeleteFunc(rows(c), func(row string) bool { return !strings.HasPrefix(row, "stream") })
	}
	first := play(c)

	c.Run(`Object.defineProperty(navigator, "clipboard", { value: undefined })`) // as on plain http
	c.Run(`document.querySelector("#setup button").focus()`)                     // to save thirty Tabs
	c.TabTo("Assistive technology")
	c.Type("Reader 1.0")
	report := copied(t, c, func() {
		c.Choose("Copy bug report")
		c.Expect(FocusOn("Copy bug report"))
	})
	for _, want := range []string{
		"- Browser: Chrome ", "- OS: ", "- Assistive technology: Reader 1.0\n", "- Scenario: `script.yaml (", "- Jitter: split\n- Seed: 7\n- Speed: 2\n",
		"1. `idle → streaming (sent)` at ", "`planning → awaiting_confirm (proposed)` at ", "   - focus: `button “Deny”`\n   - status: `One tool proposed. Deny or allow.` at ",
		"- status: `` ", "key    Enter on button “Allow”",
	} {
		if !strings.Contains(report, want) || strings.Contains(report, "t0ken") || strings.Contains(report, "unknown") {
			t.Fatalf("the report lacks %q, or has the token or an unknown:\n%s", want, report)
		}
	}
	_, link, _ := strings.Cut(report, "- Reproduce: <")
	link, _, _ = strings.Cut(link, ">")
	if again := play(Open(t, link+"&token=t0ken")); !slices.Equal(first, again) || len(first) < 15 {
		t.Errorf("the link gave\n%q, and the run was\n%q", again, first)
	}
}

func TestTheLabIsAccessibleInEveryLook(t *testing.T) {
	t.Parallel()
	axe, err := os.ReadFile(NodeModule(t, "axe-core/axe.min.js"))
	if err != nil {
		t.Fatal(err)
	}
	s := Serve(t)
	c := Open(t, s.URL+"/lab?scenario=read-env&hold=read_file.name")
	c.Send("go")
	c.Expect(stream(c, "Held"))
	faulty := Tab(t)
	faulty.Go(s.URL + "/lab?scenario=nothing")
	check := func(tab *Chat, width int64, scheme string) {
		t.Helper()
		tab.Display(width, 900, "prefers-color-scheme", scheme)
		faults := Eval[[]string](tab, `axe.run({ resultTypes: ["violations"] }).then(({ violations }) => violations.map(v => v.id + " " + v.nodes.map(n => n.target)))`)
		if wide := Eval[bool](tab, `document.documentElement.scrollWidth > innerWidth`); wide || len(faults) > 0 {
			t.Errorf("%s at %d px: %q; scrolls sideways: %v", Eval[string](tab, "document.title"), width, faults, wide)
		}
	}
	for _, tab := range []*Chat{c, second(t, c), faulty} {
		tab.Do(chromedp.Evaluate[chromedp.Void](string(axe)))
		check(tab, 1440, "light")
		check(tab, 320, "dark")
	}
	c.Choose("Release")
	c.Expect(Armed)
	check(c, 1000, "light")
}

func TestAnOpenReportKeepsUpAndBackShowsTheRunsOwnSettings(t *testing.T) {
	t.Parallel()
	c := Open(t, Serve(t).URL+"/lab?scenario=prose&seed=3&hold=txet")
	reports := func(text string) Condition {
		return That("the report to have "+text, func(Look) bool {
			return strings.Contains(Eval[string](c, `document.querySelector("#report").value`), text)
		})
	}
	c.Expect(Connected, FocusOn("Message"), reads(c, "#hold-note", "No chunk of this scenario is named txet"))
	c.Run(`document.querySelector("#preview summary").focus()`) // to save thirty Tabs
	c.Press(Enter)
	c.Expect(reports("## Messages\n\nNone yet."))
	c.Run(`host.focus()`)
	c.Send("say ``` twice")
	c.Expect(reports(" s:\n\n````text\nsay ``` twice\n````\n"), reports("`streaming → idle"), reports("The hold txet matched nothing"))

	// The keys that select the report add to it.
	c.Run(`document.querySelector("#report").focus()`)
	selectAll := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "a", Modifiers: 2, Commands: []string{"selectAll"}}
	if _, err := chromedp.Call(c.Context, input.DispatchKeyEvent, selectAll); err != nil {
		t.Fatal(err)
	}
	c.Expect(reports("Control+a on textbox"))
	c.Until(`(r => r.selectionStart === 0 && r.selectionEnd === r.value.length)(document.querySelector("#report"))`)

	settings := func() string {
		c.Expect(Connected)
		return Eval[string](c, `String(new URLSearchParams(new FormData(document.querySelector("#setup"))))`)
	}
	first := settings()
	c.Run(`document.querySelector("#scenario").focus()`)
	c.Type("ref")
	c.TabTo("Seed")
	c.Type("9")
	c.TabTo("Start paused")
	c.Press(Space)
	navigate(c, func() { c.Choose("Start new run") })
	if later := settings(); later != "scenario=refund&jitter=none&seed=9&speed=1&hold=txet&paused=1" {
		t.Fatalf("the later run has %s", later)
	}
	navigate(c, func() { c.Run(`setTimeout(() => history.back())`) })
	if again := settings(); again != first {
		t.Errorf("after Back the form has %s, and the run is %s", again, first)
	}
}
