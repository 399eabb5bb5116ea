package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/backends"
	. "github.com/yourcall/yourcall/e2e/drive"
)

func asksConsent(chat *Chat, from string, backend *backends.Backend) {
	chat.Moved(from+" > awaiting_consent: proposed", "Deny", "Your message would go to "+backend.Host+". Deny or allow.")
}

func TestNothingLeavesWithoutConsent(t *testing.T) {
	t.Parallel()
	model := backends.OpenAI(t, backends.Reply{Handler: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "30")
		w.WriteHeader(http.StatusTooManyRequests)
	}})
	chat := Open(t, Serve(t, "--provider", "openai", "--url", model.URL, "--model", "any").URL)
	chat.Send("private")
	asksConsent(chat, "idle", model)
	chat.Expect(Titled("Send your message to "+model.Host+"?"), InDialog("private"), InDialog("Also sent"))
	chat.Press(Escape)
	chat.Moved("awaiting_consent > cancelled: consent_denied", "Message", "Message not sent.")
	chat.Expect(Draft("private"))

	chat.Press(Enter)
	asksConsent(chat, "cancelled", model)
	chat.Run(`host.stop()`)
	chat.Moved("awaiting_consent > cancelled: run_cancelled", "Message", "")
	chat.Expect(Draft("private"))

	chat.Press(Enter)
	asksConsent(chat, "cancelled", model)
	chat.Run(`host.send("public")`)
	chat.Moved("awaiting_consent > cancelled: retired", "Message", "")
	asksConsent(chat, "cancelled", model)
	chat.Expect(InDialog("public"), Draft("private"))
	if n := len(model.Requests()); n > 0 {
		t.Fatalf("the provider got %d requests", n)
	}

	chat.Allow("Allow")
	chat.Moved("awaiting_consent > streaming: sent", "Message", "")
	chat.Moved("streaming > failed: error", "Message", "30 seconds")
	if body := model.Requests()[0].Body; strings.Contains(body, "private") || !strings.Contains(body, "public") {
		t.Fatalf("the provider got %s", body)
	}

	chat.ChooseAbove("Permissions")
	chat.Choose("Revoke: Sending messages to " + model.Host)
	chat.Expect(Said("Permission revoked."))
	chat.Choose("Retry")
	asksConsent(chat, "failed", model)
}

// roundTrip denies the first proposal with a reason, and allows the second.
func roundTrip(chat *Chat, first, second, closing string) {
	chat.Expect(InDialog(first), FocusOn("Deny"), Armed)
	chat.TabTo("Reason…")
	chat.Send("use the other name")
	chat.Expect(InDialog(second), FocusOn("Deny"))
	chat.Allow("Allow")
	chat.Expect(State("idle"), InTranscript(closing), InTranscript("Tool skipped"), InTranscript("Allowed once"), FocusOn("Message"))
}

func consents(t *testing.T, server *Server, backend *backends.Backend) *Chat {
	chat := Open(t, server.URL)
	chat.Send("save a note")
	asksConsent(chat, "idle", backend)
	chat.Allow("Allow")
	return chat
}

func heardTheReason(t *testing.T, backend *backends.Backend) {
	t.Helper()
	if body := backend.Requests()[1].Body; !strings.Contains(body, "use the other name") {
		t.Errorf("the request after the Deny lacks its reason: %s", body)
	}
}

func onlyFile(t *testing.T, dir, name, want string) {
	t.Helper()
	files, _ := os.ReadDir(dir)
	if content, _ := os.ReadFile(filepath.Join(dir, name)); len(files) != 1 || string(content) != want {
		t.Fatalf("the folder holds %v, and %s holds %q", files, name, content)
	}
}

func TestALiveModelWithRealMCPToolsAndItsRecording(t *testing.T) {
	t.Parallel()
	program := NodeModule(t, "@modelcontextprotocol/server-filesystem/dist/index.js")
	for kind, mock := range map[string]func(testing.TB, ...backends.Reply) *backends.Backend{"openai": backends.OpenAI, "anthropic": backends.Anthropic} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir, config, recordings := t.TempDir(), filepath.Join(t.TempDir(), "mcp.json"), t.TempDir()
			text, _ := json.Marshal(map[string]any{"mcpServers": map[string]any{"files": map[string]any{"command": "node", "args": []string{program, dir}}}})
			if err := os.WriteFile(config, text, 0o600); err != nil {
				t.Fatal(err)
			}
			save := func(name string) backends.Reply {
				arguments, _ := json.Marshal(map[string]string{"path": filepath.Join(dir, name), "content": "A note."})
				return backends.Reply{Thinking: "Hm.", Calls: []backends.Call{{Name: "files_write_file", Arguments: string(arguments)}}}
			}
			model := mock(t, save("first.txt"), save("second.txt"), backends.Reply{Text: "It is saved."})
			chat := consents(t, Serve(t, "--provider", kind, "--url", model.URL, "--model", "any", "--mcp", config, "--record", recordings), model)
			roundTrip(chat, "first.txt", "second.txt", "It is saved.")
			heardTheReason(t, model)
			onlyFile(t, dir, "second.txt", "A note.")

			if err := os.Remove(filepath.Join(dir, "second.txt")); err != nil {
				t.Fatal(err)
			}
			chat.Go(Serve(t, "--scenario", recordings, "--mcp", config).URL)
			chat.Expect(Connected)
			chat.Send("again")
			roundTrip(chat, "first.txt", "second.txt", "It is saved.")
			onlyFile(t, dir, "second.txt", "A note.")
		})
	}
}

func TestTheRoundTripWithSomeoneElsesAgent(t *testing.T) {
	t.Parallel()
	for kind, start := range map[string]func(testing.TB, string) *backends.Backend{"ai-sdk": backends.AISDK, "ag-ui": backends.AGUI} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			agent := start(t, dir)
			chat := consents(t, Serve(t, "--provider", kind, "--url", agent.URL), agent)
			roundTrip(chat, "draft-1.txt", "draft-2.txt", backends.Closing)
			heardTheReason(t, agent)
			onlyFile(t, dir, "draft-2.txt", "Draft 2.\n")
			chat.Send(backends.WithoutAsking)
			chat.Expect(InTranscript("Ran without asking · save_note"))
		})
	}
}
