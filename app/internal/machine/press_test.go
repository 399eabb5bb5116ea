package machine

import (
	"testing"
	"time"
)

const ms = time.Millisecond

func TestARepeatIsToldFromTheNextPress(t *testing.T) {
	here, slipped, away := Point{100, 100}, Point{108, 109}, Point{100, 144}
	pointed := func(at time.Duration) func(RepeatGuard) RepeatGuard {
		return func(h RepeatGuard) RepeatGuard { return h.Pointed("b", at) }
	}
	focused := func(at time.Duration) func(RepeatGuard) RepeatGuard {
		return func(h RepeatGuard) RepeatGuard { return h.Focused("b", at) }
	}
	moved := func(to Point) func(RepeatGuard) RepeatGuard {
		return func(h RepeatGuard) RepeatGuard { return h.Focused("b", 0).PointerAt(to) }
	}
	for name, test := range map[string]struct {
		first   Press // on "a", here, at time 0
		between func(RepeatGuard) RepeatGuard
		second  Press // on "b" unless it names a control
		counts  bool
	}{
		"a double click":                     {Press{By: Mouse}, nil, Press{By: Mouse, Point: here, At: 499 * ms}, false},
		"a click after the wait":             {Press{By: Mouse}, nil, Press{By: Mouse, Point: here, At: 500 * ms}, true},
		"the browser's own move":             {Press{By: Mouse}, moved(here), Press{By: Mouse, Point: here}, false},
		"a tremor":                           {Press{By: Mouse}, moved(slipped), Press{By: Mouse, Point: slipped}, false},
		"a move to the control":              {Press{By: Mouse}, moved(away), Press{By: Mouse, Point: away}, true},
		"a move away and back":               {Press{By: Mouse}, moved(away), Press{By: Mouse, Point: here}, true},
		"a control that came late":           {Press{By: Mouse}, pointed(900 * ms), Press{By: Mouse, Point: here, At: 1399 * ms}, false},
		"a late control after its wait":      {Press{By: Mouse}, pointed(900 * ms), Press{By: Mouse, Point: here, At: 1400 * ms}, true},
		"a second tap, a little off":         {Press{By: Finger}, nil, Press{By: Finger, Point: Point{120, 118}}, false},
		"a tap on the next control":          {Press{By: Finger}, focused(0), Press{By: Finger, Point: away}, true},
		"a double Enter":                     {Press{By: EnterKey}, focused(700 * ms), Press{By: EnterKey, At: 1100 * ms}, false},
		"a double Space, with a bumped desk": {Press{By: SpaceKey}, moved(away), Press{By: SpaceKey}, false},
		"Enter after Tab":                    {Press{By: EnterKey}, func(h RepeatGuard) RepeatGuard { return h.Focused("b", 0).Moved() }, Press{By: EnterKey}, true},
		"Enter after a click":                {Press{By: Mouse}, focused(0), Press{By: EnterKey}, true},
		"a reader's doubled press":           {Press{By: ScreenReader}, focused(0), Press{By: ScreenReader}, false},
		"the same with pointer events":       {Press{By: Mouse}, focused(0), Press{By: Mouse, Point: away}, false},
		"a reader's press elsewhere":         {Press{By: ScreenReader}, focused(0), Press{By: ScreenReader, Control: "c"}, true},
		"the same, as a pointer":             {Press{By: Mouse}, focused(0), Press{By: Mouse, Control: "c", Point: away}, true},
		"a reader's press after the wait":    {Press{By: ScreenReader}, focused(0), Press{By: ScreenReader, At: 500 * ms}, true},
		"one control twice":                  {Press{By: Mouse}, nil, Press{By: Mouse, Control: "a", Point: here}, false},
		"one control by key twice":           {Press{By: EnterKey}, nil, Press{By: EnterKey, Control: "a"}, false},
		"one control where it has gone":      {Press{By: Mouse}, nil, Press{By: Mouse, Control: "a", Point: away}, true},
		"two spaces in a field":              {Press{By: SpaceKey}, nil, Press{By: SpaceKey, Control: "a", Repeatable: true}, true},
		"a click through to the host":        {Press{By: Mouse}, nil, Press{By: Mouse, Point: here, Host: true}, false},
		"a click from the host":              {Press{By: Mouse, Host: true}, nil, Press{By: Mouse, Point: here}, false},
		"the host's own double click":        {Press{By: Mouse, Host: true}, nil, Press{By: Mouse, Point: here, Host: true}, true},
		"the Deny that a dialog opens on":    {Press{By: EnterKey}, focused(0), Press{By: EnterKey, FirstDeny: true, Question: "p"}, true},
		"that Deny under the pointer":        {Press{By: Mouse, Question: "p"}, nil, Press{By: Mouse, Point: here, FirstDeny: true, Question: "p"}, true},
		"that Deny after Save changes":       {Press{By: EnterKey, Question: "p"}, focused(0), Press{By: EnterKey, FirstDeny: true, Question: "p"}, false},
	} {
		test.first.Control, test.first.Point = "a", here
		if test.second.Control == "" {
			test.second.Control = "b"
		}
		hand, first := RepeatGuard{}.Press(test.first)
		if test.between != nil {
			hand = test.between(hand)
		}
		if _, second := hand.Press(test.second); !first || second != test.counts {
			t.Errorf("%s: the first press counts: %t, and the second: %t", name, first, second)
		}
	}
}

func TestNeitherIgnoredPressesNorRedrawsLengthenTheWait(t *testing.T) {
	hand, _ := RepeatGuard{}.Press(Press{Control: "a", By: Finger})
	for at := 100 * ms; at <= 600*ms; at += 100 * ms {
		var counts bool
		if hand, counts = hand.Pointed("b", at).Press(Press{Control: "b", By: Finger, At: at}); counts != (at == 600*ms) {
			t.Errorf("at %s the press counts: %t", at, counts)
		}
	}
}
