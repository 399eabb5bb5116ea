package provider_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// written takes the files out of a folder, and returns their content in the order of their names.
func written(dir string) (content string) {
	files, _ := filepath.Glob(dir + "/*.txt")
	for _, file := range files {
		data, _ := os.ReadFile(file)
		content += string(data)
		_ = os.Remove(file)
	}
	return content
}

func TestRoundTripsWithTheRealPackages(t *testing.T) {
	for kind, start := range agents {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			backend := start(t, dir)
			run := func(name, files string, approvals int, test func(*testing.T, *chat)) {
				t.Run(name, func(t *testing.T) {
					before := len(backend.Requests())
					c := open(t, provider.Config{Kind: kind, URL: backend.URL, System: "Be brief."})
					test(t, c)
					// Whatever came before, the chat goes on, and nothing runs again.
					c.send("One more.")
					c.send("And another.")
					equal(t, "files", written(dir), files)
					all := ""
					for _, request := range backend.Requests()[before:] {
						all += request.Body
					}
					equal(t, "approvals sent", strings.Count(all, `"approved":true`), approvals)
					equal(t, "the conversation's id was sent", strings.Contains(all, c.Conversation), false)
				})
			}

			run("deny, then allow", "Draft 2.\n", 1, func(t *testing.T, c *chat) {
				equal(t, "first proposal", c.send("Save a note.").Calls[0].Arguments, `{"path":"draft-1.txt","content":"Draft 1.\n"}`)
				contains(t, "second proposal", c.answer(source.Denied, "Too plain.").Calls[0].Arguments, "draft-2.txt")
				equal(t, "text comes first after a denial", c.events[0].Kind.IsText(), true)
				contains(t, "the denial", sent(backend, "@this"), `"approved":false`, `"reason":"Too plain."`)
				equal(t, "closing reply", c.answer(source.Approved, "").Text, backends.Closing)
				ran := c.events[0]
				equal(t, "result", ran, stream.Event{Kind: stream.CallRan, Call: -1, ID: c.History[2].Calls[0].ProviderID, Name: "save_note", Result: `{"saved":"draft-2.txt"}`})
				if kind == "ai-sdk" {
					requests := backend.Requests()
					contains(t, "the model's prompt", requests[len(requests)-1].Prompt, "Too plain.", "signed-thought", "signed-call", "Thinking it over.")
				} else {
					equal(t, "state", sent(backend, "state.runs"), "2")
					contains(t, "the backend's own message id", sent(backend, "messages.2.id"), "agent-")
				}
			})
			run("one of two", "Right.\n", 1, func(t *testing.T, c *chat) {
				c.send(backends.TwoNotes)
				c.settle(source.Denied, "")
				c.last().Calls[1].Outcome = source.Approved
				equal(t, "error", c.step(), nil)
			})
			run("bare deny", "", 0, func(_ *testing.T, c *chat) {
				c.send("Save a note.")
				c.settle(source.Denied, "")
			})
			run("expired, with no state", "", 0, func(_ *testing.T, c *chat) { c.send("Save a note.").State = nil })
			run("stopped after the result", "Draft 1.\n", 1, func(_ *testing.T, c *chat) {
				c.send("Save a note.")
				c.settle(source.Approved, "")
				c.stopAt = stream.CallRan
				_ = c.step()
				c.last().State = nil
			})
			run("the approval never arrived", "", 0, func(t *testing.T, c *chat) {
				c.send("Save a note.")
				c.settle(source.Approved, "")
				source := c.source
				c.use(provider.Config{Kind: kind, URL: serve(t, answers(503, "")).URL})
				contains(t, "error", c.shown(c.step()), "503")
				c.source = source
				equal(t, "retry", c.step(), nil)
			})
			run("an approval that is not the last word", "", 0, func(_ *testing.T, c *chat) {
				c.send("Save a note.")
				c.settle(source.Approved, "")
			})
			run("without asking", "Unasked.\n", 0, func(t *testing.T, c *chat) {
				reply := c.send(backends.WithoutAsking)
				equal(t, "outcome", reply.Calls[0].Outcome, source.Unasked)
				equal(t, "approval", reply.Calls[0].Approval, "")
				equal(t, "closing reply", reply.Text, backends.Closing)
			})
			run("the client's tool", "", 0, func(t *testing.T, c *chat) {
				call := c.send(backends.ClientTool).Calls[0]
				equal(t, "call", call.Name+call.Approval, "write_file")
				equal(t, "closing reply", c.answer(source.Ran, "Wrote 8 bytes.").Text, backends.Closing)
				contains(t, "the result", sent(backend, "messages"), "Wrote 8 bytes.")
				equal(t, "tools were offered", sent(backend, "tools.0.name") == "write_file", kind == "ag-ui")
			})
			run("a history that a model wrote", "", 0, func(t *testing.T, c *chat) {
				source := c.source
				broken := backends.Call{ID: "same", Name: "write_file", Arguments: `{"path":`}
				c.use(provider.Config{Kind: "anthropic", URL: backends.Anthropic(t, backends.Reply{Thinking: "Hm.", Calls: []backends.Call{broken, broken}}).URL})
				c.send("hi")
				c.source = source
			})
		})
	}
}
