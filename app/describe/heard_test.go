package describe

import (
	"testing"

	"github.com/yourcall/yourcall/app/words"
)

func TestWhatCouldBeMisheard(t *testing.T) {
	s := NewSpeller(words.English())
	if got := s.Text("10000"); got != "1 0 0 0 0" {
		t.Errorf("10000 is %q", got)
	}
	if (Value{Label: "text", Text: "Delete from users."}).Prose(nil) || (Value{Label: "q", Text: "Find the users."}).Prose(nil) {
		t.Error("a query passes for prose")
	}
	change := Change{Old: "    run()\nname = Admin\n", New: "run()\nname = admin\n"}
	if got, want := change.InWords(s).Text, "removed space, repeated 4 times; cap admin becomes admin"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
