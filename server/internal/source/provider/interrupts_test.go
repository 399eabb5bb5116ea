package provider_test

import (
	"io"
	"net/http"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

const (
	callStart = `{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"f"}`
	callArgs  = `{"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"{\"n\":1}"}`
	callEnd   = `{"type":"TOOL_CALL_END","toolCallId":"c"}`
	result    = `{"type":"TOOL_CALL_RESULT","toolCallId":"c","messageId":"r","content":"ok"}`
	runError  = `{"type":"RUN_ERROR","message":"Unknown interrupt"}`
	finished  = `{"type":"RUN_FINISHED"}`
)

func interrupted(fields string) []string {
	return []string{callStart, callArgs, callEnd, `{"type":"RUN_FINISHED","outcome":{"type":"interrupt","interrupts":[{"id":"i","toolCallId":"c"` + fields + `}]}}`}
}

// scripted plays one stream a request, or a 400 for nil, and returns a reader of the last request's parts.
func scripted(t *testing.T, kind string, runs ...[]string) (*chat, func(path string) string) {
	var mu sync.Mutex
	var last []byte
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		last, _ = io.ReadAll(r.Body)
		if runs[0] == nil {
			w.WriteHeader(http.StatusBadRequest)
		} else {
			streams(runs[0]...)(w, r)
		}
		runs = runs[1:]
	})
	return open(t, provider.Config{Kind: kind, URL: server.URL}), func(path string) string {
		mu.Lock()
		defer mu.Unlock()
		return gjson.GetBytes(last, path).Raw
	}
}

func TestAThreadThatMayBeStuckIsLeftForANewOne(t *testing.T) {
	for _, refusal := range [][]string{{runError}, nil} {
		for name, test := range map[string]struct {
			first []string
			left  bool
		}{
			"an interrupt that the backend forgot": {interrupted(boolean), true},
			"a run whose end went unseen":          {[]string{callStart}, true},
			"a run of which nothing was seen":      {[]string{}, true},
			"a run that ended well":                {[]string{finished}, false},
		} {
			c, sent := scripted(t, "ag-ui", test.first, refusal, []string{finished}, []string{finished})
			if _ = c.try("hi"); c.last().State == nil {
				c.History = c.History[:1]
			}
			first := sent("threadId")
			_ = c.try("Again.")
			equal(t, name+": the first try keeps the thread", sent("threadId"), first)
			c.answer("", "")
			second := sent("threadId")
			equal(t, name+": the thread was left", second != first, test.left)
			equal(t, name+": resume", sent("resume"), "")
			c.send("More.")
			equal(t, name+": the next thread", sent("threadId"), second)
		}
	}
}

func TestAnApprovedCallThatIsAnnouncedAgain(t *testing.T) {
	const other = `{"type":"TOOL_CALL_CHUNK","toolCallId":"d","toolCallName":"g"}`
	c, _ := scripted(t, "ag-ui", interrupted(""), []string{callStart, callArgs, callEnd, result, other, finished})
	c.send("hi")
	equal(t, "new calls", len(c.answer(source.Approved, "").Calls), 1)
	equal(t, "the same call", c.events[0], stream.Event{Kind: stream.CallRan, Call: -1, ID: "c", Name: "f", Result: "ok"})

	for name, run := range map[string][]string{
		"other arguments": {callStart, `{"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"{\"n\":2}"}`, callEnd, result, finished},
		"a second run":    {result, callStart, callArgs, callEnd, result, finished},
	} {
		c, _ = scripted(t, "ag-ui", interrupted(""), run)
		c.send("hi")
		equal(t, name, c.answer(source.Approved, "").Calls[0].Outcome, source.Unasked)
	}
}

func TestADeniedCallThatTheBackendRanAnywayIsReported(t *testing.T) {
	c, _ := scripted(t, "ai-sdk",
		[]string{`{"type":"tool-input-available","toolCallId":"c","toolName":"f","input":{}}`, `{"type":"tool-approval-request","toolCallId":"c","approvalId":"a"}`, "[DONE]"},
		[]string{`{"type":"tool-output-available","toolCallId":"c","output":"ran"}`, "[DONE]"})
	c.send("hi")
	c.answer(source.Denied, "No.")
	equal(t, "event", c.events[0], stream.Event{Kind: stream.CallRan, Call: -1, ID: "c", Name: "f", Arguments: "{}", Result: "ran"})
}

func TestAGUIGetsItsOwnMessagesBack(t *testing.T) {
	c, sent := scripted(t, "ag-ui", []string{
		`{"type":"STATE_DELTA","delta":[{"op":"add","path":"/a","value":1}]}`,
		`{"type":"STATE_DELTA","delta":[{"op":"remove","path":"/missing"}]}`,
		`{"type":"REASONING_MESSAGE_CHUNK","messageId":"t","delta":"H"}`, `{"type":"REASONING_MESSAGE_CHUNK","delta":"m"}`,
		`{"type":"REASONING_ENCRYPTED_VALUE","subtype":"message","entityId":"t","encryptedValue":"e1"}`,
		`{"type":"TEXT_MESSAGE_CHUNK","messageId":"m1","delta":"One."}`, callStart, callArgs, callEnd,
		`{"type":"REASONING_ENCRYPTED_VALUE","subtype":"tool-call","entityId":"c","encryptedValue":"e2"}`, result,
		`{"type":"TEXT_MESSAGE_CHUNK","messageId":"m2","delta":"Two."}`, finished,
	}, []string{finished})
	c.send("hi")
	c.send("More.")
	equal(t, "state", sent("state"), `{"a":1}`)
	equal(t, "messages", sent(`messages.#(role!="user")#`), `[{"content":"Hm","encryptedValue":"e1","id":"t","role":"reasoning"},`+
		`{"content":"One.","id":"m1","role":"assistant","toolCalls":[{"encryptedValue":"e2","function":{"arguments":"{\"n\":1}","name":"f"},"id":"c","type":"function"}]},`+
		`{"content":"ok","id":"r","role":"tool","toolCallId":"c"},{"content":"Two.","id":"m2","role":"assistant"}]`)
}

func TestNoCallOfARunThatWasCutOffCanBeAllowed(t *testing.T) {
	c, _ := scripted(t, "ag-ui", []string{callStart, callArgs, callEnd, `{"type":"TOOL_CALL_START","toolCallId":"d","toolCallName":"g"}`})
	contains(t, "sentence", c.shown(c.try("hi")), "was cut")
	equal(t, "the whole call", c.events[len(c.events)-2], stream.Event{Kind: stream.CallEnded, ID: "c", Name: "f", Arguments: `{"n":1}`, Cut: true})
}
