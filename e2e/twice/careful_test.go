package twice

import (
	"strings"
	"testing"
	"time"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// soon is a time well inside the wait that follows a press: the nth step of a very quick hand.
func soon(press time.Time, n time.Duration) time.Time { return press.Add(n * 50 * time.Millisecond) }

// allowFirst allows the first of three calls, and returns when it did.
func (r *rig) allowFirst() time.Time {
	r.ask("three")
	r.beginEvidence()
	at, _ := r.once(ofCall(0, "allow"))
	r.Until(answered(1))
	r.Frames()
	return at
}

// moveAndPress goes straight to a control with a pointer, and presses it within the wait.
func (r *rig) moveAndPress(after time.Time, control string) {
	r.Run(control + `.scrollIntoView({block: "nearest"})`)
	r.Frames()
	on := r.Middle(control)
	if r.hand == mouse {
		r.MoveAt(soon(after, 1), Point{X: 1, Y: 1})
		r.MoveAt(soon(after, 2), on)
	}
	r.press(soon(after, 3), on, 1)
}

// ends waits for an expression, and checks what the widget asked for and which files changed.
func (r *rig) ends(then, asked, changed string) {
	r.t.Helper()
	r.Until(then)
	r.want("the widget asked for", r.asked(), asked)
	r.want("the files that changed", strings.Join(r.changed(r.files), " "), changed)
}

func TestARealNoWorksAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted()(t)...)
	for _, by := range []hand{mouse, touch, enter} {
		r.run("Escape after an Allow by "+string(by), by, phone, func(r *rig) {
			r.PressAt(soon(r.allowFirst(), 1), Escape)
			r.ends(shows("Tool skipped"), "deny all", "")
		})
	}
	for _, by := range []hand{mouse, touch} {
		r.run("Deny all after an Allow by "+string(by), by, phone, func(r *rig) {
			r.moveAndPress(r.allowFirst(), denyAll)
			r.ends(shows("Tool skipped"), "deny all", "")
		})
	}
	send := func(r *rig, text string) time.Time {
		r.typeIn(the(".yc-draft"), text)
		r.beginEvidence()
		at, _ := r.once(the(".yc-draft"))
		return at
	}
	r.run("the Deny that the dialog opens on", enter, desktop, func(r *rig) {
		at := send(r, "one")
		r.Expect(FocusOn("Deny"))
		r.PressAt(soon(at, 1), Enter)
		r.ends(shows("Tool skipped"), "send; deny all", "")
	})
	r.run("the host's stop()", enter, desktop, func(r *rig) {
		r.Run(`host.addEventListener("yourcall-transition", () => setTimeout(() => host.stop()), {once: true})`)
		send(r, "story")
		r.ends(state("cancelled"), "send; stop", "")
	})
	r.run("Escape twice in Edit", enter, desktop, func(r *rig) {
		editing(r)
		r.beginEvidence()
		at := time.Now()
		r.PressAt(at, Escape)
		r.Expect(FocusOn("Deny"))
		r.PressAt(soon(at, 1), Escape)
		r.ends(shows("Tool skipped"), "deny all", "")
	})
}

func TestMovingToAControlEndsTheWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted()(t)...)
	deniedSecond := func(r *rig) {
		r.Until(answered(2))
		r.want("the dialog's verdicts", r.verdicts(), "allowed denied -")
	}
	for _, by := range []hand{mouse, touch} {
		r.run("the next Deny by "+string(by), by, phone, func(r *rig) {
			r.moveAndPress(r.allowFirst(), ofCall(1, "deny"))
			deniedSecond(r)
		})
	}
	r.run("the next Deny by Tab and back", enter, desktop, func(r *rig) {
		at := r.allowFirst()
		r.PressAt(soon(at, 1), TabKey)
		r.PressAt(soon(at, 2), ShiftTab)
		r.PressAt(soon(at, 3), Enter)
		deniedSecond(r)
	})
	r.run("Stop where Retry was, by mouse", mouse, desktop, func(r *rig) {
		allowed("break", "failed")(r)
		r.beginEvidence()
		at, _ := r.once(do("retry"))
		r.Until(do("stop"))
		r.moveAndPress(at, do("stop"))
		r.ends(state("cancelled"), "retry; stop", "")
	})
	r.run("Stop by Tab", enter, desktop, func(r *rig) {
		drafting(nothing)(r)
		r.beginEvidence()
		at, _ := r.once(the(".yc-draft"))
		r.Until(do("stop"))
		r.PressAt(soon(at, 1), TabKey)
		r.PressAt(soon(at, 2), Enter)
		r.ends(state("cancelled"), "send; stop", "")
	})
}

func TestTheWaitEndsByItself(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted()(t)...)
	// The wait may count from the press or from the frame that showed its effect, which came later.
	later := func() time.Time { return time.Now().Add(guardTime + 50*time.Millisecond) }
	for _, by := range []hand{mouse, touch} {
		r.run("Stop where Retry was, by "+string(by), by, desktop, func(r *rig) {
			allowed("break", "failed")(r)
			r.beginEvidence()
			_, on := r.once(do("retry"))
			r.Until(do("stop"))
			r.Frames()
			r.press(later(), on, 1)
			r.ends(state("cancelled"), "retry; stop", "")
		})
	}
	r.run("the next Deny by Enter", enter, desktop, func(r *rig) {
		r.allowFirst()
		r.PressAt(later(), Enter)
		r.Until(answered(2))
		r.want("the dialog's verdicts", r.verdicts(), "allowed denied -")
	})
}

func TestOneShortCallTakesTwoKeys(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted()(t)...)
	for _, on := range screens {
		r.run(on.String(), enter, on, func(r *rig) {
			r.ask("one")
			r.beginEvidence()
			r.Press(ShiftTab, Enter)
			r.ends(state("idle"), "allow", "a.txt")
		})
	}
}
