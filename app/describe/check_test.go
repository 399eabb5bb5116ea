package describe

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

func nested(depth int) string {
	return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

func sized(bytes int) string { return `{"a":"` + strings.Repeat("x", bytes-8) + `"}` }

func TestCheck(t *testing.T) {
	for want, all := range map[string][]string{
		"": {
			`{}`, " {\r\n\t\"a\" : 1 , \"b\":[ true,null,-1e9 ] } ", `{"a":{"a":1},"b":{"a":1},"A":2}`, `{"a":"\ud83d\ude00"}`,
			`{"a":"\\ud800","b":"\"}"}`, nested(wire.MaxDepth), sized(wire.MaxProposalBytes),
		},
		"tools.unfinished": {``, `  `, `{"a":"b`, `{"a":1`},
		"tools.not_json":   {`{a:1}`, `{"a":1,}`, "{\"a\":\"\n\"}", "\uFEFF{}", `{"a":NaN}`},
		"tools.trailing":   {`{}{}`, `{"a":1} x`},
		"tools.not_object": {`[]`, `null`, `1`, `"{}"`},
		"tools.repeated":   {`{"a":1,"a":1}`, `{"a":1,"\u0061":2}`, `{"x":[{"/":1,"b":2,"\/":3}]}`, `{"":1,"":2}`},
		"tools.not_unicode": {
			"{\"a\":\"\xff\"}", `{"a":"\ud800"}`, `{"a":"\udc00"}`, `{"a":"\ud800x\udc00"}`, `{"a":"\ud800\ud800\udc00"}`, `{"\udfff":1}`,
		},
		"tools.too_deep":  {nested(wire.MaxDepth + 1), nested(9000), nested(1_000_000)},
		"tools.too_large": {sized(wire.MaxProposalBytes + 1)},
	} {
		for _, arguments := range all {
			var got words.Phrase
			err := Check(arguments)
			if errors.As(err, &got); got.Key != want || (err == nil) != (want == "") || err != nil && got.Text == got.Key {
				t.Errorf("%.40q: got %v, want %q", arguments, err, want)
			}
		}
	}
	if err := Check(`{"é":x}`); !strings.Contains(err.Error(), "character 6 ") {
		t.Error(err)
	}
}

func TestFieldsAndJoin(t *testing.T) {
	fields := Fields(`{"z":"a\n<b>", "n": 1.50, "o":{"k": [1]}, "s":"1"}`)
	want := []Field{{"z", "a\n<b>", false}, {"n", "1.50", true}, {"o", `{"k": [1]}`, true}, {"s", "1", false}}
	if !reflect.DeepEqual(fields, want) {
		t.Fatalf("%+v", fields)
	}
	if got, err := Join(fields); got != `{"z":"a\n<b>","n":1.50,"o":{"k": [1]},"s":"1"}` || err != nil {
		t.Error(got, err)
	}
	if got := Fields(`{"a":1,"a":2}`); got != nil {
		t.Error(got)
	}
	for _, bad := range []Field{
		{"n", "", true}, {"n", "1,5", true}, {"n", `1,"other":2`, true}, {"n", `{"a":1,"a":2}`, true}, {"n", "\xff", false}, {"z", "again", false},
	} {
		var problem words.Phrase
		if got, err := Join([]Field{want[0], bad}); got != "" || !errors.As(err, &problem) || problem.Args["name"] != bad.Name {
			t.Errorf("%+v: %q, %v", bad, got, err)
		}
	}
}

func FuzzArguments(f *testing.F) {
	for _, seed := range []string{`{"a":[1,{"b":"\u00e9\n"}],"c":{}}`, `{"a":"\ud800"}`, `{"a":1} `, `[`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		pieces := joined(t, Payload(arguments))
		if raw := pieces[len(pieces)-1]; raw.Kind != wire.Raw || raw.Text != arguments {
			t.Fatalf("Raw is %q", raw.Text)
		}
		var before, after any
		if Check(arguments) != nil || json.Unmarshal([]byte(arguments), &before) != nil {
			return
		}
		again, err := Join(Fields(arguments))
		if err != nil || json.Unmarshal([]byte(again), &after) != nil || !reflect.DeepEqual(before, after) {
			t.Fatalf("editing nothing gives %q, %v", again, err)
		}
	})
}
