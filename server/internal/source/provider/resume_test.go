package provider_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
)

// Fields of an interrupt.
const (
	boolean     = `,"responseSchema":{"type":"boolean"}`
	declared    = `,"responseSchema":{"type":"object","properties":{"approved":{}}}`
	closed      = `,"responseSchema":{"type":"object","properties":{"approved":{}},"additionalProperties":false}`
	otherShape  = `,"responseSchema":{"type":"object","properties":{"reject":{}}}`
	needsMore   = `,"responseSchema":{"properties":{"approved":{},"pin":{}},"required":["approved","pin"]}`
	overdue     = `,"expiresAt":"2020-01-01T00:00:00.000Z"`
	byLangGraph = `,"metadata":{"langgraph":{}}`
	byMastra    = `,"metadata":{"mastra":{}}`
)

const (
	cancelled = `[{"interruptId":"i","status":"cancelled"}]`
	leftAlone = ""
	prose     = `{"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":"Well."}`
)

func resolved(payload string) string {
	return `[{"interruptId":"i","payload":` + payload + `,"status":"resolved"}]`
}

// twoCalls is a run that makes the calls c and d, and ends with these interrupts.
func twoCalls(interrupts string) []string {
	return []string{
		callStart, callArgs, callEnd, `{"type":"TOOL_CALL_CHUNK","toolCallId":"d","toolCallName":"g","delta":"{}"}`,
		`{"type":"RUN_FINISHED","outcome":{"type":"interrupt","interrupts":[` + interrupts + `]}}`,
	}
}

func (c *chat) denyBy(way string) {
	config := c.config
	config.AGUIDeny = way
	c.use(config)
}

// whyWithheld is what the last step told the gate, with the host as HOST.
func (c *chat) whyWithheld() string {
	var reasons []string
	for _, why := range c.withheld {
		reasons = append(reasons, c.shown(why))
	}
	return strings.Join(reasons, "; ")
}

func TestANoIsSentOnlyInAShapeThatTheInterruptDeclares(t *testing.T) {
	const no, noBecause = `{"approved":false}`, `{"approved":false,"reason":"No."}`
	for _, test := range []struct {
		fields        string
		outcome       source.Outcome
		text, message string
		safe, resume  string
	}{
		{``, source.Approved, "", "", resolved(`{"approved":true}`), resolved(`{"approved":true}`)},
		{boolean, source.Approved, "", "", resolved(`true`), resolved(`true`)},
		{``, source.Denied, "No.", "", leftAlone, resolved(noBecause)},
		{``, source.Denied, "", "Next.", leftAlone, resolved(no)},
		{``, source.Dropped, "No.", "Next.", leftAlone, cancelled},
		{`,"responseSchema":{}`, source.Denied, "No.", "", leftAlone, resolved(noBecause)},
		{`,"responseSchema":true`, source.Denied, "No.", "", leftAlone, resolved(noBecause)},
		{`,"responseSchema":{"type":"string"}`, source.Denied, "No.", "", leftAlone, cancelled},
		{otherShape, source.Denied, "No.", "", leftAlone, cancelled},
		{needsMore, source.Denied, "No.", "", leftAlone, cancelled},
		{boolean + overdue, source.Denied, "No.", "", leftAlone, cancelled},
		{boolean, source.Denied, "No.", "", resolved(`false`), resolved(`false`)},
		{boolean, source.Dropped, "No.", "Next.", resolved(`false`), cancelled},
		{declared, source.Denied, "No.", "", resolved(noBecause), resolved(noBecause)},
		{declared, source.Denied, "", "Next.", resolved(no), resolved(no)},
		{declared, source.Dropped, "No.", "Next.", resolved(noBecause), cancelled},
		{closed, source.Denied, "No.", "", resolved(no), resolved(no)},
		{declared + byLangGraph, source.Denied, "No.", "", resolved(noBecause), resolved(noBecause)},
		// Mastra would never hear the reason, or the message.
		{declared + byMastra, source.Denied, "", "", resolved(no), resolved(no)},
		{declared + byMastra, source.Denied, "No.", "", leftAlone, resolved(noBecause)},
		{declared + byMastra, source.Denied, "", "Next.", leftAlone, resolved(no)},
		// LangGraph would never hear the reason, or the message.
		{boolean + byLangGraph, source.Denied, "No.", "", leftAlone, resolved(`false`)},
		{declared + byLangGraph, source.Denied, "", "Next.", leftAlone, resolved(no)},
	} {
		for way, want := range map[string]string{"": test.safe, provider.DenyResume: test.resume} {
			name := way + " " + string(test.outcome) + test.fields + " " + test.message
			c, sent := scripted(t, "ag-ui", interrupted(test.fields), []string{finished})
			c.denyBy(way)
			c.send("hi")
			first := sent("threadId")
			if test.message == "" {
				c.answer(test.outcome, test.text)
			} else {
				c.settle(test.outcome, test.text)
				c.send(test.message)
			}
			equal(t, name+": resume", sent("resume"), want)
			equal(t, name+": the thread was left", sent("threadId") != first, want == leftAlone)
			equal(t, name+": withheld", c.whyWithheld(), "")
			if want == leftAlone || want == cancelled {
				contains(t, name+": the result", sent("messages.2"), `"role":"tool"`, test.text)
			}
		}
	}
}

func TestTheNewThreadGetsEverythingAndIsKept(t *testing.T) {
	asks := append([]string{`{"type":"STATE_SNAPSHOT","snapshot":{"cart":2}}`}, interrupted("")...)
	c, sent := scripted(t, "ag-ui", asks, interrupted(""), []string{result, finished}, []string{finished})
	c.send("hi")
	first := sent("threadId")
	c.answer(source.Denied, "Too much.")
	second := sent("threadId")
	equal(t, "the thread was left", second != first, true)
	equal(t, "roles", sent("messages.#.role"), `["user","assistant","tool"]`)
	equal(t, "the denial", sent("messages.2.content"), `"The person denied this call. Too much."`)
	equal(t, "state", sent("state"), `{"cart":2}`)

	c.use(c.config) // a restart
	c.answer(source.Approved, "")
	equal(t, "the thread of the Allow", sent("threadId")+sent("resume"), second+resolved(`{"approved":true}`))
	c.send("More.")
	equal(t, "the thread after it", sent("threadId")+sent("resume"), second)
}

func TestALostStateNeverLeadsBackToAThreadThatWasLeft(t *testing.T) {
	for fields, stays := range map[string]bool{"": false, boolean + byLangGraph: false, boolean: true} {
		c, sent := scripted(t, "ag-ui", interrupted(fields), []string{prose}, []string{finished}, []string{finished})
		c.send("hi")
		first := sent("threadId")
		_ = c.try("Rather not.")
		c.last().State = nil // stopped, or cut off by a crash
		c.send("Go on.")
		now := sent("threadId")
		equal(t, fields+": on the first thread", now == first, stays)
		equal(t, fields+": resume", sent("resume"), "")
		c.send("More.")
		equal(t, fields+": the next thread", sent("threadId"), now)
	}

	// On the first thread, this yes would run the call that was denied.
	c, sent := scripted(t, "ag-ui", interrupted(""), interrupted(""), []string{finished})
	c.send("hi")
	c.answer(source.Denied, "No.").State = nil
	c.answer(source.Approved, "")
	equal(t, "resume", sent("resume"), "")
	equal(t, "withheld", c.whyWithheld(), "the agent that proposed it is no longer connected")
}

func TestAThreadStoredByTheFirstReleaseGoesOn(t *testing.T) {
	const stored = `{"v":1,"origin":"ag-ui","layout":[{"kind":"call","id":"c"}],"calls":{"c":{}},"thread":{"id":"OLD","open":["i"],"ended":true}}`
	for outcome, want := range map[source.Outcome]string{source.Approved: resolved(`{"approved":true}`), source.Denied: leftAlone, source.Dropped: leftAlone} {
		c, sent := scripted(t, "ag-ui", interrupted(""), []string{finished})
		c.send("hi").State = []byte(stored)
		c.answer(outcome, "")
		equal(t, "resume", sent("resume"), want)
		equal(t, "on the stored thread", sent("threadId") == `"OLD"`, want != leftAlone)
	}
}

func TestOneUnsafeNoOfSeveralResumesNothing(t *testing.T) {
	pair := func(first, second string) string {
		return `{"id":"i","toolCallId":"c"` + first + `},{"id":"j","toolCallId":"d"` + second + `}`
	}
	for name, test := range map[string]struct {
		interrupts, want string
	}{
		"no schema":                {pair(boolean, ""), leftAlone},
		"booleans from LangGraph":  {pair(boolean+byLangGraph, boolean+byLangGraph), leftAlone},
		"one id for both":          {`{"id":"i","toolCallId":"d"` + boolean + `},{"id":"i","toolCallId":"c"` + boolean + `}`, leftAlone},
		"a request for input":      {pair(boolean, boolean) + `,{"id":"q"}`, leftAlone},
		"only the yes lacks shape": {pair("", boolean), `[{"approved":true},false]`},
	} {
		c, sent := scripted(t, "ag-ui", twoCalls(test.interrupts), []string{finished})
		c.send("hi")
		first := sent("threadId")
		c.settle(source.Denied, "")
		c.last().Calls[0].Outcome = source.Approved
		equal(t, name+": error", c.step(), nil)
		equal(t, name+": payloads", sent("resume.#.payload"), test.want)
		equal(t, name+": the thread was left", sent("threadId") != first, test.want == leftAlone)
		if test.want != leftAlone {
			equal(t, name+": withheld", c.whyWithheld(), "")
			continue
		}
		equal(t, name+": withheld", c.whyWithheld(), "HOST asked about it together with something that was not allowed, and could have taken one yes for both")
		contains(t, name+": the allowed call", sent("messages.2.content"), "allowed this call, but it was not run")
		contains(t, name+": the denied call", sent("messages.3.content"), "denied")
	}
}

func TestAnExpiredInterruptIsNotApproved(t *testing.T) {
	for way, want := range map[string]string{provider.DenySafely: leftAlone, provider.DenyResume: cancelled} {
		c, sent := scripted(t, "ag-ui", interrupted(boolean+overdue), []string{finished})
		c.denyBy(way)
		c.send("hi")
		c.answer(source.Approved, "")
		equal(t, "withheld", c.whyWithheld(), "HOST had stopped waiting for the answer")
		equal(t, "resume", sent("resume"), want)
		contains(t, "the result", sent("messages.2.content"), "was not run")
	}
}

func TestAQuestionAboutNoCallIsShownAndLeftAlone(t *testing.T) {
	// It has the id of an earlier interrupt, whose schema says nothing about this one.
	asks := []string{`{"type":"RUN_FINISHED","outcome":{"type":"interrupt","interrupts":[{"id":"i","message":"Which year?"}]}}`}
	for way, want := range map[string]string{provider.DenySafely: leftAlone, provider.DenyResume: cancelled} {
		c, sent := scripted(t, "ag-ui", interrupted(boolean), asks, []string{finished}, []string{finished})
		c.denyBy(way)
		c.send("hi")
		first := sent("threadId")
		c.settle(source.Denied, "No.")
		equal(t, "sentence", c.shown(c.step()), "HOST asks for input that this chat cannot give. Send a message to go on without it. (Which year?)")
		c.send("2024")
		equal(t, "resume", sent("resume"), want)
		equal(t, "the thread was left", sent("threadId") != first, want == leftAlone)
		c.send("Thanks.")
		equal(t, "the next resume", sent("resume"), "")
	}
}

func aiSDKAsks(call, approval string) []string {
	return []string{
		`{"type":"tool-input-available","toolCallId":"` + call + `","toolName":"f","input":{}}`,
		`{"type":"tool-approval-request","toolCallId":"` + call + `","approvalId":"` + approval + `"}`,
	}
}

func TestAnAISDKApprovalThatAlsoNamesADeniedCallIsWithheld(t *testing.T) {
	c, sent := scripted(t, "ai-sdk", append(append(aiSDKAsks("c", "a"), aiSDKAsks("d", "a")...), "[DONE]"), []string{"[DONE]"})
	c.send("hi")
	c.settle(source.Denied, "")
	c.last().Calls[0].Outcome = source.Approved
	equal(t, "error", c.step(), nil)
	equal(t, "answers", sent("messages.1.parts.#.approval.approved"), `[false]`)
	contains(t, "withheld", c.whyWithheld(), "one yes for both")
}

func TestTheGateIsToldOfEveryApprovalThatDoesNotLeave(t *testing.T) {
	asks := map[string][]string{"ag-ui": interrupted(""), "ai-sdk": append(aiSDKAsks("c", "a"), "[DONE]")}
	for kind, run := range asks {
		for want, change := range map[string]func(*provider.Config){
			"the agent that proposed it is no longer connected": func(config *provider.Config) {
				config.Kind, config.URL = "openai", serve(t, streams("[DONE]")).URL
			},
			"HOST could not be reached": func(config *provider.Config) {
				gone := serve(t, silent)
				gone.Close()
				config.URL = gone.URL
			},
			"the recording could not be written": func(config *provider.Config) { config.Record = filepath.Join(t.TempDir(), "takes") },
			// The backend got the request, so the outcome is unknown.
			"": func(config *provider.Config) {
				config.URL = serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }).URL
			},
		} {
			c, _ := scripted(t, kind, run)
			c.send("hi")
			config := c.config
			change(&config)
			if c.use(config); config.Record != "" {
				equal(t, "removing the folder", os.Remove(config.Record), nil)
				equal(t, "putting a file there", os.WriteFile(config.Record, nil, 0o600), nil)
			}
			c.settle(source.Approved, "")
			_ = c.step()
			equal(t, kind+": withheld", c.whyWithheld(), want)
		}
	}
}
