package drive

import (
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// The input in this file carries its own time, which the page sees as event.timeStamp. So two
// presses are as far apart as the test says, however long a busy machine takes to deliver them.

// pressLength is how long a button, finger or key stays down.
const pressLength = 15 * time.Millisecond

// Point is a place in the viewport.
type Point struct{ X, Y float64 }

// stamp waits for a time that has not come yet, since no real input is dated in the future.
func stamp(at time.Time) input.TimeSinceEpoch {
	time.Sleep(time.Until(at))
	return input.TimeSinceEpoch(float64(at.UnixMicro()) / 1e6)
}

// Middle returns the middle of the element that a JavaScript expression gives.
func (c *Chat) Middle(element string) Point {
	c.t.Helper()
	return Eval[Point](c, fmt.Sprintf(`(r => ({X: r.x + r.width / 2, Y: r.y + r.height / 2}))((%s).getBoundingClientRect())`, element))
}

// PressAt presses and releases a key.
func (c *Chat) PressAt(at time.Time, k Key) {
	c.t.Helper()
	c.dispatch(k.event(input.DispatchKeyEventTypeKeyDown, false, stamp(at)))
	c.dispatch(k.event(input.DispatchKeyEventTypeKeyUp, false, stamp(at.Add(pressLength))))
}

// MoveAt moves the mouse.
func (c *Chat) MoveAt(at time.Time, to Point) {
	c.t.Helper()
	c.mouse(input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: to.X, Y: to.Y, Timestamp: stamp(at)})
}

// ClickAt presses and releases the mouse's button. Count is 2 for the second click of a double click.
func (c *Chat) ClickAt(at time.Time, on Point, count int64) {
	c.t.Helper()
	event := input.DispatchMouseEventParams{X: on.X, Y: on.Y, Button: input.MouseButtonLeft, ClickCount: count}
	event.Type, event.Buttons, event.Timestamp = input.DispatchMouseEventTypeMousePressed, 1, stamp(at)
	c.mouse(event)
	event.Type, event.Buttons, event.Timestamp = input.DispatchMouseEventTypeMouseReleased, 0, stamp(at.Add(pressLength))
	c.mouse(event)
}

func (c *Chat) mouse(event input.DispatchMouseEventParams) {
	c.t.Helper()
	_, err := chromedp.Call(c.Context, input.DispatchMouseEvent, event)
	c.must(err)
}

// TapAt taps with a finger.
func (c *Chat) TapAt(at time.Time, on Point) {
	c.t.Helper()
	for _, event := range []input.DispatchTouchEventParams{
		{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{{X: on.X, Y: on.Y}}, Timestamp: stamp(at)},
		{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}, Timestamp: stamp(at.Add(pressLength))},
	} {
		_, err := chromedp.Call(c.Context, input.DispatchTouchEvent, event)
		c.must(err)
	}
}
