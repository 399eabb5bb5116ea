package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

var (
	done        = backends.Reply{Text: "Done."}
	resultField = regexp.MustCompile(`tool_use_id|tool_call_id|function_call_output`)
)

func TestRequestsAfterADenialAndAnEdit(t *testing.T) {
	for kind, want := range map[string]string{
		"openai": `{"messages":[{"content":"Be brief.","role":"system"},{"content":"Write <a>.","role":"user"},` +
			`{"content":"I will.","reasoning_content":"Plan it.","role":"assistant","tool_calls":[{"function":{"arguments":"{\"path\":\"a.txt\",\"content\":\"one\"}","name":"write_file"},"id":"call00001","type":"function"}]},` +
			`{"content":"The person denied this call. Use b.","role":"tool","tool_call_id":"call00001"},` +
			`{"content":null,"reasoning_content":"","role":"assistant","tool_calls":[{"function":{"arguments":"{\"path\":\"edited\"}","name":"write_file"},"id":"call00002","type":"function"}]},` +
			`{"content":"Written.","role":"tool","tool_call_id":"call00002"}],"model":"model","stream":true,` +
			`"tools":[{"function":{"description":"Writes a file.","name":"write_file","parameters":{"properties":{"path":{"type":"string"}},"type":"object"}},"type":"function"}]}`,
		"anthropic": `{"max_tokens":8192,"messages":[{"role":"user","content":[{"text":"Write <a>.","type":"text"}]},` +
			`{"role":"assistant","content":[{"signature":"SIGNATURE","thinking":"Plan it.","type":"thinking"},{"text":"I will.","type":"text"},{"id":"call00001","input":{"path":"a.txt","content":"one"},"name":"write_file","type":"tool_use"}]},` +
			`{"role":"user","content":[{"content":"The person denied this call. Use b.","is_error":true,"tool_use_id":"call00001","type":"tool_result"}]},` +
			`{"role":"assistant","content":[{"id":"call00002","input":{"path":"edited"},"name":"write_file","type":"tool_use"}]},` +
			`{"role":"user","content":[{"content":"Written.","tool_use_id":"call00002","type":"tool_result"}]}],"model":"model","stream":true,"system":"Be brief.",` +
			`"tools":[{"description":"Writes a file.","input_schema":{"properties":{"path":{"type":"string"}},"type":"object"},"name":"write_file"}]}`,
	} {
		model := models[kind](t, backends.Reply{Thinking: "Plan it.", Text: "I will.", Calls: []backends.Call{writeA}}, backends.Reply{Calls: []backends.Call{writeA}}, done)
		c := open(t, provider.Config{Kind: kind, URL: model.URL, System: "Be brief."})
		equal(t, "prose", c.send("Write <a>.").Text, "I will.")
		c.answer(source.Denied, "Use b.").Calls[0].Arguments = `{"path":"edited"}`
		equal(t, "closing reply", c.answer(source.Ran, "Written.").Text, "Done.")
		// The mock has checked the signature.
		equal(t, kind, model.Requests()[2].Body, strings.Replace(want, "SIGNATURE", sent(model, "messages.1.content.0.signature"), 1))
	}
}

// The strict mocks are the assertion: each fails the test for a request that breaks a rule.
func TestAnyHistoryMakesAValidRequest(t *testing.T) {
	type target struct {
		source source.Source
		model  *backends.Backend
	}
	var targets []target
	states := []json.RawMessage{nil, []byte(`null`), []byte(`[1]`), []byte(`{"v":99}`)}
	for _, config := range []provider.Config{{Kind: "openai"}, {Kind: "openai", Model: "mistral-large"}, {Kind: "anthropic"}, {Kind: "openai-responses"}} {
		first := backends.Reply{Thinking: "Hm.", Text: "héllo", Calls: []backends.Call{writeA, writeA}}
		model := models[config.Kind](t, append([]backends.Reply{first}, slices.Repeat([]backends.Reply{done}, 5000)...)...)
		config.URL = model.URL
		c := open(t, config)
		states, targets = append(states, c.send("hi").State), append(targets, target{c.source, model})
	}
	deep := strings.Repeat(`{"a":`, 500) + "1" + strings.Repeat("}", 500)
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "text") }
		history := []source.Message{{ID: "first", FromUser: true, Text: "hi"}}
		calls := 0
		for i := range rapid.IntRange(0, 6).Draw(t, "messages") {
			m := source.Message{ID: fmt.Sprint(i), FromUser: true, Text: "more"}
			if rapid.IntRange(0, 2).Draw(t, "role") > 0 {
				m.FromUser, m.Text, m.State = false, pick("", " \n", "h", "héééé", "partial "), rapid.SampledFrom(states).Draw(t, "state")
				for range rapid.IntRange(0, 3).Draw(t, "calls") {
					calls++
					m.Calls = append(m.Calls, source.Call{
						ID: fmt.Sprint("c_", calls), ProviderID: pick("", "call_0", "functions.f:0", "abcdefghi", "toolu_01"),
						Name: pick("write_file", "", "a.b c", strings.Repeat("n", 200)), Arguments: pick("{}", "", `{"a":`, "[]", "null", `{"a":1}{}`, deep),
						Outcome:  source.Outcome(pick("ran", "failed", "denied", "dropped", "unasked", "approved")),
						Approval: pick("", `{"approvalId":"a"}`), Result: pick("", " ", "result"),
					})
				}
			}
			history = append(history, m)
		}
		for _, target := range targets {
			if _, err := target.source.Step(context.Background(), source.Request{History: history}, func(stream.Event) {}); err != nil {
				t.Fatal(err)
			}
			if got := len(resultField.FindAllString(sent(target.model, "@this"), -1)); got != calls {
				t.Fatalf("%d results for %d calls", got, calls)
			}
		}
	})
}

func TestEverySavedStreamCanBeAnswered(t *testing.T) {
	files, _ := filepath.Glob("../../../../../shared/streams/*/*--*")
	if len(files) == 0 {
		t.Skip("the test needs ../shared/streams")
	}
	for _, file := range files {
		name := filepath.Base(file)
		kind := strings.TrimSuffix(strings.Split(name, "--")[0], "-chat")
		if models[kind] == nil || strings.HasSuffix(name, ".expect.json") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			reply := backends.Recorded(t, filepath.Join(filepath.Base(filepath.Dir(file)), name))
			model := models[kind](t, reply, reply, done)
			c := open(t, provider.Config{Kind: kind, URL: model.URL})
			fails := strings.Contains(name, "error") || strings.Contains(name, "length-")
			if err := c.try("hi"); (err != nil) != fails {
				t.Errorf("got the error %v", err)
			}
			c.settle(source.Denied, "No.")
			_ = c.step() // the same stream again, so each id is reused
			equal(t, "closing reply", c.send("Again.").Text, "Done.")
		})
	}
}

func TestStopClosesTheRequestAndLeavesAValidHistory(t *testing.T) {
	for kind, start := range models {
		for _, stopAt := range []stream.Kind{stream.Text, stream.CallBegun} {
			for _, crash := range []bool{false, true} {
				model := start(t, backends.Reply{Thinking: "Hm.", Text: "Half a sentence", Calls: []backends.Call{writeA}, Unfinished: true}, done)
				c := open(t, provider.Config{Kind: kind, URL: model.URL})
				c.stopAt = stopAt
				if err := c.try("hi"); !errors.Is(err, context.Canceled) {
					t.Fatalf("got %v, want the context's error", err)
				}
				if crash {
					c.last().State = nil
				}
				c.send("Go on.")
				contains(t, "the next request", sent(model, "@this"), "Half a s", "Go on.")
			}
		}
	}
}

func TestRetryDoesNotAskAgainForWhatWasShown(t *testing.T) {
	model := backends.OpenAI(t, done)
	c := open(t, provider.Config{Kind: "openai", URL: model.URL})
	c.History = []source.Message{{FromUser: true, Text: "one"}, {}, {FromUser: true, Text: "two"}, {Text: "Shown"}}
	c.answer("", "")
	equal(t, "messages", sent(model, "messages.#.content"),
		`["one\n\ntwo","Shown","Your last reply was cut off, or was no answer. Go on from where it stopped, without repeating it."]`)
}

func TestMalformedArgumentsAreNotSentAsTheyAre(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"a":"\ud800","n":1.50,"n":12345678901234567890}`:                "{\"a\":\"\ufffd\",\"n\":12345678901234567890}",
		`{"a":` + strings.Repeat("[", 64) + strings.Repeat("]", 64) + "}": "{}",
	} {
		model := backends.Anthropic(t, backends.Reply{Calls: []backends.Call{{Name: "f", Arguments: arguments}}}, done)
		c := open(t, provider.Config{Kind: "anthropic", URL: model.URL})
		c.send("hi")
		c.answer(source.Dropped, "Malformed.")
		equal(t, "input", sent(model, "messages.1.content.0.input"), want)
	}
}

func TestAToolWhoseNameNoModelAcceptsIsStillOffered(t *testing.T) {
	for kind, path := range map[string]string{"openai": "tools.0.function.name", "anthropic": "tools.0.name"} {
		tools := []source.Tool{{Name: "files.read"}, {Name: "files_read", Schema: []byte(`{"type":"object"}`)}}
		model := models[kind](t, done)
		c := open(t, provider.Config{Kind: kind, URL: model.URL})
		c.Tools = tools
		c.send("hi")
		c.use(provider.Config{Kind: kind, URL: models[kind](t, backends.Reply{Calls: []backends.Call{{Name: sent(model, path)}}}, done).URL})
		equal(t, "name", c.send("Read it.").Calls[0].Name, "files.read")
		c.answer(source.Ran, "")
	}
}
