package provider_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

const secondCall = `{"type":"TOOL_CALL_CHUNK","toolCallId":"d","toolCallName":"f","delta":"{\"n\":2}"}`

func onInterrupt(value string) string {
	return `{"type":"CUSTOM","name":"on_interrupt","value":` + strconv.Quote(value) + `,"rawEvent":{"id":"i"}}`
}

func endsWith(interrupts string) string {
	return `{"type":"RUN_FINISHED","outcome":{"type":"interrupt","interrupts":[` + interrupts + `]}}`
}

func snapshot(messages ...string) string {
	return `{"type":"MESSAGES_SNAPSHOT","messages":[` + strings.Join(messages, ",") + `]}`
}

func says(role, id, text string) string {
	return fmt.Sprintf(`{"role":%q,"id":%q,"content":%q}`, role, id, text)
}

// proposed lists the last step's calls, with a question mark for each that the backend runs.
func (c *chat) proposed() string {
	var calls []string
	for _, event := range c.events {
		if event.Kind == stream.CallEnded && !event.Cut {
			calls = append(calls, event.Name+event.Arguments+strings.Repeat("?", min(len(event.Approval), 1)))
		}
	}
	return strings.Join(calls, " ")
}

func TestOnlyAClientsCallIsLeftToTheClient(t *testing.T) {
	const mastra = `{"id":"i","toolCallId":"c","metadata":{"mastra":{"toolName":"f","args":{"n":12345678901234567890}}}}`
	for want, runs := range map[string][][]string{
		`f{"n":1} f{"n":2}`: {
			{finished},
			{`{"type":"RUN_FINISHED","outcome":{"type":"success","pendingToolCallIds":[]}}`},
			{`{"type":"CUSTOM","name":"progress","value":1}`, finished},
		},
		`f{"n":2}`:           {{`{"type":"RUN_FINISHED","outcome":{"type":"success","pendingToolCallIds":["d"]}}`}},
		`f{"n":1}? f{"n":2}`: {{endsWith(`{"id":"i","toolCallId":"c"}`)}},
		`f{"n":1}? f{"n":2}?`: {
			{onInterrupt("Go on?"), finished},
			{`{"type":"CUSTOM","name":"on_interrupt"}`, finished},
			{onInterrupt(`{"tool_call_id":"d"}`), finished},
			{onInterrupt(`{"action_requests":[{"name":"f","args":{"n":2}}]}`), finished},
			{endsWith(`{"id":"i"` + byLangGraph + `}`)},
		},
		`f{"n":1}? f{"n":2}? confirmation{"question":"Sure?"}?`: {{endsWith(`{"id":"i","reason":"confirmation","message":"Sure?"}`)}},
		`f{"n":12345678901234567890}?`:                          {{endsWith(mastra)}},
		``:                                                      {{onInterrupt(`{"responseSchema":{"type":"string"}}`), finished}, {`{"type":"RUN_FINISHED","outcome":{"type":"cancelled"}}`}},
	} {
		for _, run := range runs {
			c, _ := scripted(t, "ag-ui", append([]string{callStart, callArgs, callEnd, secondCall}, run...))
			_ = c.try("hi")
			equal(t, run[0], c.proposed(), want)
		}
	}
}

func TestLangChainGetsADecisionForEachCall(t *testing.T) {
	const yes, no = `{"type":"approve"}`, `{"message":"The person denied this call. No.","type":"reject"}`
	asks := func(decisions string) []string {
		review := `{"allowed_decisions":` + decisions + `}`
		// The actions are not in the order of the calls.
		value := `{"action_requests":[{"name":"f","args":{"n":2}},{"name":"f","args":{"n":1}}],"review_configs":[` + review + `,` + review + `]}`
		return []string{callStart, callArgs, callEnd, secondCall, onInterrupt(value), finished}
	}
	for decisions, want := range map[string]string{`["approve","reject"]`: resolved(`{"decisions":[` + no + `,` + yes + `]}`), `["approve"]`: leftAlone} {
		c, sent := scripted(t, "ag-ui", asks(decisions), []string{finished})
		c.send("hi")
		c.settle(source.Denied, "No.")
		c.last().Calls[0].Outcome = source.Approved
		equal(t, "error", c.step(), nil)
		equal(t, decisions, sent("resume"), want)
		equal(t, "withheld", c.withheld != nil, want == leftAlone)
	}
}

func TestLangGraphsOwnEventGetsNoAnswerThatIsTrueForANo(t *testing.T) {
	// The schema says how to refuse, but not that the call depends on the answer.
	for _, value := range []string{"Go on?", `{"toolCallId":"c"}`, `{"responseSchema":{"properties":{"approved":{}}}}`} {
		for _, way := range []string{provider.DenySafely, provider.DenyResume} {
			c, sent := scripted(t, "ag-ui", []string{callStart, callArgs, callEnd, onInterrupt(value), finished}, []string{finished})
			c.denyBy(way)
			c.send("hi")
			first := sent("threadId")
			c.answer(source.Denied, "No.")
			equal(t, way+" "+value, sent("resume"), leftAlone)
			equal(t, "the thread was left", sent("threadId") != first, true)
		}
	}
}

func TestAYesNeverAnswersAnInterruptThatWasNotShown(t *testing.T) {
	c, sent := scripted(t, "ag-ui",
		[]string{callStart, callArgs, callEnd, onInterrupt(`{"reason":"input_required"}`), onInterrupt("Go on?"), finished}, []string{finished})
	c.send("hi")
	c.answer(source.Approved, "")
	equal(t, "resume", sent("resume"), leftAlone)
}

func TestAConfirmation(t *testing.T) {
	asks := []string{endsWith(`{"id":"i","reason":"confirmation","message":"Delete all?"}`)}
	for _, test := range []struct {
		outcome             source.Outcome
		message, want, told string
	}{
		{source.Approved, "", resolved("true"), `["user"]`},
		{source.Denied, "", resolved("false"), `["user","user"]`},
		{source.Denied, "Next.", leftAlone, `["user","user","user"]`},
		{source.Dropped, "Next.", leftAlone, `["user","user","user"]`},
	} {
		c, sent := scripted(t, "ag-ui", asks, []string{prose, finished})
		c.send("hi")
		equal(t, "the proposal", c.proposed(), `confirmation{"question":"Delete all?"}?`)
		if test.message == "" {
			c.answer(test.outcome, "Too many.")
		} else {
			c.settle(test.outcome, "Too many.")
			c.send(test.message)
		}
		equal(t, "resume", sent("resume"), test.want)
		equal(t, "roles", sent("messages.#.role"), test.told)
		if test.outcome == source.Approved {
			equal(t, "the outcome", c.History[1].Calls[0].Outcome, source.Ran)
		} else {
			contains(t, "the refusal", sent("messages.1.content"), "Delete all?", "Too many.")
		}
	}
}

func TestADeniedCallThatIsAnnouncedAgainDidNotRun(t *testing.T) {
	c, _ := scripted(t, "ag-ui", interrupted(declared+byLangGraph), []string{callStart, callArgs, callEnd, result, finished})
	c.send("hi")
	equal(t, "new calls", len(c.answer(source.Denied, "No.").Calls), 0)
}

func TestTextInASnapshotIsShownOnce(t *testing.T) {
	before := says("user", "id_1", "hi") + "," + says("assistant", "old", "Well.") + "," + says("user", "id_3", "More.")
	well, more := says("assistant", "m", "Well."), says("assistant", "n", "More.")
	for name, test := range map[string]struct {
		run  []string
		want string
	}{
		"only there, and as the last reply": {[]string{snapshot(before, well)}, "Well."},
		"in two snapshots":                  {[]string{snapshot(before, well), snapshot(before, well, more)}, "Well.\n\nMore."},
		"streamed first":                    {[]string{prose, snapshot(before, well)}, "Well."},
		"streamed after":                    {[]string{snapshot(before, well), prose}, "Well."},
		"streamed under another id":         {[]string{prose, snapshot(before, says("assistant", "x", "Well."))}, "Well."},
		"streamed in part":                  {[]string{prose, snapshot(before, says("assistant", "m", "Well. Yes."))}, "Well. Yes."},
		"said twice":                        {[]string{prose, snapshot(before, well, says("assistant", "x", "Well."))}, "Well.\n\nWell."},
		"from before the message":           {[]string{snapshot(says("user", "id_1", "hi"), says("assistant", "x", "Well."))}, ""},
		"not the assistant's":               {[]string{snapshot(before, says("system", "s", "Secret."), says("tool", "t", "ok"))}, ""},
	} {
		c, _ := scripted(t, "ag-ui", []string{snapshot(says("assistant", "old", "Well.")), finished}, append(test.run, finished))
		c.send("hi")
		equal(t, name, c.send("More.").Text, test.want)
	}

	// A run that resumes repeats the turn so far, and may give the result nowhere else.
	c, sent := scripted(t, "ag-ui", append([]string{prose}, interrupted("")...),
		[]string{snapshot(says("user", "id_1", "hi"), well, `{"role":"tool","id":"t","toolCallId":"c","content":"ok"}`, more), finished}, []string{finished})
	c.send("hi")
	equal(t, "after an Allow", c.answer(source.Approved, "").Text, "More.")
	c.send("Thanks.")
	equal(t, "the result", sent("messages.2"), `{"content":"ok","id":"t","role":"tool","toolCallId":"c"}`)
	equal(t, "the text's id", sent("messages.3.id"), `"n"`)
}
