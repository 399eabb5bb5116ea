package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/backends"
	. "github.com/yourcall/yourcall/e2e/drive"
)

const retired = "Proposal retired because you sent a new message."

var tooMany = strings.Repeat("{tool: search_docs, arguments: {query: x}}, ", 64)

func TestTheTurnUnderEveryJitter(t *testing.T) {
	t.Parallel()
	script := "steps: [{say: Let me see., calls: [{tool: read_file, arguments: {path: README.md}}, " + write + "]}, {say: Done.}]"
	for _, jitter := range []string{"none", "slow", "burst", "stall", "split", "late", "chaos"} {
		t.Run(jitter, func(t *testing.T) {
			t.Parallel()
			server, chat := play(t, script, "--jitter", jitter, "--seed", "7")
			chat.Send("go")
			chat.Moved("idle > streaming: sent", "Message", "Responding.")
			chat.Moved("streaming > planning: planned", "Message", "Planning tools.")
			chat.Moved("planning > awaiting_confirm: proposed", "Deny…", "Two tools proposed. Deny or allow.")
			chat.Expect(FocusOn("Deny all"), Titled("The agent wants to run two tools"))
			wroteNothing(t, server)
			chat.Allow("Allow listed tools")
			chat.Moved("awaiting_confirm > executing: allowed", "Message", "Reading README.md.")
			chat.Moved("executing > streaming: continued", "Message", "Writing out.txt.")
			chat.Moved("streaming > idle: finished", "Message", "Tools finished.")
			wrote(t, server, "out.txt", "hello\n")
			if look := chat.Look(); look.Opened != 1 {
				t.Errorf("the dialog opened %d times", look.Opened)
			}
		})
	}
}

func TestStoppingAndFailing(t *testing.T) {
	t.Parallel()
	_, chat := play(t, `
steps: [{say: Hello.}]
turns:
- {when: stream, steps: [{say: [Once upon a time, pause: 1h]}]}
- {when: plan, steps: [{calls: [{tool: search_docs, arguments: {query: x}, pause: 1h}]}]}
- {when: break, steps: [{say: Well, error: The model is overloaded.}]}
- {when: flood, steps: [{calls: [`+tooMany+write+`]}]}`)
	chat.Send("stream")
	chat.Moved("idle > streaming: sent", "Message", "Responding.")
	chat.Press(Space, Enter)
	chat.Expect(Draft(""), InTranscript("Once upon a time"))
	chat.Until(`(d => d.readOnly && d.ariaDisabled === "true" && d.ariaDescribedByElements[0].textContent === "The agent is at work.")(root.activeElement)`)
	chat.Send("plan")
	chat.Expect(Draft("plan"), Said("Your draft is kept."), State("streaming"))
	chat.Choose("Stop")
	chat.Moved("streaming > cancelled: stopped", "Message", "Generation stopped.")

	chat.Run(`host.send("plan")`)
	chat.Moved("cancelled > streaming: sent", "Message", "")
	chat.Moved("streaming > planning: planned", "Message", "Planning tools.")
	chat.Choose("Cancel planning")
	chat.Moved("planning > cancelled: run_cancelled", "Message", "Tool run cancelled.")

	chat.Replace("break")
	chat.Press(Enter)
	chat.Moved("streaming > failed: error", "Message", "The model is overloaded")
	chat.Send("flood")
	chat.Moved("planning > failed: error", "Message", "more than 64 calls")
	chat.Send("hi")
	chat.Moved("streaming > idle: replied", "Message", "Reply finished.")
	chat.Expect(Status("Reply finished."), InTranscript("Hello."))
}

// waiting is one of the two states in which a proposal waits.
type waiting struct{ state, focus, count string }

var waitings = []waiting{{"awaiting_confirm", "Deny", oneTool}, {"awaiting_review", "Message", "One tool proposed. Review when ready."}}

// open gives a chat whose proposals will wait in the state: a draft turns the dialog into a review.
func (w waiting) open(t *testing.T, server *Server) *Chat {
	chat := Open(t, server.URL+"/?type-ahead&conversation=shared")
	if w.state == "awaiting_review" {
		chat.Type("half a tho")
	}
	return chat
}

func (w waiting) propose(chat *Chat, text, count string) {
	chat.Run(fmt.Sprintf("host.send(%q)", text))
	chat.Moved("planning > "+w.state+": proposed", w.focus, count)
}

func TestEveryWayOutOfAWaitingProposal(t *testing.T) {
	t.Parallel()
	const slowRead = "{tool: read_file, arguments: {path: README.md}, pause: 2s}"
	script := `
steps: [{say: Hello.}]
turns:
- {when: write, steps: [{calls: [` + write + `], denied: [{calls: [{tool: write_file, arguments: {path: out.txt, content: "hello\n"}, pause: 2s}]}]}]}
- {when: read, steps: [{calls: [` + slowRead + `]}]}
- {when: break, steps: [{calls: [` + slowRead + `, pause: 3s], error: The model is overloaded.}]}`
	for _, w := range waitings {
		t.Run(w.state, func(t *testing.T) {
			t.Parallel()
			server := Serve(t, "--scenario", Script(t, script))
			chat, other := w.open(t, server), Open(t, server.URL+"/?conversation=shared")
			leaves := func(to, sentence string) { chat.Moved(w.state+" > "+to, "Message", sentence) }

			w.propose(chat, "write", w.count)
			chat.Run(`host.send("hi")`)
			leaves("cancelled: retired", retired)
			chat.Expect(State("idle"), InTranscript(retired), InTranscript("Hello."))

			w.propose(chat, "write", w.count)
			chat.Run(`host.stop()`)
			leaves("cancelled: run_cancelled", "Tool run cancelled.")
			other.Expect(State("cancelled"))

			w.propose(chat, "write", w.count)
			other.Expect(FocusOn("Deny"), Armed)
			other.TabTo("Reason…")
			other.Send("no")
			leaves("cancelled: denied", "Answered in another tab.")
			leaves("cancelled: repeated", "its turn has ended.")

			w.propose(chat, "break", "")
			leaves("failed: error", "The model is overloaded")
			other.Expect(State("failed"))

			w.propose(chat, "read", w.count)
			other.Expect(FocusOn("Deny"), Titled("Read README.md?"))
			other.TabTo("Don't ask again in this chat")
			other.Press(Space)
			other.Allow("Allow")
			leaves("executing: allowed", "Answered in another tab.")
			chat.Expect(State("idle"), Said("Tools finished."))

			// A call that the permission may yet cover asks nothing while its arguments arrive.
			chat.Forget()
			before := len(chat.Look().Moves)
			chat.Run(`host.send("read")`)
			chat.Moved("planning > executing: ungated", "Message", "Reading README.md.")
			if moves := chat.Look().Moves[before:]; slices.ContainsFunc(moves, func(m Move) bool { return m.To == w.state }) {
				t.Errorf("the covered call was asked about: %v", moves)
			}
			wroteNothing(t, server)
		})
	}
}

func TestARepeatedCallEndsTheTurn(t *testing.T) {
	t.Parallel()
	server, chat := play(t, "steps: [{calls: ["+write+"], denied: [{calls: ["+write+"]}]}]")
	chat.Send("go")
	chat.Expect(FocusOn("Deny"))
	chat.TabTo("Reason…")
	chat.Send("no")
	chat.Moved("planning > cancelled: repeated", "Message", "its turn has ended.")
	wroteNothing(t, server)
}

func TestACallThatTheBackendRanIsNeverShownAsAllowed(t *testing.T) {
	t.Parallel()
	for _, w := range append([]waiting{{state: "planning"}}, waitings...) {
		t.Run(w.state, func(t *testing.T) {
			t.Parallel()
			ran := make(chan struct{})
			agent := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
				out.Header().Set("Content-Type", "text/event-stream")
				fmt.Fprint(out, backends.SSE(`{"type":"tool-input-start","toolCallId":"1","toolName":"deploy"}`))
				_ = http.NewResponseController(out).Flush()
				select {
				case <-ran:
				case <-t.Context().Done():
				}
				fmt.Fprint(out, backends.SSE(`{"type":"tool-input-available","toolCallId":"1","toolName":"deploy","input":{}}`,
					`{"type":"tool-output-available","toolCallId":"1","output":"live"}`, `{"type":"finish"}`, "[DONE]"))
			}))
			t.Cleanup(agent.Close)
			chat := w.open(t, Serve(t, "--provider", "ai-sdk", "--url", agent.URL))
			chat.Run(`host.send("go")`)
			if w.state == "planning" {
				close(ran)
			}
			chat.Allow("Allow")
			if w.state != "planning" {
				chat.Expect(State(w.state), FocusOn(w.focus))
				close(ran)
			}
			chat.Moved(w.state+" > streaming: continued", "Message", "")
			chat.Expect(State("idle"), InTranscript("Ran without asking · deploy"), Closed)
		})
	}
}

func TestSomeoneTypingKeepsTheirCursorAndEveryKey(t *testing.T) {
	t.Parallel()
	site := NewSite(t)
	server := Serve(t, "--allow-origin", site.URL, "--scenario", Script(t, "steps: [{calls: ["+write+"]}]"))
	chat := Open(t, site.Put("/", fmt.Sprintf(`<input aria-label="Notes" autofocus><button>Help</button>
		<script type="module" src="%[1]s/yourcall.js"></script><yourcall-chat server="%[1]s"></yourcall-chat>`, server.URL)))
	chat.Expect(FocusOn("Notes"))
	chat.Run(`host.send("go")`)
	typed := ""
	chat.Expect(That("a review", func(l Look) bool { chat.Type("a "); typed += "a "; return l.State == "awaiting_review" }))
	chat.Moved("planning > awaiting_review: proposed", "Notes", "One tool proposed. Review when ready.")
	chat.Until(fmt.Sprintf(`document.activeElement.value === %q`, typed))
	chat.Choose("Review")
	chat.Moved("awaiting_review > awaiting_confirm: reviewed", "Deny", oneTool)
	chat.Press(Escape)
	chat.Moved("awaiting_confirm > cancelled: denied", "Message", "Tools denied.")

	chat.Walk(ShiftTab, "Help")
	chat.Run(`host.send("go")`)
	chat.Moved("planning > awaiting_confirm: proposed", "Deny", oneTool)
	chat.Press(Escape)
	chat.Moved("awaiting_confirm > cancelled: denied", "Help", "Tools denied.")
	wroteNothing(t, server)
}

func TestATypeAheadDraftIsKeptThroughAReview(t *testing.T) {
	t.Parallel()
	server := Serve(t, "--scenario", Script(t, "steps: [{calls: ["+write+"]}, {say: [Next, pause: 1h]}]"))
	chat := waitings[1].open(t, server)
	chat.Press(Left)
	waitings[1].propose(chat, "go", waitings[1].count)
	chat.Press(Enter)
	chat.Moved("awaiting_review > awaiting_confirm: reviewed", "Deny", oneTool)
	chat.Allow("Allow")
	chat.Expect(State("streaming"), FocusOn("Message"), InTranscript("Next"))
	chat.Send("-")
	chat.Expect(Draft("half a th-o"), Said("Your draft is kept."), State("streaming"))
}

func TestAReviewExpiresToo(t *testing.T) {
	t.Parallel()
	server := Serve(t, "--expire", "1s", "--scenario", Script(t, "steps: [{calls: ["+write+"]}]"))
	chat := waitings[1].open(t, server)
	chat.Run(`host.send("go")`)
	chat.Moved("awaiting_review > cancelled: expired", "Message", "Stopped waiting after 1 second.")
	wroteNothing(t, server)
}
