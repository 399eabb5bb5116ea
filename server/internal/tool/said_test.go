package tool

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/wordstest"
)

func TestAHostCanReplaceEveryWordOfAProblem(t *testing.T) {
	problem := func(schema, arguments string) words.Phrase {
		return *declared(Tool{}, schema).Prepare(t.Context(), arguments).Call.Problem
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for want, phrase := range map[string]words.Phrase{
		"THE ARGUMENTS DON'T FIT THE TOOL'S SCHEMA: a MUST BE TRUE OR FALSE, A NUMBER OR TEXT; b IS MISSING.": problem(
			`{"properties":{"a":{"type":["boolean","number","string"]}},"required":["b"]}`, `{"a":[]}`),
		`THE ARGUMENTS DON'T FIT THE TOOL'S SCHEMA: a MUST BE "x", 2, 3, 4, 5, 6, 7, 8, 9, 10 OR 1 OTHER VALUE.`: problem(
			`{"properties":{"a":{"enum":["x",2,3,4,5,6,7,8,9,10,11]}}}`, `{"a":0}`),
		"THIS CALL WILL NOT RUN, BECAUSE THIS SERVER HAS NO TOOL NAMED x.": *Missing("x").Prepare(t.Context(), "{}").Call.Note,
		"THE CALL WAS STOPPED BEFORE IT DID ANYTHING":                      words.Of(Stopped(ended)),
	} {
		if got := wordstest.Capitals(phrase); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALongResultOrErrorStaysPlainText(t *testing.T) {
	long := words.New("mcp.content.link", "address", strings.Repeat("x", maxSaidBytes))
	call := Invocation{Say: func(p words.Phrase) { t.Errorf("said %.40s", p.Text) }}
	if call.Result(long) != long.Text || call.Result(words.Plain("output")) != "output" {
		t.Error("the text changed")
	}
	if err := Failure(long); errors.As(err, new(words.Phrase)) || err.Error() != long.Text {
		t.Errorf("%T", err)
	}
}
