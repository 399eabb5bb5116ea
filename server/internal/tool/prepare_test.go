package tool

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

func declared(t Tool, schema string) *Tool {
	if t.Name == "" {
		t.Name = "do_it"
	}
	t.Schema, t.Run = json.RawMessage(schema), Missing("x").Run
	return &t
}

func problem(p Prepared) string {
	if p.Call.Problem == nil {
		return ""
	}
	return p.Call.Problem.Text
}

func note(p Prepared) string {
	if p.Call.Note == nil {
		return ""
	}
	return p.Call.Note.Text
}

// says reports whether got has want in it, where wanting nothing means that there is nothing.
func says(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestCheckAndAsks(t *testing.T) {
	for _, test := range []struct {
		tool    *Tool
		problem string
		asks    bool
	}{
		{declared(Tool{Effect: wire.Reads}, ``), "", false},
		{declared(Tool{Effect: wire.Reads}, `{"effect":"reads","requires_confirmation":false}`), "", false},
		{declared(Tool{Effect: wire.Reads, RequiresConfirmation: true}, ``), "", true},
		{declared(Tool{}, ``), "", true},
		{declared(Tool{Effect: wire.Changes}, ``), "", true},
		{declared(Tool{Effect: wire.Sends}, `{"requires_confirmation":false}`), "", true},
		{declared(Tool{Effect: wire.Deletes}, ``), "", true},
		{declared(Tool{Effect: wire.Spends}, ``), "", true},
		{declared(Tool{Effect: "Reads"}, ``), "is not reads", true},
		{declared(Tool{}, `{"effect":"reads"}`), "its schema has the effect", true},
		{declared(Tool{Effect: wire.Reads}, `{"effect":"deletes"}`), "its schema has the effect", true},
		{declared(Tool{Effect: wire.Reads}, `{"effect":["reads"]}`), "its schema has the effect", true},
		{declared(Tool{Effect: wire.Reads}, `{"requires_confirmation":true}`), "requires_confirmation", true},
		{declared(Tool{Effect: wire.Reads}, `{"requires_confirmation":"no"}`), "requires_confirmation", true},
		{declared(Tool{Effect: wire.Reads}, `{"type":7}`), "cannot be used", true},
		{declared(Tool{Name: "a b"}, ``), "a name is", true},
		{&Tool{Name: "a"}, "no Run", true},
	} {
		if err := test.tool.Check(); !says(errorText(err), test.problem) || test.tool.Asks() != test.asks {
			t.Errorf("%q %s: %v, asks %v", test.tool.Effect, test.tool.Schema, err, test.tool.Asks())
		}
	}
}

func TestASchemaLoadsNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{server.URL, "file://" + filepath.ToSlash(file)} {
		tool := declared(Tool{}, `{"$ref":"`+address+`"}`)
		if err := tool.Check(); !says(errorText(err), "only point inside") || problem(tool.Prepare(t.Context(), `{}`)) == "" {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestFingerprint(t *testing.T) {
	const schema = `{"type":"object","required":["a"]}`
	base := declared(Tool{}, schema).Fingerprint()
	if declared(Tool{Description: "new"}, `{ "required": ["a"], "type": "object" }`).Fingerprint() != base {
		t.Error("layout changes it")
	}
	// Journals hold fingerprints, so that of a tool with no Origin must never change.
	stored := sha256.Sum256([]byte(`["","do_it",{"required":["a"],"type":"object"},"","","",""]` + "\n"))
	if base != hex.EncodeToString(stored[:]) || declared(Tool{Origin: "x"}, schema).EarlierFingerprint() != base {
		t.Error("stored permissions would lapse")
	}
	for _, other := range []*Tool{
		declared(Tool{Name: "b"}, schema), declared(Tool{Server: "s"}, schema), declared(Tool{Effect: wire.Reads}, schema),
		declared(Tool{Target: "a"}, schema), declared(Tool{}, `{"type":"object"}`), declared(Tool{Origin: "x"}, schema),
	} {
		if other.Fingerprint() == base {
			t.Errorf("%+v keeps it", other)
		}
	}
}

func TestAProblemStillHasItsSentenceAndPayload(t *testing.T) {
	tool := declared(Tool{Effect: wire.Changes, Target: "path", Sentence: "Fix {path}"}, `{
		"properties": {"path":{"type":"string"}, "n":{"minimum":1}, "kind":{}, "id":{}, "ID":{},
			"edits":{"items":{"$ref":"#/$defs/edit"}}, "env":{"additionalProperties":{"type":"string"}}},
		"required":["path"], "$defs":{"edit":{"properties":{"force":{"const":false}}}}}`)
	tool.Look = func(_ context.Context, arguments json.RawMessage) (Preview, error) {
		if strings.Contains(string(arguments), "panic") {
			panic("oops")
		}
		if strings.Contains(string(arguments), "refuse") {
			return Preview{Seen: []byte("x")}, errors.New("not there")
		}
		return Preview{}, nil
	}
	var all sync.WaitGroup
	for arguments, want := range map[string]string{
		`{"path":"a","id":1,"ID":2,"env":{"proxy":"a","PROXY":"b"}}`: "",
		`{"path":"a"`:                           "not valid JSON",
		`{"path":"a","path":"b"}`:               "repeated",
		`{}`:                                    "path is missing",
		`{"path":1,"n":0}`:                      "n must be at least 1; path must be text.",
		`{"path":"a","PATH":"b"}`:               "only by case",
		`{"path":"a","N":0}`:                    "only by case",
		`{"path":"a","\u212aind":0}`:            "only by case",
		`{"path":"a","edits":[{"Force":true}]}`: "only by case",
		`{"path":"a","x":{"to":1,"To":2}}`:      "only by case",
		`{"path":"a","n":1e99999999}`:           "too large to check",
		`{"path":"refuse"}`:                     "not there",
		`{"path":"panic"}`:                      "oops",
	} {
		all.Go(func() {
			p := tool.Prepare(t.Context(), arguments)
			if !says(problem(p), want) || p.Call.Sentence.IsZero() || p.Call.Payload[p.Call.Pieces-1].Text != arguments {
				t.Errorf("%s: %q in %+v", arguments, problem(p), p.Call)
			}
			if want != "" && (p.Target != "" || !p.Covers.IsZero() || p.Seen != nil) {
				t.Errorf("%s could be remembered", arguments)
			}
		})
	}
	all.Wait()
}

func TestWhatAPermissionIsTiedTo(t *testing.T) {
	spend := Tool{Effect: wire.Spends, Target: "to", Amount: "n", Currency: "in"}
	for _, test := range []struct {
		tool Tool
		a, b string
		same bool
	}{
		{Tool{Effect: wire.Sends, Target: "to"}, `{"to":"a","x":1}`, `{"to":"a","x":2}`, true},
		{Tool{Effect: wire.Sends, Target: "to"}, `{"to":"a"}`, `{"to":"b"}`, false},
		{Tool{Effect: wire.Sends, Target: "to"}, `{"to":["a"]}`, `{"to":"[\"a\"]"}`, false},
		{Tool{Effect: wire.Sends, Target: "to"}, `{"x":1}`, `{"x":2}`, false},
		{Tool{Effect: wire.Sends}, `{"to":"a","x":1}`, `{ "x":1, "to":"\u0061" }`, true},
		{Tool{Effect: wire.Sends}, `{"x":9007199254740992}`, `{"x":9007199254740993}`, false},
		{Tool{Target: "to"}, `{"to":"a","x":1}`, `{"to":"a","x":2}`, false},
		{spend, `{"to":"a","n":1,"in":"EUR"}`, `{"to":"a","n":2,"in":"EUR"}`, true},
		{spend, `{"to":"a","n":1,"in":"EUR"}`, `{"to":"a","n":1,"in":"USD"}`, false},
	} {
		tool := declared(test.tool, ``)
		a, b := tool.Prepare(t.Context(), test.a), tool.Prepare(t.Context(), test.b)
		if a.Target == "" || (a.Target == b.Target) != test.same {
			t.Errorf("%s and %s: %q and %q", test.a, test.b, a.Target, b.Target)
		}
	}
	for amount, want := range map[string]string{
		`12.50`: "12.50", `"3.5"`: "3.5", `1.25e2`: "125", `5e-2`: "0.05", `0`: "", `0.00`: "", `-1`: "", `"1/2"`: "", `"1e3"`: "", `null`: "", `1e300`: "",
	} {
		if p := declared(spend, ``).Prepare(t.Context(), `{"n":`+amount+`}`); p.Spend != want || (problem(p) != "") != (want == "") {
			t.Errorf("%s: %q, %s", amount, p.Spend, problem(p))
		}
	}
	if p := declared(Tool{Effect: wire.Spends}, ``).Prepare(t.Context(), `{}`); !p.Covers.IsZero() {
		t.Error("a spend of no known amount could be remembered")
	}
}

func TestMissing(t *testing.T) {
	tool := Missing("get.weather")
	p := tool.Prepare(t.Context(), `{"a":1,"A":2}`)
	result, err := tool.Run(t.Context(), Invocation{})
	if !tool.Asks() || p.Call.Effect != wire.Undeclared || problem(p) != "" || !says(result, "nothing ran") || err != nil {
		t.Errorf("%+v, %q, %v", p, result, err)
	}
	if want := "This call will not run, because this server has no tool named get.weather."; note(p) != want {
		t.Error(note(p))
	}
	tool.Unavailable = words.Phrase{} // as for a call that the agent's backend runs
	if p := tool.Prepare(t.Context(), `{}`); p.Call.Note != nil {
		t.Error(note(p))
	}
}
