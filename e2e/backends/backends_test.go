package backends

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// complaints takes the failures that a backend reports for a rejected request.
type complaints struct {
	testing.TB
	count int
}

func (c *complaints) Errorf(string, ...any) { c.count++ }

// breach is one change that makes a valid request break a rule.
type breach struct{ old, new, rule string }

func post(t *testing.T, url, body string) (int, string) {
	t.Helper()
	request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Anthropic-Version", "2023-06-01")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(answer)
}

func watch(t *testing.T, want int) *complaints {
	c := &complaints{TB: t}
	t.Cleanup(func() {
		if c.count != want {
			t.Errorf("the backend failed the test %d times, want %d", c.count, want)
		}
	})
	return c
}

func rejects(t *testing.T, backend *Backend, path, valid string, breaches []breach) {
	t.Helper()
	for _, b := range breaches {
		if !strings.Contains(valid, b.old) {
			t.Fatalf("the valid request lacks %s", b.old)
		}
		status, _ := post(t, backend.URL+path, strings.ReplaceAll(valid, b.old, b.new))
		requests := backend.Requests()
		if got := requests[len(requests)-1].Rejected; status != http.StatusBadRequest || !strings.Contains(got, b.rule) {
			t.Errorf("with %s for %s: got %d %q, want 400 %q", b.new, b.old, status, got, b.rule)
		}
	}
	if status, answer := post(t, backend.URL+path, valid); status != http.StatusOK {
		t.Errorf("the valid request got %d %s", status, answer)
	}
}

func TestOpenAIRejectsWhatBreaksARule(t *testing.T) {
	const (
		user   = `{"role":"user","content":"hi"}`
		call   = `{"id":"call00001","type":"function","function":{"name":"f","arguments":"{}"}}`
		result = `,{"role":"tool","tool_call_id":"call00001","content":"ok"}`
		tool   = `{"type":"function","function":{"name":"g","parameters":{"type":"object","properties":{}}}}`
	)
	breaches := []breach{
		{`"stream":true`, `"stream":false`, "required"},
		{`"stream":true`, `"stream":true,"other":1`, "unknown field"},
		{tool, ``, "tools is an empty array"},
		{tool, tool + "," + tool, "not unique"},
		{`"g"`, `"a.b"`, "does not match"},
		{`,"properties":{}`, ``, "object with properties"},
		{user, user + "," + user, `"user" after role "user"`},
		{result, result + "," + user, `"user" after role "tool"`},
		{result, "," + user, "has no result"},
		{result, "", "has no result"},
		{result, result + result, "no open tool call"},
		{result, result + `,{"role":"assistant","content":"so"}`, "last role"},
		{`"hi"`, `""`, "neither content"},
		{`"tool_calls":[` + call, `"content":"x","tool_calls":[`, "tool_calls is an empty array"},
		{call, call + "," + call, "not unique"},
		{`call00001`, `call_1`, "does not match"},
		{`"f"`, `""`, "function's name"},
		{`"{}"`, `"{"`, "not a JSON object"},
		{`"reasoning_content":"hm",`, ``, "passed back"},
		{tool, strings.Repeat(tool+",", 128) + tool, "more than 128"},
		{`"mistral"`, `"gpt-5.6"`, "/v1/responses"},
		{`"mistral"`, `"o3","max_tokens":9`, "max_completion_tokens"},
		{`"properties":{}`, `"properties":{"a":true}`, "not a schema object"},
		{`"properties":{}`, `"properties":{"a":{"pattern":"b"}}`, "must start with ^"},
		{`"properties":{}`, `"properties":{"a":{"type":"array"}}`, "no items"},
		{`"properties":{}`, `"properties":{},"oneOf":[]`, "top level"},
		{`"mistral","stream":true,"tools":[`, `"gemini","stream":true,"tools":[` + strings.Replace(tool, `{}`, `{},"effect":"sends"`, 1) + ",", `unknown name "effect"`},
	}
	model := OpenAI(watch(t, len(breaches)), Reply{Thinking: "hm", Calls: []Call{{Name: "f"}}}, Reply{Text: "ok"})
	post(t, model.URL+"/chat/completions", `{"model":"m","stream":true,"messages":[`+user+`]}`)
	rejects(t, model, "/chat/completions", `{"model":"mistral","stream":true,"tools":[`+tool+`],"messages":[`+user+
		`,{"role":"assistant","reasoning_content":"hm","tool_calls":[`+call+`]}`+result+`]}`, breaches)
}

func TestAnthropicRejectsWhatBreaksARule(t *testing.T) {
	const (
		text     = `{"type":"text","text":"hi"}`
		user     = `{"role":"user","content":[` + text + `]}`
		thinking = `{"type":"thinking","thinking":"hm","signature":"sig"}`
		call     = `{"type":"tool_use","id":"t1","name":"f","input":{}}`
		result   = `{"type":"tool_result","tool_use_id":"t1","is_error":true,"content":"no"}`
	)
	breaches := []breach{
		{`"max_tokens":1,`, ``, "required"},
		{user, user + "," + user, "alternate"},
		{`"hi"`, `" "`, "blank"},
		{text, ``, "content is empty"},
		{`,{"role":"user","content":[` + result + `]}`, ``, "end with a user message"},
		{result, text + "," + result, "come first"},
		{result, result + "," + result, "no open tool_use"},
		{`"no"`, `""`, "error's content"},
		{call, call + `,{"type":"tool_use","id":"t2","name":"f","input":{}}`, "no tool_result"},
		{call, call + "," + call, "not unique"},
		{`t1`, `t.1`, "invalid"},
		{`,"input":{}`, ``, "input object"},
		{`"hm"`, `"changed"`, "invalid signature"},
		{thinking + ",", ``, "passed back"},
		{"," + call, ``, "final block"},
		{`"hi"`, `"hello"`, "different conversation"},
		{`"max_tokens":1,`, `"max_tokens":1,"system":"New.",`, "different conversation"},
		{`"max_tokens":1,`, `"max_tokens":1,"tools":[{"name":"f","input_schema":{"type":"object","properties":{}}}],`, "different conversation"},
	}
	start := func(index int, block string) string {
		return SSE(fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, block), `{"type":"content_block_stop"}`)
	}
	model := Anthropic(watch(t, len(breaches)), Reply{Stream: start(0, thinking) + start(1, call)}, Reply{Text: "ok"})
	head := `{"model":"m","max_tokens":1,"stream":true,"messages":[` + user
	post(t, model.URL+"/messages", head+`]}`)
	rejects(t, model, "/messages", head+`,{"role":"assistant","content":[`+thinking+","+call+`]},{"role":"user","content":[`+result+`]}]}`, breaches)
}

func TestResponsesRejectsWhatBreaksARule(t *testing.T) {
	const (
		head      = `{"model":"m","stream":true,"store":false,"include":["reasoning.encrypted_content"],"input":[{"type":"message","role":"user","content":"hi"}`
		reasoning = `{"type":"reasoning","summary":[],"encrypted_content":"sealed"}`
		call      = `{"type":"function_call","call_id":"c","name":"f","arguments":"{}"}`
		output    = `,{"type":"function_call_output","call_id":"c","output":"ok"}`
	)
	breaches := []breach{
		{`"store":false,`, ``, "store must be false"},
		{`"m"`, `"gpt-4o"`, "not supported with this model"},
		{`"store"`, `"max_tokens":1,"store"`, "unknown field"},
		{`"store"`, `"tools":[{"type":"function","name":"f"}],"store"`, "strict"},
		{`"sealed"`, `"other"`, "that was given out"},
		{reasoning + ",", ``, "passed back"},
		{"," + call + output, ``, "following item"},
		{output, ``, "no output"},
		{output, output + output, "no open call"},
	}
	done := func(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }
	model := Responses(watch(t, len(breaches)), Reply{Stream: SSE(done(reasoning), done(call))}, Reply{Text: "ok"})
	post(t, model.URL+"/responses", head+`]}`)
	rejects(t, model, "/responses", head+","+reasoning+","+call+output+`]}`, breaches)
}

func TestAISDKRejectsWhatBreaksARule(t *testing.T) {
	t.Parallel()
	breaches := []breach{
		{`"parts"`, `"content"`, "TypeValidationError"},
		{`{"saved":"a"}`, `"a"`, "TypeValidationError"},
	}
	rejects(t, AISDK(watch(t, len(breaches)), t.TempDir()), "", `{"messages":[{"id":"1","role":"user","parts":[{"type":"text","text":"hi"}]},
		{"id":"2","role":"assistant","parts":[{"type":"tool-save_note","toolCallId":"c","state":"output-available",
		"input":{"path":"a","content":""},"output":{"saved":"a"}}]}]}`, breaches)
}

func TestAGUIRejectsWhatBreaksARule(t *testing.T) {
	t.Parallel()
	const user = `{"id":"1","role":"user","content":"hi"}`
	breaches := []breach{
		{`"runId":"r",`, ``, "runId"},
		{`"new"`, `"interrupted"`, "open interrupts"},
		{`"runId"`, `"resume":[{"interruptId":"i","status":"cancelled"}],"runId"`, "open interrupts"},
		{user, user + "," + user, "not unique"},
		{user, user + `,{"id":"2","role":"assistant","toolCalls":[{"id":"c","type":"function","function":{"name":"f","arguments":"{}"}}]}`, "no result"},
	}
	agent := AGUI(watch(t, len(breaches)), t.TempDir())
	post(t, agent.URL, `{"threadId":"interrupted","runId":"r","messages":[`+user+`]}`)
	rejects(t, agent, "", `{"threadId":"new","runId":"r","messages":[`+user+`]}`, breaches)
}
