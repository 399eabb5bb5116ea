package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// played is one step as the gate would see it.
type played struct {
	said   string // prose, then each call
	events []stream.Event
	times  []time.Duration
	calls  []source.Call
	reply  source.Reply
	err    error
}

func playStep(t *testing.T, o Options, history ...source.Message) (p played) {
	start := time.Now()
	p.reply, p.err = New(o).Step(t.Context(), source.Request{History: history}, func(e stream.Event) {
		p.events, p.times = append(p.events, e), append(p.times, time.Since(start))
		p.said += e.Text
		if e.Kind == stream.CallEnded {
			p.said += "[" + e.Name + e.Arguments + e.Approval + map[bool]string{true: " cut"}[e.Cut] + "]"
			p.calls = append(p.calls, source.Call{Name: e.Name, Outcome: source.Ran})
		}
	})
	return p
}

// playTurn allows every call, and joins the steps with "|".
func playTurn(t *testing.T, o Options, history ...source.Message) string {
	var steps []string
	for {
		p := playStep(t, o, history...)
		if steps = append(steps, p.said); p.err != nil || p.reply.Last || p.calls == nil {
			return strings.Join(steps, "|")
		}
		history = append(history, source.Message{Calls: p.calls})
	}
}

func user(text string) source.Message { return source.Message{FromUser: true, Text: text} }

func answered(outcome source.Outcome, reason string) source.Message {
	return source.Message{Calls: []source.Call{{Outcome: outcome, Reason: reason}}}
}

func script(t *testing.T, text string) Options {
	t.Helper()
	scenario, err := Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Options{Scenario: scenario}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBuiltinsAreBriskAndJitterChangesNoWord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, s := range Builtin() {
			start := time.Now()
			want := playTurn(t, Options{Scenario: s}, user("anything"))
			brisk := time.Since(start)
			if brisk > 600*time.Millisecond {
				t.Errorf("%s takes %v", s.Name, brisk)
			}
			equal(t, playTurn(t, Options{}, user(s.Prompt)), want)
			equal(t, playTurn(t, Options{}, user(" "+s.Name+"\n")), want)
			for _, p := range jitter.Profiles() {
				for seed := range int64(5) {
					start = time.Now()
					equal(t, playTurn(t, Options{Scenario: s, Jitter: p, Seed: seed}, user("x")), want)
					if added := time.Since(start) - brisk; p == jitter.Chaos && added > 10*time.Second {
						t.Errorf("chaos adds %v to %s", added, s.Name)
					}
				}
			}
		}
		equal(t, len(Suggestions(nil)), 8)
		equal(t, Suggestions(Named("refund"))[0].Name, "refund")
	})
}

func TestThreeToolsUnderEachProfile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Its events are begun, named and ended for each of the three calls.
		second := func(p jitter.Profile) []time.Duration {
			step := playStep(t, Options{Jitter: p, Seed: 3}, user("hello"), answered(source.Ran, ""))
			equal(t, strings.HasPrefix(step.said, `[read_file{"path":"package.json"}][run_command{"cmd":"rm -rf build"}][write_file{"path":"NOTES.md",`), true)
			equal(t, reflect.DeepEqual(step.times, playStep(t, Options{Jitter: p, Seed: 3}, user("again"), answered(source.Ran, "")).times), true)
			return step.times
		}
		for p, shows := range map[jitter.Profile]func(at []time.Duration) bool{
			jitter.Slow:  func(at []time.Duration) bool { return at[8] > 600*time.Millisecond },
			jitter.Burst: func(at []time.Duration) bool { return at[0] > 250*time.Millisecond && at[8]-at[0] < defaultStepTime },
			jitter.Stall: func(at []time.Duration) bool { return at[2]-at[1] > 1500*time.Millisecond },
			jitter.Split: func(at []time.Duration) bool { return at[1]-at[0] > 80*time.Millisecond },
			jitter.Late:  func(at []time.Duration) bool { return at[7] < defaultStepTime && at[8]-at[7] > 2900*time.Millisecond },
			jitter.Chaos: func(at []time.Duration) bool { return at[1] > at[0] && at[8]-at[7] > 1200*time.Millisecond },
		} {
			if at := second(p); !shows(at) {
				t.Errorf("%s: %v", p, at)
			}
		}
	})
}

const branching = `
version: 1
turns:
  - when: Weather
    steps: [say: Sunny.]
steps:
  - say: One.
    calls:
      - tool: f
        arguments: {z: 12.50, a: [true, null, "<7>", 2026-01-02], z: 12345678901234567890123}
    denied:
      - calls: [{tool: g, arguments: '{"x": '}]
      - say: Other.
  - say: |
      Two
      lines.
`

func TestScriptFindsItsStepFromHistory(t *testing.T) {
	o := script(t, "interval: 0s"+branching)
	equal(t, playTurn(t, o, user("go")), `One.[f{"z":12.50,"a":[true,null,"<7>","2026-01-02"],"z":12345678901234567890123}]|Two`+"\nlines.\n")
	equal(t, playTurn(t, o, user("go"), answered(source.Denied, "no")), `[g{"x": ]|Other.`)
	equal(t, playTurn(t, o, user("go"), answered(source.Denied, "")), "Two\nlines.\n")
	equal(t, playTurn(t, o, user("go"), answered(source.Ran, ""), user("the WEATHER?")), "Sunny.")
	equal(t, playTurn(t, o, user("go"), answered(source.Ran, ""), answered(source.Ran, "")), "")
	equal(t, playTurn(t, o, user("go"), source.Message{Text: "On"}), playTurn(t, o, user("go")))
}

func TestScriptAsPeopleSaveIt(t *testing.T) {
	const text = "interval: 0s" + branching
	want := playTurn(t, script(t, text), user("go"))
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for _, saved := range []string{crlf, "\uFEFF" + crlf, "\xff\xfe" + strings.Join(strings.Split(crlf, ""), "\x00") + "\x00", "# mine\n\n---\n" + text + "---\n"} {
		scenario, err := Parse("upload.txt", []byte(saved))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, playTurn(t, Options{Scenario: scenario}, user("go")), want)
	}
}

var badScripts = map[string]string{
	"":                                     "1: the script is empty",
	"- a":                                  "1: a script is not a mapping",
	"name: x":                              "1: the script has no steps",
	"new: 1\nversion: 2":                   "2: this yourcall reads scripts of version 1 only",
	"steps:\n\t- say: a":                   "2: found character that cannot start any token",
	"steps:\n- say: caf\xe9":               "2: this is not UTF-8 text",
	"steps:\n- sya: a":                     `2: a step has no key "sya"`,
	"steps:\n- say: a\n  say: b":           "3: say is given twice",
	"steps: []":                            "1: steps is not a list with items",
	"steps:\n- {}":                         "2: the step does nothing",
	"steps:\n- say: a\n- say: b":           "3: this step can never play",
	"steps:\n- say: [pause: 5]":            "2: pause is not a time",
	"steps:\n- say: a\n  chunk: 0":         "3: chunk is not a count",
	"steps:\n- say: a\n  denied: [say: b]": "3: the step has no call to deny",
	"steps:\n- calls:\n  - arguments: {}":  "3: the call names no tool",
	"steps:\n- calls: [{tool: f, arguments: {a: 007}}]": "2: 007 may be a number or text",
	"steps:\n- calls: [{tool: f, arguments: &a [*a]}]":  "2: this is nested more than 256 deep",
	"steps: &s\n- calls: [tool: f]\n  denied: *s":       "1: this is nested more than 256 deep",
	"steps:\n- say: [a]\n  repeat: 2000000000":          "2: the script unfolds to more than 100 MB",
	"steps:\n- say: a\n  repeat: 2000000000":            "2: the script unfolds to more than 100 MB",
	"steps: [say: a]\n---\nsteps: [say: b]":             "2: a second YAML document begins",
}

func TestBadScriptsNameLineAndCause(t *testing.T) {
	for text, want := range badScripts {
		if _, err := Parse("s.yaml", []byte(text)); !strings.HasPrefix(fmt.Sprint(err), "s.yaml:"+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestIntervalDoesNotDriftBehindASlowReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := script(t, "interval: 5ms\nsteps:\n- say: [a, ' b']\n  repeat: 250")
		for speed, want := range map[float64]time.Duration{0: 2501 * time.Millisecond, 2: 1251 * time.Millisecond} {
			o.Speed = speed
			start, tokens := time.Now(), 0
			_, _ = New(o).Step(t.Context(), source.Request{}, func(stream.Event) { tokens++; time.Sleep(time.Millisecond) })
			equal(t, tokens, 500)
			equal(t, time.Since(start), want)
		}
	})
}

const held = `
interval: 10ms
chunk: 4
steps:
  - say: [探します, pause: 1s, hold: first, b]
    calls:
      - {tool: f, arguments: {x: 1}, hold: second}
`

func TestPaceSeesEveryChunkAndHoldsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := script(t, held)
		equal(t, fmt.Sprint(playStep(t, o).times), "[10ms 1.02s 1.03s 1.03s 1.05s]")
		var seen []string
		o.Pace = func(_ context.Context, c ChunkInfo) error {
			if seen = append(seen, fmt.Sprint(c.Index, " ", c.Name, " ", c.Summary)); c.Hold {
				time.Sleep(time.Minute)
			}
			return nil
		}
		equal(t, fmt.Sprint(playStep(t, o).times), "[10ms 1m1.02s 1m1.03s 1m1.03s 2m1.05s]")
		equal(t, strings.Join(seen, ", "), `0 text "探します", 1 first "b", 2 f.name "f", 3 second "{\"x\"", 4 f.end ":1}"`)

		lost := errors.New("lost")
		o.Pace = func(_ context.Context, c ChunkInfo) error { return map[string]error{"second": lost}[c.Name] }
		p := playStep(t, o)
		equal(t, p.said, "探しますb[f{} cut]")
		equal(t, p.err, lost)
	})
}

func TestStopEndsAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		events := 0
		_, err := New(script(t, held)).Step(ctx, source.Request{}, func(stream.Event) { events++ })
		equal(t, err, context.DeadlineExceeded)
		equal(t, events, 1)
	})
}

func TestCutsAndErrors(t *testing.T) {
	p := playStep(t, script(t, "steps:\n- calls: [{tool: f, arguments: {x: 123}, cut: true}]"))
	equal(t, p.said, `[f{"x": cut]`)
	equal(t, p.err, nil)
	o := script(t, "steps:\n- calls: [tool: f]\n  error: Overloaded")
	for _, history := range [][]source.Message{{user("go")}, {user("go"), answered(source.Dropped, "")}} {
		phrase, _ := errors.AsType[words.Phrase](playStep(t, o, history...).err)
		equal(t, phrase.Args["cause"], "Overloaded")
	}
}

func record(t *testing.T, path string, events ...string) {
	t.Helper()
	var file strings.Builder
	for i, event := range events {
		_ = stream.WriteChunk(&file, stream.Chunk{Data: []byte(event), At: time.Duration(i+1) * time.Second})
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(file.String()), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestRecordedFolder(t *testing.T) {
	dir := t.TempDir()
	say := func(text string) string { return `{"type":"text-delta","delta":"` + text + `"}` }
	record(t, dir+"/new/001-01.sse", say("a"), `{"type":"tool-input-available","toolCallId":"c","toolName":"f","input":{}}`, `{"type":"tool-approval-request","toolCallId":"c"}`)
	record(t, dir+"/new/001-02.sse", `{"type":"tool-output-available","toolCallId":"c"}`, say("b"))
	record(t, dir+"/new/1000-01.sse", say("d"))
	record(t, dir+"/new/999-01.sse", say("c"))
	record(t, dir+"/old/001-01.sse", say("old"))
	if err := os.Chtimes(dir+"/old/001-01.sse", time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		for path, want := range map[string]string{"": "a[f{}]|b c d a[f{}]|b", "/old": "old old old old", "/new/001-01.sse": "a[f{}] a[f{}] a[f{}] a[f{}]"} {
			scenario, err := Open(dir + path)
			if err != nil {
				t.Fatal(err)
			}
			var turns []string
			for n := range 4 {
				turns = append(turns, playTurn(t, Options{Scenario: scenario}, slices.Repeat([]source.Message{user("go")}, n+1)...))
			}
			equal(t, strings.Join(turns, " "), want)
		}
		scenario, _ := Open(dir)
		equal(t, fmt.Sprint(playStep(t, Options{Scenario: scenario}, user("go")).times), "[1s 2s 2s 3s]")
		equal(t, len(playStep(t, Options{Scenario: scenario}, user("go"), answered(source.Ran, "")).events), 1)
	})
	for path, want := range map[string]string{t.TempDir(): "holds no recording", "three-tool": "one of three-tools, read-env"} {
		if _, err := Open(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestRecordedCallThatItsBackendRanIsNeverProposed(t *testing.T) {
	scenario, err := Parse("r.jsonl", []byte(`{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"f"}
{"type":"TOOL_CALL_RESULT","toolCallId":"c","content":"ok"}`))
	if err != nil {
		t.Fatal(err)
	}
	events := playStep(t, Options{Scenario: scenario}, user("go")).events
	if want := (stream.Event{Kind: stream.CallRan, ID: "c", Name: "f", Arguments: "{}", Result: "ok"}); !slices.Equal(events, []stream.Event{want}) {
		t.Fatalf("%+v", events)
	}
}

func TestTheManualsScriptsParse(t *testing.T) {
	manual, _ := os.ReadFile("../../../../docs/scenarios.md")
	examples := strings.Split(string(manual), "```yaml")[1:]
	equal(t, len(examples) > 0, true)
	for _, example := range examples {
		text, _, _ := strings.Cut(example, "```")
		script(t, text)
	}
}

func TestSharedStreamsReplayAsTheyRead(t *testing.T) {
	paths, _ := filepath.Glob("../../../../../shared/streams/*/*--*.[sj]s[eo]*")
	if paths = slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, ".json") }); len(paths) == 0 {
		t.Skip("../shared/streams is not beside the repository")
	}
	synctest.Test(t, func(t *testing.T) {
		for i, path := range paths {
			recording, _ := stream.Open(path)
			scenario, err := Open(path)
			if err != nil {
				t.Fatal(err)
			}
			sent := map[int]string{}
			_, _ = Play(t.Context(), Options{Scenario: scenario}, source.Request{}, func(c Chunk) {
				if c.Part >= jitter.Arguments {
					sent[c.Call.Call] += c.Text
				}
			})
			for _, call := range recording.Reading().Calls {
				equal(t, sent[call.Call], call.Arguments)
			}
			start := time.Now()
			p := playStep(t, Options{Scenario: scenario, Jitter: jitter.Chaos, Seed: int64(i)}, user("go"))
			got, want := (&stream.Recording{Beats: []stream.Beat{{Events: p.events}}}).Reading(), recording.Reading()
			if got.Text != want.Text || !reflect.DeepEqual(got.Calls, want.Calls) || (p.err == nil) != (recording.Err == nil) || !p.reply.Last || time.Since(start) > 4*time.Second {
				t.Errorf("%s: %+v, %v after %v", path, got, p.err, time.Since(start))
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(branching))
	f.Add([]byte(held))
	for text := range badScripts {
		if !strings.Contains(text, "repeat") {
			f.Add([]byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		scenario, err := Parse("s.yaml", data)
		if err != nil {
			equal(t, strings.HasPrefix(err.Error(), "s.yaml:"), true)
			return
		}
		o := Options{Scenario: scenario, Speed: 1e15}
		want := playTurn(t, o, user("go"))
		o.Jitter = jitter.Chaos
		equal(t, playTurn(t, o, user("go")), want)
	})
}
