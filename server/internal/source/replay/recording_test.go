package replay

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
)

func chatCall(index int, name, arguments string) string {
	return fmt.Sprintf(`{"choices":[{"delta":{"tool_calls":[{"index":%d,"function":{"name":%q,"arguments":%q}}]}}]}`, index, name, arguments)
}

const chatEnd = `{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`

func TestARecordingKeepsItsOwnChunksAndTimes(t *testing.T) {
	for name, c := range map[string]struct {
		events       []string
		chunks, said string
	}{
		"two calls": {
			[]string{chatCall(0, "f", ""), chatCall(0, "", `{"a"`), chatCall(0, "", `:"é`), chatCall(0, "", `"}`), chatCall(1, "g", "{}"), chatEnd},
			`1s f.name f, 2s f.arguments {"a", 3s f.arguments :"é, 4s f.end "}, 5s g.name g, 5s g.end {}, 6s f.close , 6s g.close `, `[f{"a":"é"}][g{}]`,
		},
		"all so far each time": {
			[]string{chatCall(0, "f", `{"a"`), chatCall(0, "", `{"a":1`), chatCall(0, "", `{"a":1}`), chatEnd},
			`1s f.name f, 1s f.arguments {"a", 2s f.arguments :1, 3s f.end }, 4s f.close `, `[f{"a":1}]`,
		},
		"cut off": {
			[]string{chatCall(0, "f", `{"a"`), chatCall(0, "", `:1`)},
			`1s f.name f, 1s f.arguments {"a", 2s f.end :1`, `[f{"a":1 cut]`,
		},
		"no arguments": {[]string{chatCall(0, "f", ""), chatEnd}, `1s f.name f, 2s f.end {}`, `[f{}]`},
		"another format": {
			[]string{
				`{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"f"}`, `{"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"{\"a\":"}`,
				`{"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"1}"}`, `{"type":"TOOL_CALL_END","toolCallId":"c"}`,
			},
			`1s f.name f, 2s f.arguments {"a":, 3s f.end 1}, 4s f.close `, `[f{"a":1}]`,
		},
	} {
		path := t.TempDir() + "/r.sse"
		record(t, path, c.events...)
		scenario, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		synctest.Test(t, func(t *testing.T) {
			var chunks []string
			start := time.Now()
			_, _ = Play(t.Context(), Options{Scenario: scenario}, source.Request{}, func(c Chunk) {
				chunks = append(chunks, fmt.Sprint(time.Since(start), " ", c.info().Name, " ", c.Text))
			})
			if got := strings.Join(chunks, ", "); got != c.chunks {
				t.Errorf("%s:\n got %s\nwant %s", name, got, c.chunks)
			}
			equal(t, playStep(t, Options{Scenario: scenario, Jitter: jitter.Chaos}).said, c.said)
		})
	}
}

func TestVeryManyPartsOfArgumentsAreJoinedAndStayWhole(t *testing.T) {
	const parts = 30_000
	scenario, err := Parse("r.jsonl", []byte(chatCall(0, "f", `{"a":"`)+strings.Repeat("\n"+chatCall(0, "", "é"), parts)+"\n"+chatCall(0, "", `"}`)+"\n"+chatEnd))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	chunks := 0
	_, _ = Play(t.Context(), Options{Scenario: scenario}, source.Request{}, func(c Chunk) { chunks++; text.WriteString(c.Text) })
	if text.String() != `f{"a":"`+strings.Repeat("é", parts)+`"}` || chunks < 20_000 || chunks > 20_100 {
		t.Errorf("%d bytes in %d chunks", text.Len(), chunks)
	}
}

func TestChunkNamesHoldsEveryNameThatPlays(t *testing.T) {
	branches := script(t, branching).Scenario
	equal(t, strings.Join(branches.ChunkNames(jitter.None), " "), "text f.name f.arguments f.end g.name g.end")
	equal(t, slices.Contains(branches.ChunkNames(jitter.Split), "g.arguments"), true)
	synctest.Test(t, func(t *testing.T) {
		for _, s := range append(Builtin(), script(t, held).Scenario) {
			for _, profile := range jitter.Profiles() {
				names := s.ChunkNames(profile)
				playTurn(t, Options{Scenario: s, Jitter: profile, Pace: func(_ context.Context, c ChunkInfo) error {
					if !slices.Contains(names, c.Name) {
						t.Errorf("%s under %s plays %s, which %q lacks", s.Name, profile, c.Name, names)
					}
					return nil
				}}, user("go"))
			}
		}
	})
}
