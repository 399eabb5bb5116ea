package provider

import (
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/wordstest"
)

func TestAHostCanReplaceAStreamsCauseUnlessItHoldsASecret(t *testing.T) {
	const key = "sk-fake-0123456789abcdef"
	src, err := New(Config{Kind: "openai", URL: "http://127.0.0.1:1/v1", Model: "m", Key: key})
	if err != nil {
		t.Fatal(err)
	}
	because := func(reason string) words.Phrase {
		return src.(*live).failedMidway(words.New("stream.cause.finish", "reason", reason))
	}
	if got := wordstest.Capitals(because("error")); !strings.HasSuffix(got, "TRY AGAIN. (FINISH REASON error)") {
		t.Errorf("got %q", got)
	}
	if sent := string(wire.Marshal(because(key))); strings.Contains(sent, key) {
		t.Errorf("the key is in %s", sent)
	}
}
