package stream

import (
	"strings"
	"testing"
)

func readingOf(t *testing.T, text string) Reading {
	t.Helper()
	recording, err := Read("f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	checkOrder(t, recording)
	return recording.Reading()
}

func TestAReplyThatFallsShortSaysHow(t *testing.T) {
	const (
		limit   = "The reply was cut off at the token limit."
		filter  = "The provider's content filter stopped the reply."
		refusal = "The model refused to answer."
	)
	incomplete := func(reason string) string {
		return `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"` + reason + `"}}}`
	}
	for _, test := range []struct{ stream, want string }{
		{sse(finish("stop")), ""},
		{sse(delta(`{"refusal":""}`), finish("tool_calls")), ""},
		{sse(finish("length")), limit},
		{sse(finish("length"), `{"error":"no"}`), ""},
		{sse(finish("abort")), "The provider ended the reply early. (abort)"},
		{sse(delta(`{"refusal":"No."}`), finish("stop")), refusal},
		{sse(`{"choices":[{"finish_reason":"content_filter","content_filter_results":{"hate":{"filtered":false},"violence":{"filtered":true}}}]}`), filter + " (violence)"},
		{sse(completed), ""},
		{sse(incomplete("max_output_tokens")), limit},
		{sse(incomplete("content_filter")), filter},
		{sse(`{"type":"response.refusal.delta","delta":"No."}`, completed), refusal},
		{sse(stopReason("end_turn")), ""},
		{sse(stopReason("max_tokens")), limit},
		{sse(stopReason("model_context_window_exceeded")), limit},
		{sse(`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"explanation":"Not\nthis\u202e."}}}`), refusal + " (Not this .)"},
		{sse(candidate("", "STOP")), ""},
		{sse(candidate("", "MAX_TOKENS")), limit},
		{sse(candidate("", "RECITATION")), filter},
		{`{"done":true,"done_reason":"stop"}`, ""},
		{`{"done":true,"done_reason":"length"}`, limit},
		{sse(`{"type":"finish","finishReason":"length"}`), limit},
		{sse(`{"type":"finish","finishReason":"content-filter"}`), filter},
		{sse(`{"type":"RUN_FINISHED","finishReason":"length"}`), limit},
	} {
		if got := readingOf(t, test.stream).Shortfall.Text; got != test.want {
			t.Errorf("%s: got %q, want %q", test.stream, got, test.want)
		}
	}
}

func TestReasoningIsReadOnceAndIsNotProse(t *testing.T) {
	summary := func(index, text string) string {
		return `{"type":"response.reasoning_summary_text.delta","output_index":0,"summary_index":` + index + `,"delta":"` + text + `"}`
	}
	summed := item("done", `{"type":"reasoning","summary":[{"text":"a"},{"text":"b"}]}`)
	for _, text := range []string{
		sse(delta(`{"reasoning_content":"a\n"}`), delta(`{"reasoning_content":"\nb","reasoning":"\nb"}`)),
		sse(delta(`{"reasoning":"a\n\n","reasoning_details":[{"text":"a\n\n"}]}`), delta(`{"reasoning_details":[{"summary":"b"},{"data":"x"}]}`)),
		sse(delta(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"a\n\nb"}]}]}`)),
		sse(delta(`{"reasoning":"a\n\nb"}`), `{"choices":[{"message":{"reasoning":"a\n\nb"},"finish_reason":"stop"}]}`),
		sse(summary("0", "a"), summary("1", "b"), summed),
		sse(summed),
		sse(block(0, `{"type":"thinking","thinking":"a"}`), `{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"\n\nb"}}`),
		sse(candidate(`{"thought":true,"text":"a\n\nb"}`, "STOP")),
		`{"message":{"role":"assistant","thinking":"a\n\nb"},"done":true}`,
		sse(`{"type":"reasoning-delta","delta":"a\n\nb"}`),
		sse(`{"type":"THINKING_TEXT_MESSAGE_CONTENT","delta":"a\n"}`, `{"type":"REASONING_MESSAGE_CONTENT","delta":"\nb"}`),
	} {
		if got := readingOf(t, text); got.Reasoning != "a\n\nb" || got.Text != "" {
			t.Errorf("%s: got the reasoning %q and the prose %q", text, got.Reasoning, got.Text)
		}
	}
}
