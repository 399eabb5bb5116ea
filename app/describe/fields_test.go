package describe

import (
	"errors"
	"testing"

	"github.com/yourcall/yourcall/app/words"
)

func TestAnEditSaysWhatAFieldNeeds(t *testing.T) {
	for _, test := range []struct{ was, typed, want string }{
		{`49.99`, `12,50`, "n must be a number, such as 12.5, with no commas, spaces or units."},
		{`-1`, ``, "n must be a number, such as 12.5, with no commas, spaces or units."},
		{`1`, `1,"other":2`, "n must be a number, such as 12.5, with no commas, spaces or units."},
		{`false`, `yes`, "n must be true or false."},
		{`[]`, `a, b`, `n must be a list in square brackets, such as ["one", 2].`},
		{`{}`, `{a: 1}`, "n must be names and values in curly brackets, with each name in double quotes."},
		{`null`, `x`, "n must be a number, true, false, null, or text in double quotes."},
	} {
		_, err := Edited(`{"s":"x","n":`+test.was+`}`, []string{"12,50", test.typed})
		var got words.Phrase
		if !errors.As(err, &got) || got.Text != test.want || got.Args["field"] != "n" {
			t.Errorf("%s for %s gave %+v", test.typed, test.was, err)
		}
	}
}

func TestAnEditKeepsLineEnds(t *testing.T) {
	got, err := Edited(`{"same":"a\rb","changed":"a\r\nb","n":1}`, []string{"a\nb", "a\nc", " 2 "})
	if want := `{"same":"a\rb","changed":"a\r\nc","n":2}`; got != want || err != nil {
		t.Errorf("got %s and %v", got, err)
	}
}
