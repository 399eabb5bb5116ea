package provider_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// smallModel counts a token for every four bytes, and refuses a request of more than it allows.
type smallModel struct {
	testing.TB
	config   provider.Config
	history  []source.Message
	requests []string // of the last step
	notices  []string
}

type refusal struct {
	status int
	body   string // {sent} and {allowed} stand for the counts
}

var bareRefusal = refusal{413, "<html>Too large</html>"}

func newSmallModel(t testing.TB, allowed int, r refusal) *smallModel {
	m := &smallModel{TB: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		m.requests = append(m.requests, string(body))
		if sent := len(body) / 4; sent > allowed {
			if strings.HasPrefix(r.body, "{") {
				w.Header().Set("Content-Type", "application/json")
			}
			w.WriteHeader(r.status)
			fmt.Fprint(w, strings.NewReplacer("{sent}", fmt.Sprint(sent), "{allowed}", fmt.Sprint(allowed)).Replace(r.body))
			return
		}
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Fine."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	t.Cleanup(server.Close)
	m.config = provider.Config{Kind: "openai", URL: server.URL, Model: "small"}
	return m
}

func (m *smallModel) add(message source.Message) {
	message.ID = fmt.Sprint("m", len(m.history))
	m.history = append(m.history, message)
}

func (m *smallModel) say(text string) { m.add(source.Message{FromUser: true, Text: text}) }

func (m *smallModel) called(c source.Call) {
	c.ID, c.Name = fmt.Sprint("c", len(m.history)), "read"
	m.add(source.Message{Calls: []source.Call{c}})
}

func (m *smallModel) read(name string, bytes int) {
	m.called(source.Call{Outcome: source.Ran, Arguments: "{}", Result: name + " starts " + filler(bytes/2) + name + " middle " + filler(bytes/2) + name + " ends"})
}

func filler(bytes int) string { return strings.Repeat("wörd and ", bytes/10) }

// step makes a new source each time, as a restart would.
func (m *smallModel) step() error {
	m.Helper()
	live, err := provider.New(m.config)
	if err != nil {
		m.Fatal(err)
	}
	m.requests = nil
	request := source.Request{History: m.history, Tools: []source.Tool{writeFile}, Notify: func(p words.Phrase) { m.notices = append(m.notices, p.Key) }}
	reply, err := live.Step(m.Context(), request, func(stream.Event) {})
	if err == nil {
		m.add(source.Message{Text: "Fine.", State: reply.State})
	}
	return err
}

// sent takes a step, and checks what its last request has and lacks.
func (m *smallModel) sent(has []string, lacks ...string) string {
	m.Helper()
	before, _ := json.Marshal(m.history)
	if err := m.step(); err != nil {
		m.Fatalf("after %d requests: %v", len(m.requests), err)
	}
	if after, _ := json.Marshal(m.history[:len(m.history)-1]); string(after) != string(before) {
		m.Error("the history itself was changed")
	}
	last := m.requests[len(m.requests)-1]
	for _, text := range slices.Concat(has, lacks) {
		if got := strings.Contains(last, text); got != slices.Contains(has, text) {
			m.Errorf("the request has %.40q: %v", text, got)
		}
	}
	calls, results := gjson.Get(last, "messages.#.tool_calls.#.id|@flatten").Value(), gjson.Get(last, "messages.#.tool_call_id").Value()
	if !reflect.DeepEqual(calls, results) || gjson.Get(last, "messages.0.role").Str != "user" || strings.Contains(last, "\uFFFD") {
		m.Errorf("calls %v with results %v, a bad start or a broken letter", calls, results)
	}
	return last
}

func TestEachWayOfSayingTooLongGetsAShorterRequest(t *testing.T) {
	const openAI = `{"error":{"message":"This model's maximum context length is {allowed} tokens. However, your messages resulted in {sent} tokens."}}`
	for name, r := range map[string]refusal{
		"OpenAI":     {400, openAI},
		"code alone": {400, `{"error":{"message":"No.","code":"context_length_exceeded"}}`},
		"Responses":  {400, `{"error":{"message":"Your input exceeds the context window of this model."}}`},
		"Anthropic":  {400, `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: {sent} tokens > {allowed} maximum"}}`},
		"with reply": {400, "{\"error\":{\"message\":\"input length and `max_tokens` exceed context limit: {sent} + 8192 > {allowed}\"}}"},
		"Gemini":     {400, `[{"error":{"code":400,"message":"The input token count ({sent}) exceeds the maximum number of tokens allowed ({allowed})."}}]`},
		"llama.cpp":  {400, `{"error":{"message":"try increasing it","type":"exceed_context_size_error","n_prompt_tokens":{sent},"n_ctx":{allowed}}}`},
		"OpenRouter": {400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"message\":\"prompt is too long: {sent} tokens \\u003e {allowed} maximum\"}"}}}`},
		"vLLM":       {400, `{"object":"error","message":"The decoder prompt (length {sent}) is longer than the maximum model length of {allowed}."}`},
		"a proxy":    bareRefusal,
		"with 200":   {200, openAI},
		"in stream":  {200, `data: {"choices":[{"delta":{"role":"assistant"}}]}` + "\n\ndata: " + openAI + "\n\n"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newSmallModel(t, 4096, r)
			m.say("Read it")
			m.read("log", 1<<20)
			last := m.sent([]string{"Read it", "log starts", "log ends", "left out"}, "log middle")
			if len(m.requests) > 5 || len(last) < 2500 {
				t.Errorf("%d requests, the last of %d bytes", len(m.requests), len(last))
			}
			m.say("And now?")
			if m.sent([]string{"And now?"}); len(m.requests) != 1 || !slices.Equal(m.notices, []string{"context.results_cut"}) {
				t.Errorf("the next message took %d requests, and the notices are %v", len(m.requests), m.notices)
			}
		})
	}
}

func TestNoOtherRequestIsSentAgain(t *testing.T) {
	const tooLong = `{"error":{"message":"prompt is too long"}}`
	for name, r := range map[string]refusal{
		"another fault":   {400, `{"error":{"message":"max_tokens is too large: 9000"}}`},
		"an echo":         {400, `{"detail":[{"msg":"Field required","input":"prompt is too long"}]}`},
		"a rate limit":    {429, tooLong},
		"a server's":      {500, `{"error":"out of memory"}`},
		"after output":    {200, `data: {"choices":[{"delta":{"content":"So"}}]}` + "\n\ndata: " + tooLong + "\n\n"},
		"after a thought": {200, `data: {"choices":[{"delta":{"reasoning_content":"So"}}]}` + "\n\ndata: " + tooLong + "\n\n"},
		"ai-sdk":          bareRefusal,
		"ag-ui":           {400, tooLong},
	} {
		m := newSmallModel(t, 4096, r)
		if agents[name] != nil {
			m.config.Kind = name
		}
		m.say("Read it")
		m.read("log", 40_000)
		if err := m.step(); err == nil || len(m.requests) != 1 {
			t.Errorf("%s: %d requests, %v", name, len(m.requests), err)
		}
	}
}

func TestTheOldestResultsGoFirst(t *testing.T) {
	m := newSmallModel(t, 8000, bareRefusal)
	m.config.ContextTokens = 8000
	for _, name := range []string{"one", "two", "three", "four"} {
		m.say("Read " + name)
		m.read(name, 5000)
	}
	m.sent([]string{"Read one", "one ends", "three middle", "four middle"}, "one middle", "two middle")
}

func TestADenialAndAnUnknownOutcomeOutlastAllElse(t *testing.T) {
	m := newSmallModel(t, 4000, bareRefusal)
	m.config.ContextTokens = 4000
	denial := "Denied, because " + filler(1000) + "of the audit " + filler(1000)
	m.say("The first message")
	m.called(source.Call{Outcome: source.Denied, Arguments: `{"path":"secret.txt","content":"` + filler(90_000) + `"}`, Result: denial})
	unknown := filler(500) + "Its outcome is unknown" + filler(500)
	m.called(source.Call{Outcome: source.Dropped, Unknown: true, Arguments: `{"order":9007199254740993}`, Result: unknown})
	for range 100 {
		m.say(filler(300))
		m.read("old", 2000)
	}
	m.say("The last message")
	m.read("new", 50_000)
	m.sent([]string{denial, "secret.txt", unknown, "9007199254740993", "The last message", "new starts", "Earlier messages were left out"}, "The first message")
	equal(t, "notices", strings.Join(m.notices, " "), "context.messages_cut")
}

func TestMostRequestsStartAsTheLastOneDid(t *testing.T) {
	m := newSmallModel(t, 8000, bareRefusal)
	m.config.ContextTokens = 8000
	changes, previous := 0, ""
	for i := range 100 {
		m.say(fmt.Sprint("Turn ", i, "."))
		m.read("file", 500)
		messages := gjson.Get(m.sent([]string{fmt.Sprint("Turn ", i, ".")}), "messages").Raw
		if !strings.HasPrefix(messages, previous) {
			changes++
		}
		previous = strings.TrimSuffix(messages, "]")
		equal(t, "requests", len(m.requests), 1)
	}
	if changes == 0 || changes > 30 || len(m.notices) > 2 {
		t.Errorf("%d changes and %d notices in 100 turns", changes, len(m.notices))
	}
}

func TestAMessageThatCannotFitFailsAlone(t *testing.T) {
	for setting, want := range map[int]string{0: "context.full", 4000: "context.over_setting"} {
		m := newSmallModel(t, 4000, bareRefusal)
		m.config.ContextTokens = setting
		m.say("My name is Ann")
		m.sent(nil)
		m.say(filler(60_000))
		if err := m.step(); words.Of(err).Key != want || len(m.requests) > 5 || m.notices != nil {
			t.Errorf("%v, after %d requests and the notices %v", err, len(m.requests), m.notices)
		}
		m.say("Never mind")
		m.sent([]string{"My name is Ann", "Never mind"})
	}
}

func TestAModelThatRefusesEverythingGetsFiveRequests(t *testing.T) {
	m := newSmallModel(t, 0, bareRefusal)
	m.say("Read it")
	m.read("log", 1<<20)
	equal(t, "the error", words.Of(m.step()).Key, "context.full")
	equal(t, "requests", len(m.requests), 5)
}

func TestANewSettingUndoesTheCuts(t *testing.T) {
	m := newSmallModel(t, 100_000, bareRefusal)
	m.config.ContextTokens = 2000
	m.say("Read it")
	m.read("log", 40_000)
	m.sent(nil, "log middle")
	m.config.ContextTokens = 100_000
	m.say("Again")
	m.sent([]string{"log middle"})
}

func BenchmarkATurnOfAShortenedChatOf10000Messages(b *testing.B) {
	m := newSmallModel(b, 32_000, bareRefusal)
	m.config.ContextTokens = 32_000
	for range 5000 {
		m.say(filler(100))
		m.read("file", 2000)
	}
	m.sent(nil)
	for b.Loop() {
		m.say("More")
		if err := m.step(); err != nil {
			b.Fatal(err)
		}
	}
}
