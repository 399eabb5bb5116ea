// Package backends starts, for a test, the servers that yourcall talks to: strict mocks of the
// OpenAI and Anthropic APIs, and agents built on the real AI SDK and AG-UI packages.
//
// Each listens on loopback and stops when the test ends. A request that breaks the protocol's
// rules is refused, and fails the test.
//
//	model := backends.OpenAI(t,
//		backends.Reply{Calls: []backends.Call{{Name: "write_file", Arguments: `{"path":"a","content":"b"}`}}},
//		backends.Reply{Text: "Done."})
//	// yourcall serve --provider openai --url model.URL --model any
//	last := model.Requests()[1].Body
package backends

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/need"
)

// Backend is a running server.
type Backend struct {
	// URL is the value for --url, and Host is what the consent dialog names.
	URL, Host string

	requests func() []Request
}

// Request is one request that a backend received.
type Request struct {
	Header http.Header // only from a mock
	Body   string
	// Prompt is what the AI SDK handed to its model, as JSON.
	Prompt string
	// Rejected is the rule that the request broke, if any.
	Rejected string
}

// Requests returns all that the backend has received, in order.
func (b *Backend) Requests() []Request { return b.requests() }

func newBackend(t testing.TB, origin, path string, requests func() []Request) *Backend {
	t.Cleanup(func() {
		for i, request := range requests() {
			if request.Rejected != "" {
				t.Errorf("request %d was rejected: %s\n%.4000s", i+1, request.Rejected, request.Body)
			}
		}
	})
	return &Backend{URL: origin + path, Host: strings.TrimPrefix(origin, "http://"), requests: requests}
}

// Recorded returns a reply that plays a file under ../shared/streams, such as
// "recorded/openai-chat--openai-parallel.sse". It skips the test if the file is absent.
func Recorded(t testing.TB, name string) Reply {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(need.Root(), "..", "shared", "streams", name))
	if err != nil {
		t.Skipf("the test needs ../shared/streams/%s: %v", name, err)
	}
	if filepath.Ext(name) == ".jsonl" {
		return Reply{Stream: SSE(strings.Split(strings.TrimSpace(string(data)), "\n")...)}
	}
	return Reply{Stream: string(data)}
}

// SSE frames each text as the data of one server-sent event.
func SSE(data ...string) string {
	return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"
}
