package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// outline is a reading on one line: prose, then calls, then what the other side ran, then "!"
// and the problem.
func outline(t *testing.T, text string) (Format, string) {
	t.Helper()
	recording, err := Read("f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	checkOrder(t, recording)
	reading := recording.Reading()
	parts := []string{reading.Text}
	for _, c := range reading.Calls {
		parts = append(parts, c.Name+c.Arguments+strings.Repeat("?", min(len(c.Approval), 1)))
	}
	for _, c := range reading.Ran {
		parts = append(parts, fmt.Sprintf("%s=%s%s", c.Name, c.Result, map[bool]string{true: "(failed)"}[c.Failed]))
	}
	if reading.Problem != nil {
		_, problem, _ := strings.Cut(reading.Problem.Error(), " ")
		problem, _, _ = strings.Cut(problem, ";")
		parts = append(parts, "!"+strings.NewReplacer("the agent reported an error ", "", "the stream ends inside the arguments of", "cut").Replace(problem))
	}
	return recording.Format, strings.TrimSpace(strings.Join(parts, " "))
}

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func delta(body string) string { return `{"choices":[{"index":0,"delta":` + body + `}]}` }

func finish(reason string) string {
	return `{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`
}

// part is a chunk with one entry of tool_calls. An index below 0 is left out.
func part(index int, id, name, arguments string) string {
	field := fmt.Sprintf(`"index":%d,`, index)
	if index < 0 {
		field = ""
	}
	return delta(fmt.Sprintf(`{"tool_calls":[{%s"id":%q,"function":{"name":%q,"arguments":%s}}]}`, field, id, name, quote(arguments)))
}

func more(index int, arguments string) string { return part(index, "", "", arguments) }

func candidate(parts, reason string) string {
	return `{"candidates":[{"content":{"parts":[` + parts + `]},"finishReason":"` + reason + `"}]}`
}

func block(index int, body string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, body)
}

func input(index int, text string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{"type":"input_json_delta","partial_json":%q}}`, index, text)
}

func stopReason(reason string) string {
	return `{"type":"message_delta","delta":{"stop_reason":"` + reason + `"}}`
}

func item(stage, body string) string {
	return fmt.Sprintf(`{"type":"response.output_item.%s","output_index":0,"item":%s}`, stage, body)
}

func typed(kind, fields string) string {
	return `{"type":"` + kind + `","toolCallId":"a"` + fields + `}`
}

const (
	toolUse   = `{"type":"tool_use","id":"a","name":"f","input":{}}`
	blockStop = `{"type":"content_block_stop","index":0}`
	completed = `{"type":"response.completed","response":{"output":[]}}`
	added     = `{"type":"function_call","id":"i","call_id":"a","name":"f","arguments":""}`
)

var (
	aguiCall  = sse(typed("TOOL_CALL_START", `,"toolCallName":"f"`), typed("TOOL_CALL_ARGS", `,"delta":"{\"x\":1}"`))
	aguiEnd   = sse(typed("TOOL_CALL_END", ""))
	aisdkCall = sse(typed("tool-input-available", `,"toolName":"f","dynamic":true,"input":{"x":1}`))
)

var quirks = map[Format][]struct{ name, stream, want string }{
	OpenAIChat: {
		{"legacy function_call", sse(delta(`{"function_call":{"name":"f","arguments":"{\"x\""}}`), delta(`{"function_call":{"arguments":":1}"}}`), finish("function_call")), `f{"x":1}`},
		{"refusal", sse(delta(`{"content":null,"refusal":"No."}`)), "No."},
		{"content as parts", sse(delta(`{"content":[{"type":"thinking","text":"hm"},{"type":"text","text":"a"},"b"]}`)), "ab"},
		{"prose cut in a surrogate pair", sse(delta(`{"content":"a\uD83C"}`), delta(`{"content":"\udf0a \\ud83c"}`)), `a🌊 \ud83c`},
		{"prose cut in a character", sse(delta("{\"content\":\"\xe6\x8e\"}"), delta("{\"content\":\"\xa2\xe6\"}")), "探\uFFFD"},
		{"cumulative arguments", sse(part(0, "a", "f", `{"x":`), more(0, `{"x":1`), more(0, `{"x":12}`), done), `f{"x":12}`},
		{"cumulative in two", sse(part(0, "a", "f", `{"x":`), more(0, `{"x":1}`), finish("stop")), `f{"x":1}`},
		{"nested like its start", sse(part(0, "a", "f", `{"x":`), more(0, `{"x":1}`), more(0, `}`), done), `f{"x":{"x":1}}`},
		{"nested and cut", sse(part(0, "a", "f", `{"x":`), more(0, `{"x":1}`), finish("length")), "!cut f"},
		{"arguments sent again", sse(part(0, "a", "f", `{"x":`), more(0, `1}`), part(0, "a", "f", `{"x": 1}`), more(0, "{}"), done), `f{"x":1}`},
		{"placeholder first", sse(part(0, "a", "f", `{}`), more(0, `{"x":`), more(0, `1}`), done), `f{"x":1}`},
		{"null arguments", sse(part(0, "a", "f", `null`), done), `f{}`},
		{"verbatim", sse(part(0, "a", "f", `{"x":1, "x":12345678901234567890.0}`), done), `f{"x":1, "x":12345678901234567890.0}`},
		{"two objects stay one bad text", sse(part(0, "a", "f", `{"x":1}`), more(0, `{"x":2}`), finish("stop")), "!the arguments of f are not valid JSON"},
		{"interleaved", sse(part(0, "a", "f", ""), part(1, "b", "g", `{"y"`), more(0, `{"x":1}`), more(1, `:2}`), done), `f{"x":1} g{"y":2}`},
		{"interleaved by id", sse(part(0, "a", "f", ""), part(0, "b", "f", ""), part(0, "a", "", `{"x":1}`), part(0, "b", "", `{"x":2}`), done), `f{"x":1} f{"x":2}`},
		{"id against index", sse(part(0, "a", "f", ""), part(1, "b", "g", `{"y":2}`), part(1, "a", "", `{"x":1}`), done), `f{"x":1} g{"y":2}`},
		{"reused id", sse(part(0, "a", "f", ""), part(1, "a", "f", ""), part(0, "a", "", `{"x":1}`), part(1, "a", "", `{"x":2}`), done), `f{"x":1} f{"x":2}`},
		{"reused id and index", sse(part(0, "a", "f", `{"x":1}`), part(0, "a", "f", ""), more(0, `{"x":2}`), part(0, "a", "g", ""), done), `f{"x":1} f{"x":2} g{}`},
		{"no id, no index, same call twice", sse(part(-1, "", "f", `{"x":1}`), part(-1, "", "f", `{"x":1}`), done), `f{"x":1} f{"x":1}`},
		{"siblings with nothing", sse(delta(`{"tool_calls":[{"function":{"name":"f"}},{"function":{"name":"g"}}]}`), done), `f{} g{}`},
		{"new id and name every chunk", sse(part(0, "a", "f", ""), part(0, "b", "f", `{"x":`), part(0, "c", "f", `1}`), done), `f{"x":1}`},
		{"index counts chunks", sse(part(0, "a", "f", ""), more(1, `{"x":`), more(2, `1}`), done), `f{"x":1}`},
		{"head under the wrong index", sse(part(0, "a", "f", `{"x":1}`), part(0, "b", "g", `{"y"`), more(1, `:2}`), done), `f{"x":1} g{"y":2}`},
		{"name after arguments", sse(part(0, "a", "", `{"x":1}`), part(0, "", "f", ""), done), `f{"x":1}`},
		{"growing name", sse(part(0, "a", "re", ""), part(0, "", "read", ""), part(0, "", "_it", "{}"), done), `read_it{}`},
		{"no name", sse(part(0, "a", "", `{}`), done), "!a call has no name"},
		{"empty entry", sse(delta(`{"content":"a","tool_calls":[{"index":0,"function":{}}],"function_call":null}`), done), "a"},
		{"arguments after the finish", sse(part(0, "a", "f", `{"x"`), finish("tool_calls"), more(0, `:1}`), done), `f{"x":1}`},
		{"custom tool", sse(delta(`{"tool_calls":[{"index":0,"id":"a","custom":{"name":"f","input":"a<b"}}]}`), finish("stop")), `f{"input":"a<b"}`},
		{"several choices", sse(`{"choices":[{"index":1,"delta":{"content":"b"}},{"index":0,"delta":{"content":"a"}}]}`), "a"},
		{"filter, usage and no error", sse(`{"choices":[],"prompt_filter_results":[]}`, delta(`{"content":"a"}`), `{"choices":null,"usage":{},"error":null}`), "a"},
		{"not streamed", `{"object":"chat.completion","choices":[{"message":{"content":"a","tool_calls":[{"function":{"name":"f","arguments":"{}"}}]},"finish_reason":"stop"}]}`, "a f{}"},
		{"message beside deltas", sse(delta(`{"content":"a"}`), `{"choices":[{"delta":{},"message":{"content":"a"},"finish_reason":"stop"}]}`), "a"},
		{"multi-line data", "data: {\"choices\":[\ndata: {\"delta\":\ndata: {\"content\":\"a\"}}\ndata: ]}\n\n", "a"},
		{"keep-alives", "retry: 5\nid: 1\n" + sse("ping", "", "{}", "null", "data: "+delta(`{"content":"a"}`)) + "event: ping\ndata: 2026\n\n", "a"},
		{"limit in the second call", sse(part(0, "a", "f", ""), part(1, "b", "g", `{"y`), finish("length"), done), "f{} !cut g"},
		{"limit after whole arguments", sse(part(0, "a", "f", `{"x":1}`), finish("length")), `f{"x":1}`},
		{"connection lost after names", sse(part(0, "a", "f", ""), part(1, "b", "g", "")), "!cut f"},
		{"done inside arguments", sse(part(0, "a", "f", `{"x`), done), "!cut f"},
		{"last line cut in a call", sse(part(0, "a", "f", `{"x`)) + `data: {"choi`, "!cut f"},
		{"last line cut in prose", sse(delta(`{"content":"a"}`)) + `data: {"choi`, "a !the stream ends in the middle of an event"},
		{"last line cut after the end", sse(delta(`{"content":"a"}`), finish("stop")) + `data: [DO`, "a"},
		{"error as text", sse(delta(`{"content":"a"}`)) + "event: error\ndata: too busy\n\n", "a !(too busy)"},
		{"error with no data", sse(delta(`{"content":"a"}`)) + "event: error\n\n", "a !(no reason given)"},
		{"error as a string", sse(delta(`{"content":"a"}`), `{"error":"busy"}`), "a !(busy)"},
		{"error as an object kind", sse(`{"object":"error","message":"busy"}`), "!(busy)"},
		{"error in a choice", sse(`{"choices":[{"error":{"message":"busy"},"finish_reason":"error"}]}`), "!(busy)"},
		{"error as a finish", sse(part(0, "a", "f", ""), finish("error")), "!(finish reason error)"},
		{"HTTP error", "HTTP/2 401\r\na: b\r\n\r\n{\n  \"error\": {\n    \"message\": \"Bad key.\"\n  }\n}\n", "!(Bad key)"},
	},
	Anthropic: {
		{"input in the start", sse(block(0, `{"type":"tool_use","name":"f","input":{"x":1}}`), blockStop), `f{"x":1}`},
		{"input in start and deltas", sse(block(0, `{"type":"tool_use","name":"f","input":{"x":1}}`), input(0, `{"x":`), input(0, `2}`), blockStop), `f{"x":2}`},
		{"input in message_start", sse(`{"type":"message_start","message":{"content":[` + toolUse + `],"stop_reason":"tool_use"}}`), "f{}"},
		{"delta under another index", sse(block(0, toolUse), input(1, `{"x":1}`), blockStop), `f{"x":1}`},
		{"no block stop", sse(block(0, toolUse), input(0, `{"x":1}`), stopReason("tool_use")), `f{"x":1}`},
		{"lost before block stop", sse(block(0, toolUse), input(0, `{"x":1}`)), "!cut f"},
		{"closed at the limit", sse(block(0, toolUse), blockStop, stopReason("max_tokens")), "!cut f"},
		{"limit in later prose", sse(block(0, toolUse), blockStop, block(1, `{"type":"text","text":"a"}`), stopReason("max_tokens")), "a f{}"},
		{"MCP", sse(block(0, `{"type":"mcp_tool_use","id":"a","name":"f"}`), blockStop, block(1, `{"type":"mcp_tool_result","tool_use_id":"a","is_error":true,"content":"no"}`)), "f=no(failed)"},
		{"paused server tool", sse(block(0, `{"type":"server_tool_use","id":"a","name":"f"}`), input(0, "{}"), blockStop, stopReason("pause_turn")), ""},
		{"error", "event: error\n" + sse(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), "!(Overloaded)"},
		{"type only in the name", "event: content_block_delta\n" + sse(`{"index":0,"delta":{"type":"text_delta","text":"a"}}`), "a"},
	},
	OpenAIResponses: {
		{"arguments only when done", sse(item("added", added), `{"type":"response.function_call_arguments.done","item_id":"i","arguments":"{\"x\":1}"}`, item("done", added), completed), `f{"x":1}`},
		{"item ids change", sse(item("added", added), `{"type":"response.function_call_arguments.delta","item_id":"j","output_index":0,"delta":"{\"x\":1}"}`, item("done", `{"type":"function_call","id":"k","call_id":"a"}`), `{"type":"response.completed","response":{"output":[{"type":"function_call","id":"l","name":"f"}]}}`), `f{"x":1}`},
		{"items only when done", sse(item("done", `{"type":"function_call","id":"i","name":"f","arguments":"{}"}`), item("done", `{"type":"function_call","id":"j","name":"g","arguments":"{}"}`), completed), `f{} g{}`},
		{"only the final response", sse(`{"type":"response.completed","response":{"output":[{"type":"message","content":[{"text":"a"}]},` + added + `]}}`), "a f{}"},
		{"prose said twice", sse(`{"type":"response.output_text.done","text":"a"}`, item("done", `{"type":"message","content":[{"text":"a"}]}`)), "a"},
		{"custom tool", sse(item("done", `{"type":"custom_tool_call","name":"f","input":"1+1","status":"completed"}`)), `f{"input":"1+1"}`},
		{"local shell", sse(item("done", `{"type":"local_shell_call","action":{"command":["ls"]}}`)), `local_shell{"command":["ls"]}`},
		{"MCP call that failed", sse(item("done", `{"type":"mcp_call","name":"f","arguments":"{}","error":"no"}`), completed), "f=no(failed)"},
		{"MCP approval", sse(item("done", `{"type":"mcp_approval_request","id":"r","name":"f","arguments":"{}"}`), completed), "f{}?"},
		{"lost in a call", sse(item("added", added)), "!cut f"},
		{"failed", sse(`{"type":"response.failed","response":{"error":{"message":"busy"}}}`), "!(busy)"},
		{"flat error", sse(`{"type":"error","code":"x","message":"busy"}`), "!(busy)"},
	},
	Gemini: {
		{"JSON array", "[{\n\"candidates\": [\n{\"content\":{\"parts\":[{\"text\":\"hm\",\"thought\":true},{\"text\":\"a\"}]}}\n]\n}\n,\r\n" + candidate(`{"functionCall":{"name":"f"}}`, "STOP") + "\n]", "a f{}"},
		{"array on one line", "[" + candidate(`{"text":"a"}`, "") + "," + candidate(`{"text":"]"}`, "STOP") + "]", "a]"},
		{"envelope", sse(`{"response":` + candidate(`{"text":"a"}`, "STOP") + `}`), "a"},
		{"values at paths", sse(candidate(`{"functionCall":{"name":"f","willContinue":true}}`, ""), candidate(`{"functionCall":{"partialArgs":[{"jsonPath":"$.z[0].a","stringValue":"\ud83c"},{"jsonPath":"$.z[0].a","stringValue":"\udf0a"},{"jsonPath":"$.z[1]","numberValue":1.50},{"jsonPath":"$['a.b']","boolValue":false},{"jsonPath":"$.n","nullValue":null}]}}`, "STOP")), `f{"z":[{"a":"🌊"},1.50],"a.b":false,"n":null}`},
		{"values with no call", sse(candidate(`{"functionCall":{"partialArgs":[{"jsonPath":"$.a","numberValue":1}]}}`, "STOP")), "!a call has no name"},
		{"limit in a call", sse(candidate(`{"functionCall":{"name":"f","willContinue":true}}`, "MAX_TOKENS")), "!cut f"},
		{"malformed call", sse(candidate("", "MALFORMED_FUNCTION_CALL")), "!(MALFORMED_FUNCTION_CALL)"},
		{"blocked", sse(`{"promptFeedback":{"blockReason":"SAFETY"}}`), "!(the prompt was blocked: SAFETY)"},
		{"error", `[{"error":{"code":429,"message":"busy","status":"RESOURCE_EXHAUSTED"}}]`, "!(busy)"},
	},
	Ollama: {
		{"generate", `{"response":"a","thinking":"hm","done":false}` + "\n" + `{"response":"","done":true}`, "a"},
		{"arguments as text, in the last", `{"message":{"tool_calls":[{"function":{"name":"f","arguments":"{\"x\":1}"}},{"function":{"name":"g"}}]},"done":true}`, `f{"x":1} g{}`},
		{"error", `{"error":"no such model"}`, "!(no such model)"},
	},
	AGUI: {
		{"chunks", sse(`{"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":"a"}`, `{"type":"TEXT_MESSAGE_CHUNK","delta":"b"}`, typed("TOOL_CALL_CHUNK", `,"toolCallName":"f","delta":"{\"x\""`), `{"type":"TOOL_CALL_CHUNK","delta":":1}"}`, `{"type":"TOOL_CALL_CHUNK","toolCallId":"b","toolCallName":"g"}`, `{"type":"RUN_FINISHED"}`), `ab f{"x":1} g{}`},
		{"not the assistant's", sse(`{"type":"TEXT_MESSAGE_START","messageId":"m","role":"user"}`, `{"type":"TEXT_MESSAGE_CONTENT","messageId":"m","delta":"a"}`, `{"type":"REASONING_MESSAGE_CONTENT","delta":"hm"}`), ""},
		{"interrupt", aguiCall + aguiEnd + sse(`{"type":"RUN_FINISHED","outcome":{"type":"interrupt","interrupts":[{"id":"i","toolCallId":"a"}]}}`), `f{"x":1}?`},
		{"reused id", aguiCall + aguiEnd + aguiCall + aguiEnd, `f{"x":1} f{"x":1}`},
		{"result in a snapshot", aguiCall + aguiEnd + sse(`{"type":"MESSAGES_SNAPSHOT","messages":[{"role":"tool","toolCallId":"old"},{"role":"tool","toolCallId":"a","content":"ok"}]}`), "f=ok"},
		{"result of an earlier run's call", sse(typed("TOOL_CALL_RESULT", `,"content":"ok"`)), "=ok"},
		{"lost in a call", aguiCall, "!cut f"},
		{"error", aguiCall + sse(`{"type":"RUN_ERROR","message":"busy"}`), "!(busy)"},
	},
	AISDK: {
		{"approval", aisdkCall + sse(typed("tool-approval-request", `,"approvalId":"p"`), `{"type":"finish"}`, done), `f{"x":1}?`},
		{"denied by the backend", aisdkCall + sse(typed("tool-approval-request", `,"isAutomatic":true`), typed("tool-output-denied", "")), "f=The backend denied this call. Nothing ran.(failed)"},
		{"provider runs it", sse(typed("tool-input-available", `,"toolName":"f","input":{},"providerExecuted":true`), done), ""},
		{"provider asks", sse(typed("tool-input-available", `,"toolName":"f","input":{},"providerExecuted":true`), typed("tool-approval-request", "")), "f{}?"},
		{"input overrules deltas", sse(typed("tool-input-start", `,"toolName":"f"`), typed("tool-input-delta", `,"inputTextDelta":"{\"y\":2}"`)) + aisdkCall + aisdkCall, `f{"x":1}`},
		{"preliminary, then final", aisdkCall + sse(typed("tool-output-available", `,"output":"1","preliminary":true`), typed("tool-output-available", `,"output":"2"`)), "f=2"},
		{"only preliminary", aisdkCall + sse(typed("tool-output-available", `,"output":"1","preliminary":true`)), "f=1"},
		{"tool error", aisdkCall + sse(typed("tool-output-error", `,"errorText":"no"`)), "f=no(failed)"},
		{"input error at the limit", sse(typed("tool-input-error", `,"toolName":"f","input":"{\"x","errorText":"no"`), `{"type":"finish","finishReason":"length"}`), "f=no(failed) !cut f"},
		{"step taken back", aisdkCall + sse(`{"type":"reset-step"}`) + aisdkCall, `f{"x":1}`},
		{"aborted in a call", sse(typed("tool-input-start", `,"toolName":"f"`), `{"type":"abort"}`, done), "!cut f"},
	},
}

func TestQuirks(t *testing.T) {
	for format, cases := range quirks {
		for _, c := range cases {
			t.Run(string(format)+"/"+c.name, func(t *testing.T) {
				for form, text := range savedForms(c.stream) {
					if strings.HasPrefix(form, "UTF-16") && strings.ToValidUTF8(c.stream, "") != c.stream {
						continue
					}
					if gotFormat, got := outline(t, text); got != c.want || gotFormat != format {
						t.Fatalf("%s: got %s %s, want %s", form, gotFormat, got, c.want)
					}
				}
			})
		}
	}
}

func TestNameIsGivenAtOnceAndAgainIfItGrows(t *testing.T) {
	d := NewDecoder(OpenAIChat)
	for _, step := range [][2]string{{"read_", ""}, {"file", "read_file"}, {"read_file", ""}, {"s", "read_files"}} {
		events, _ := d.Feed(Chunk{Data: []byte(part(0, "a", step[0], ""))})
		got := ""
		if n := len(events); n > 0 && events[n-1].Kind == CallNamed {
			got = events[n-1].Name
		}
		if got != step[1] {
			t.Errorf("after %q: named %q, want %q", step[0], got, step[1])
		}
	}
}

func TestFinishedOnlyAtTheFormatsOwnEnd(t *testing.T) {
	for format, events := range map[Format][2]string{
		OpenAIChat:      {delta(`{"content":"a"}`), finish("stop")},
		OpenAIResponses: {`{"type":"response.output_text.done","text":"a"}`, completed},
		Anthropic:       {blockStop, `{"type":"message_stop"}`},
		Gemini:          {candidate(`{"text":"a"}`, ""), candidate("", "STOP")},
		Ollama:          {`{"done":false}`, `{"done":true}`},
		AGUI:            {`{"type":"STEP_FINISHED"}`, `{"type":"RUN_FINISHED"}`},
		AISDK:           {`{"type":"finish-step"}`, `{"type":"finish"}`},
	} {
		d := NewDecoder(format)
		for i, event := range events {
			if _, err := d.Feed(Chunk{Data: []byte(event)}); err != nil || d.Finished() != (i == 1) {
				t.Errorf("%s after %s: finished %v, %v", format, event, d.Finished(), err)
			}
		}
	}
}

func TestLimitsRefuseAtTheChunkThatPassesThem(t *testing.T) {
	mb := strings.Repeat("x", 1<<20)
	for _, c := range []struct {
		key   string
		fits  int
		chunk func(i int) string
	}{
		{"stream.calls", wire.MaxCalls, func(i int) string { return part(i, fmt.Sprint(i), "f", "{}") }},
		{"stream.bytes", wire.MaxProposalBytes >> 20, func(i int) string { return part(i%2, "", "f", mb) }},
		{"stream.unreadable", 1, func(i int) string { return part(0, "", fmt.Sprint(i)+mb[:600], "") }},
	} {
		d := NewDecoder(OpenAIChat)
		for i := range c.fits + 1 {
			_, err := d.Feed(Chunk{Data: []byte(c.chunk(i))})
			if phrase, _ := errors.AsType[words.Phrase](err); (phrase.Key == c.key) != (i == c.fits) {
				t.Fatalf("%s, chunk %d: %v", c.key, i, err)
			}
		}
	}
}

func TestCallsThatTheOtherSideRanAreNoPartOfTheLimit(t *testing.T) {
	ran := aisdkCall + sse(typed("tool-output-available", `,"output":""`))
	if _, got := outline(t, strings.Repeat(ran, 2*wire.MaxCalls)); strings.Contains(got, "!") {
		t.Fatal(got)
	}
}

func TestTheLastCallThatFitsMayAskForApproval(t *testing.T) {
	ask := aisdkCall + sse(typed("tool-approval-request", `,"approvalId":"p"`))
	var calls strings.Builder
	for n := range wire.MaxCalls {
		calls.WriteString(strings.ReplaceAll(ask, `"toolCallId":"`, fmt.Sprint(`"toolCallId":"`, n)))
	}
	if _, got := outline(t, calls.String()+sse(`{"type":"finish"}`)); strings.Contains(got, "!") {
		t.Fatal(got)
	}
}

func TestMemoryGrowsInStepWithTheStream(t *testing.T) {
	for name, build := range map[string]func(n int) string{
		"prose": func(n int) string { return strings.Repeat(sse(delta(`{"content":"twenty bytes of text"}`)), n) },
		"arguments": func(n int) string {
			return sse(part(0, "a", "f", `{"x":"`)) + strings.Repeat(sse(more(0, "twenty bytes of text")), n)
		},
		"after whole arguments": func(n int) string {
			return sse(part(0, "a", "f", `{"x":"`+strings.Repeat("twenty bytes of text", n)+`"}`)) + strings.Repeat(sse(more(0, " ")), n)
		},
		"one event on many lines": func(n int) string { return "data: {\"choices\":[\n" + strings.Repeat("data: {},\n", n) + "data: {}]}" },
	} {
		allocated := func(n int) uint64 {
			text := build(n)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			outline(t, text)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(1000), allocated(10000); large > 20*small {
			t.Errorf("%s: %d bytes, and %d for ten times as much", name, small, large)
		}
	}
}

func TestChunksDoNotWaitForMoreInput(t *testing.T) {
	for _, end := range []string{"\n", "\r", "\r\n"} {
		r, w := io.Pipe()
		go func() { _, _ = io.WriteString(w, "data: {}"+end) }()
		for chunk, err := range Chunks(r) {
			if string(chunk.Data) != "{}" || err != nil {
				t.Errorf("%q, %v", chunk.Data, err)
			}
			break
		}
	}
}

func TestWrittenChunksKeepNameAndTime(t *testing.T) {
	var file bytes.Buffer
	_ = WriteChunk(&file, Chunk{Event: "a", Data: []byte("{\n}"), At: 1500 * time.Microsecond})
	_ = WriteChunk(&file, Chunk{Data: []byte(done), At: 90 * time.Second})
	var got []string
	for c := range Chunks(&file) {
		got = append(got, fmt.Sprintf("%s %q %d %v", c.Event, c.Data, c.Line, c.At))
	}
	if want := `[a "{\n}" 3 1.5ms  "[DONE]" 7 1m30s]`; fmt.Sprint(got) != want {
		t.Fatalf("got %v, want %s", got, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, cases := range quirks {
		for _, c := range cases {
			f.Add([]byte(c.stream))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if recording, err := Read("f", bytes.NewReader(data)); err == nil {
			checkOrder(t, recording)
			recording.Reading()
		} else if !strings.HasPrefix(err.Error(), "f:") {
			t.Fatal(err)
		}
	})
}

// FuzzDecoders gives every decoder every format's events, as a wrong address would.
func FuzzDecoders(f *testing.F) {
	for _, cases := range quirks {
		for _, c := range cases {
			f.Add([]byte(c.stream))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for format := range quirks {
			d, all := NewDecoder(format), []Event{}
			for chunk := range Chunks(bytes.NewReader(data)) {
				events, _ := d.Feed(chunk)
				all = append(all, events...)
			}
			events, _ := d.End()
			checkOrder(t, &Recording{Beats: []Beat{{Events: append(all, events...)}}})
		}
	})
}
