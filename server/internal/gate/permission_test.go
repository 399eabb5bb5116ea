package gate

import (
	"reflect"
	"testing"

	"github.com/yourcall/yourcall/app/words"
)

func TestWhatIsLeftOfATotalIsStillMoney(t *testing.T) {
	covers := func(amount string) words.Phrase {
		return words.New("tools.covers_spend", "name", "pay", "target", "a").With("amount", words.Money(amount, "EUR"))
	}
	got := permissions{{Covers: covers("49.99"), Left: "9.5"}}.list()[0].Covers
	if want := covers("9.5"); !reflect.DeepEqual(got, want) {
		t.Errorf("the list has %+v; want %+v", got, want)
	}
}
