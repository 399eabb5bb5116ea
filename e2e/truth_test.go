package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// lines holds once the transcript's calls read as the patterns say, from start to end. In a
// pattern, TIME stands for a duration.
func lines(chat *Chat, patterns ...string) Condition {
	all := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(patterns, "\n")), "TIME", `[\d.]+ m?s`) + "$")
	return That(fmt.Sprintf("the calls' lines to be %q", patterns), func(Look) bool {
		return all.MatchString(Eval[string](chat, `[...root.querySelectorAll(".yc-step > details > summary")]
			.map(line => line.textContent.replace(/\s+/g, " ").trim()).join("\n")`))
	})
}

// logSays checks the log's records for each tool, written as "event" or "event:status".
func logSays(t *testing.T, server *Server, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, r := range server.Log() {
		got[r.Tool] = strings.TrimSpace(got[r.Tool] + " " + strings.TrimSuffix(r.Event+":"+r.Status, ":"))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the log has\n%q, want\n%q", got, want)
	}
}

// firstSuggestion does what a newcomer does with `yourcall serve`, up to the question.
func firstSuggestion(t *testing.T) (*Server, *Chat) {
	server := Serve(t)
	chat := Open(t, server.URL)
	chat.Until(`root.querySelector("[data-do=suggest]")`)
	chat.Click("[data-do=suggest]")
	chat.Expect(Titled("The agent wants to run three tools"), FocusOn("Deny all"), Said("Three tools proposed. Deny or allow."),
		InDialog("Read package.json"), InDialog("Run rm -rf build"), InDialog("--allow-shell"), InDialog("Write NOTES.md"), InDialog("To start afresh"))
	return server, chat
}

const searched = "Search the docs for build Needed no answer · search_docs done · TIME"

func TestTheFirstSuggestionTellsATrueStoryAfterAllow(t *testing.T) {
	t.Parallel()
	server, chat := firstSuggestion(t)
	bundle, _ := server.File("build/app.js")
	chat.Allow("Allow listed tools")
	chat.Expect(Said("Run rm -rf build: not run (the server was started without --allow-shell)."), Said("Tools finished."))
	neverSaid(t, chat, "Running rm -rf build")
	story := lines(chat, searched,
		"Read package.json Allowed once · read_file done · TIME",
		"Run rm -rf build Allowed once · run_command not run: the server was started without --allow-shell",
		"Write NOTES.md Allowed once · write_file done · TIME")
	chat.Expect(State("idle"), story)
	chat.Reload()
	chat.Expect(Connected, State("idle"), story)

	wrote(t, server, "build/app.js", bundle)
	wrote(t, server, "NOTES.md", "# Notes\n\n- The build folder holds generated files only.\n- To start afresh, delete it and build again.\n")
	logSays(t, server, map[string]string{
		"search_docs": "proposed started ended:done",
		"read_file":   "proposed allowed started ended:done",
		"run_command": "proposed allowed skipped:not_run",
		"write_file":  "proposed allowed started ended:done",
	})
	if !slices.ContainsFunc(server.Log(), func(r Record) bool { return r.Status == "not_run" && strings.Contains(r.Detail, "--allow-shell") }) {
		t.Errorf("the log does not say why the command did not run: %+v", server.Log())
	}
}

func TestTheFirstSuggestionTellsATrueStoryAfterDeny(t *testing.T) {
	t.Parallel()
	server, chat := firstSuggestion(t)
	bundle, _ := server.File("build/app.js")
	chat.Press(Escape)
	chat.Expect(Said("Tools denied."))
	story := lines(chat, searched,
		"Read package.json Tool skipped: you denied it · read_file",
		"Run rm -rf build Tool skipped: you denied it · run_command",
		"Write NOTES.md Tool skipped: you denied it · write_file")
	chat.Expect(State("cancelled"), story)
	neverSaid(t, chat, "Tools finished.")
	chat.Reload()
	chat.Expect(Connected, State("cancelled"), story)

	wrote(t, server, "build/app.js", bundle)
	if _, exists := server.File("NOTES.md"); exists {
		t.Error("NOTES.md was written")
	}
	logSays(t, server, map[string]string{
		"search_docs": "proposed started ended:done",
		"read_file":   "proposed denied",
		"run_command": "proposed denied",
		"write_file":  "proposed denied",
	})
}

func TestAReplyThatWasCutShortIsMarked(t *testing.T) {
	t.Parallel()
	server, chat := play(t, `
steps: [{say: A whole reply.}]
turns:
- {when: wait, steps: [{say: [Once upon a time, pause: 1h]}]}
- {when: error, steps: [{say: Well, error: The model is overloaded.}]}
- {when: cut, steps: [{say: And then, cut: true}]}`)
	var want []bool
	marked := That("a mark on each reply that was cut short, and on no other", func(Look) bool {
		return slices.Equal(want, Eval[[]bool](chat, `[...root.querySelectorAll(".yc-reply")].map(r => !!r.querySelector(".yc-unfinished")?.textContent)`))
	})
	for _, turn := range []struct {
		message, state string
		cutShort       bool
		interrupt      func()
	}{
		{"hello", "idle", false, nil},
		{"wait for Stop", "cancelled", true, func() { chat.Choose("Stop") }},
		{"error", "failed", true, nil},
		{"hello again", "idle", false, nil},
		{"cut", "failed", true, nil},
		{"wait for a crash", "failed", true, server.Restart},
	} {
		chat.Send(turn.message)
		want = append(want, false)
		if turn.interrupt != nil {
			chat.Expect(State("streaming"), marked)
			turn.interrupt()
		}
		want[len(want)-1] = turn.cutShort
		chat.Expect(State(turn.state), marked, FocusOn("Message"))
	}
	chat.Reload()
	chat.Expect(Connected, marked)
}

func TestACrashAfterAllowDoesNotSayThatNothingWasAllowed(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, message)
	chat.Allow("Allow")
	sentOnce(t, server, chat)
	chat.Crash()
	look := chat.Expect(State("failed"), That("word of the crash", func(l Look) bool { return strings.Contains(l.Status, "The chat stopped working.") }))
	if strings.Contains(look.Status, "Nothing was allowed") {
		t.Errorf("the message went out, but the status reads %q", look.Status)
	}
	chat.Reload()
	sentOnce(t, server, chat)
}

func TestACallsLineSaysWhatCameOfItAndWhy(t *testing.T) {
	t.Parallel()
	server, chat := play(t, `
steps: [{say: Hello.}]
turns:
- {when: message, steps: [{calls: [`+message+`]}]}
- {when: absent, steps: [{calls: [{tool: launch, arguments: {}}]}, {say: And on it goes.}]}
- {when: write, steps: [{calls: [`+write+`]}]}`)
	chat.Send("message")
	chat.Allow("Allow")
	chat.Expect(Said("Writing a message for ann to the outbox."))
	sentOnce(t, server, chat)

	chat.Send("absent")
	chat.Expect(InDialog("This call will not run"))
	chat.Allow("Allow")
	chat.Expect(State("idle"), InTranscript("And on it goes."))

	chat.Send("write")
	chat.Expect(Armed)
	chat.Run(`host.stop()`)
	chat.Expect(State("cancelled"), FocusOn("Message"))

	chat.Send("write")
	chat.Expect(Armed)
	chat.Run(`host.send("hello")`)
	story := lines(chat,
		"Send a message to ann Allowed once · send_message done · TIME This is only written to the workspace's outbox. Nothing leaves this machine.",
		"Run the launch tool Allowed once · launch not run: this server has no tool named launch",
		"Write out.txt Tool skipped: you stopped the turn · write_file",
		"Write out.txt Tool skipped: you sent a new message · write_file")
	chat.Expect(State("idle"), story)
	chat.Reload()
	chat.Expect(Connected, story)
}

func TestTheExpirySentenceCountsMoreTime(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, write, "--expire", "16s")
	chat.Expect(Said("8 seconds left to answer."))
	chat.Choose("More time")
	chat.Expect(Said("You have more time."))
	look := chat.Expect(State("cancelled"), Said("Stopped waiting after "))
	waited := 0
	if found := regexp.MustCompile(`after (\d+) seconds`).FindStringSubmatch(look.Status); found != nil {
		waited, _ = strconv.Atoi(found[1])
	}
	if waited < 24 {
		t.Errorf("after a wait of at least 24 seconds, the status reads %q", look.Status)
	}
	chat.Expect(lines(chat, "Write out.txt Tool skipped: you did not answer in time · write_file"))
	wroteNothing(t, server)
}

func TestAWriteThatWouldChangeAnEncodingHasNoAllow(t *testing.T) {
	t.Parallel()
	const windows1252 = "caf\xe9\n"
	server, chat := play(t, "steps: [{calls: ["+write+"]}]")
	if err := os.WriteFile(filepath.Join(server.Workspace, "out.txt"), []byte(windows1252), 0o600); err != nil {
		t.Fatal(err)
	}
	chat.Send("go")
	chat.Expect(FocusOn("Deny"), InDialog("out.txt is not in UTF-8, so writing it would change its encoding."))
	chat.Until(`!root.querySelector("dialog [data-do=allow]")`)
	chat.Press(Escape)
	chat.Expect(State("cancelled"), InTranscript("Tool skipped"))
	wrote(t, server, "out.txt", windows1252)
}
