package drive

import (
	"encoding/json"
	"testing"

	"github.com/yourcall/yourcall/app/words"
)

// SayIn returns a function that says a key in English or in a shipped language.
func SayIn(t testing.TB, code string) func(key string, pairs ...string) string {
	t.Helper()
	var c words.Catalogue
	if code == "en" {
		c = words.English()
	} else if err := json.Unmarshal(words.Translation(code), &c.Messages); err != nil {
		t.Fatal(err)
	}
	return func(key string, pairs ...string) string { return c.Say(words.New(key, pairs...)) }
}
