package twice

import (
	"fmt"
	"time"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// hand is a way of pressing.
type hand string

const (
	mouse hand = "mouse"
	touch hand = "touch"
	enter hand = "Enter"
	space hand = "Space"
)

func (h hand) isKey() bool { return h == enter || h == space }

// guardTime is how long after a press the widget takes the same press for a repeat.
const guardTime = 500 * time.Millisecond

// nth is a JavaScript expression for one of the elements that a selector names, counted from 0.
func nth(selector string, n int) string {
	return fmt.Sprintf("root.querySelectorAll(%q)[%d]", selector, n)
}

func the(selector string) string { return nth(selector, 0) }

func do(action string) string { return the("[data-do=" + action + "]") }

// ofCall is a button of one of several calls, counted from 0.
func ofCall(n int, action string) string {
	return nth("dialog .yc-call", n) + `?.querySelector("[data-do=` + action + `]")`
}

var (
	denyAll   = the("dialog [data-do=deny]")
	lastAllow = the(".yc-last [data-do=allow]")
)

// landing is what a press went down on, as watch.js saw it.
type landing struct {
	// Control is a data-do value, or else an element's name.
	Control, Name string
	// Opening means that it is the Deny that the dialog opens on.
	Opening bool
	At      float64
}

// aim brings a control within the hand's reach, as a careful person would: past the heading and
// payload of each call that it answers, and no further than needed. It returns the control's
// middle, once earlier presses are too old to count.
func (r *rig) aim(control string) Point {
	r.t.Helper()
	r.Until(control)
	r.Run(fmt.Sprintf(`(async (control, byKey) => {
		const drawn = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))));
		const covered = control.matches("[data-do=allow]") ? control.closest(".yc-call") ?? root : null;
		for (const part of covered?.querySelectorAll(byKey ? ".yc-call .yc-payload" : ".yc-call-head, .yc-call .yc-payload, .yc-payload-end") ?? []) {
			if (byKey) part.focus();
			else part.scrollIntoView({block: "nearest"}), await drawn();
		}
		await new Promise(done => setTimeout(done, (watch.presses.at(-1)?.at ?? 0) + %d - performance.now()));
		if (byKey) control.focus();
		// Entries get their true height as they come on screen, which can move the control off it again.
		const reached = box => byKey || control.contains(root.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
		for (let tries = 0, settled = 0; tries < 20 && settled < (byKey ? 1 : 2); tries++) {
			if (!byKey) control.scrollIntoView({block: "nearest"});
			await drawn();
			settled = reached(control.getBoundingClientRect()) ? settled + 1 : 0;
		}
	})(%s, %t)`, (guardTime + 100*time.Millisecond).Milliseconds(), control, r.hand.isKey()))
	// A script brought the hand here. Any key tells the widget that the person has moved on, so that
	// it does not take the press for a late repeat of the one before.
	r.Press(F13)
	at := r.Middle(control)
	if r.hand == mouse {
		r.MoveAt(time.Now(), at)
	}
	return at
}

// press presses at a time and, unless the hand is a key, at a point. Count is 2 for a repeat.
func (r *rig) press(at time.Time, on Point, count int64) landing {
	r.t.Helper()
	switch r.hand {
	case mouse:
		r.ClickAt(at, on, count)
	case touch:
		r.tap(at, on)
	case enter:
		r.PressAt(at, Enter)
	case space:
		r.PressAt(at, Space)
	}
	return Eval[landing](r.Chat, `watch.presses.at(-1)`)
}

// tap waits until a tap has become a click, or the widget has cancelled it. Neither happens if a
// busy machine made a long press of it, and then the tap is given again.
func (r *rig) tap(at time.Time, on Point) {
	r.t.Helper()
	ended := Eval[int](r.Chat, `watch.ended()`)
	for range 3 {
		r.TapAt(at, on)
		if Eval[bool](r.Chat, fmt.Sprintf(`(async () => {
			for (let frames = 0; frames < 60 && watch.ended() === %[1]d; frames++) await new Promise(requestAnimationFrame);
			return watch.ended() > %[1]d;
		})()`, ended)) {
			return
		}
	}
	r.t.Fatal("three taps made no click")
}

// once presses a control with care, and returns when and where.
func (r *rig) once(control string) (time.Time, Point) {
	r.t.Helper()
	on := r.aim(control)
	at := time.Now()
	r.press(at, on, 1)
	return at, on
}
