package frameworks

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

type object = map[string]any

var schemas = map[string]any{
	"none":     nil,
	"boolean":  object{"type": "boolean"},
	"approved": object{"type": "object", "properties": object{"approved": object{"type": "boolean"}}, "required": []string{"approved"}},
}

type waiting struct{ id, note, schema string }

// mock reads a resume as LangGraph's adapters do.
type mock struct {
	mu      sync.Mutex
	threads map[string][]waiting
	runs    io.Writer
}

func startMock(t *testing.T) (url, dir string) {
	dir = t.TempDir()
	runs, err := os.Create(filepath.Join(dir, "runs"))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(&mock{threads: map[string][]waiting{}, runs: runs})
	t.Cleanup(func() {
		server.Close()
		_ = runs.Close()
	})
	return server.URL, dir
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	send := func(event object) {
		data, _ := json.Marshal(event)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
	body, _ := io.ReadAll(r.Body)
	input := gjson.ParseBytes(body)
	thread, resume := input.Get("threadId").Str, input.Get("resume").Array()
	heard := input.Get("messages.@reverse.0.content").Str
	words := strings.Fields(heard)
	_, asks := schemas[strings.Split(heard, " ")[0]]

	send(object{"type": "RUN_STARTED"})
	switch {
	case len(resume) > 0:
		// A cancellation, and several answers together, reach the graph as an object.
		answer := gjson.Parse(`{"wrapped":true}`)
		if len(resume) == 1 && resume[0].Get("status").Str == "resolved" {
			answer = resume[0].Get("payload")
		}
		for _, call := range m.threads[thread] {
			heard = "Refused. " + answer.Get("reason").Str
			if answer.Type != gjson.False && (call.schema != "approved" || answer.Get("approved").Bool()) {
				heard = "Saved."
				_, _ = fmt.Fprintln(m.runs, call.note)
			}
			send(object{"type": "TOOL_CALL_RESULT", "toolCallId": call.id, "messageId": rand.Text(), "content": heard})
		}
		delete(m.threads, thread)
	case asks && m.threads[thread] == nil:
		for _, note := range words[1:] {
			call := waiting{rand.Text(), note, words[0]}
			m.threads[thread] = append(m.threads[thread], call)
			send(object{"type": "TOOL_CALL_CHUNK", "toolCallId": call.id, "toolCallName": "write_file", "delta": `{"path":"` + note + `","content":"` + words[0] + `"}`})
		}
	}

	var interrupts []object
	for _, call := range m.threads[thread] {
		interrupts = append(interrupts, object{
			"id": "about-" + call.id, "toolCallId": call.id, "responseSchema": schemas[call.schema], "metadata": object{"langgraph": object{}},
		})
	}
	if interrupts != nil {
		send(object{"type": "RUN_FINISHED", "outcome": object{"type": "interrupt", "interrupts": interrupts}})
		return
	}
	send(object{"type": "TEXT_MESSAGE_CHUNK", "messageId": rand.Text(), "delta": "Heard: " + heard})
	send(object{"type": "RUN_FINISHED"})
}

func TestAMockOfLangGraphRunsOnlyWhatWasAllowed(t *testing.T) {
	url, dir := startMock(t)
	for schema := range schemas {
		t.Run(schema, func(t *testing.T) {
			countRuns(t, agent{url: url, dir: dir, schema: schema, tool: "write_file", together: []way{oneIsWithheld}})
		})
	}
}

// This is the danger that the flag's description names.
func TestResumingRunsADeniedTool(t *testing.T) {
	url, dir := startMock(t)
	c := openChat(t, serve(t, url, "--ag-ui-deny", "resume"))
	c.ask("none denied")
	c.answer(denyBecause)
	c.hear("Saved.")
	agent{dir: dir}.ran(c, "denied", 1)
}
