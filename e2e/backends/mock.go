package backends

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Reply is what a mock answers to one request. The first field that is set among Handler and
// Stream wins; with neither, the mock writes Thinking, Text and Calls in its own format.
type Reply struct {
	Thinking, Text string
	Calls          []Call
	// Stream is the whole body, as server-sent events.
	Stream string
	// Handler answers by itself, for a failure.
	Handler http.HandlerFunc
	// Unfinished leaves out the last call's end and the reply's, and stays silent until the
	// client hangs up.
	Unfinished bool
}

// Call is a tool call in a Reply. An empty ID is filled with a new one.
type Call struct{ ID, Name, Arguments string }

// rules is one provider's side of the protocol.
type rules interface {
	check(header http.Header, body []byte) error
	write(reply Reply) string
	// remember notes what a stream gave out that has to come back.
	remember(event []byte)
	begin()
}

type mock struct {
	path  string
	rules rules

	mu       sync.Mutex
	replies  []Reply
	requests []Request
	calls    int
}

func startMock(t testing.TB, base, path string, rules rules, replies []Reply) *Backend {
	m := &mock{path: base + path, rules: rules, replies: replies}
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return newBackend(t, server.URL, base, func() []Request {
		m.mu.Lock()
		defer m.mu.Unlock()
		return slices.Clone(m.requests)
	})
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	reply, err := m.next(r, body)
	switch {
	case err != nil:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, encode(object{"type": "error", "error": object{"type": "invalid_request_error", "message": err.Error()}}))
	case reply.Handler != nil:
		reply.Handler(w, r)
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		for event := range strings.SplitAfterSeq(reply.Stream, "\n\n") {
			_, _ = io.WriteString(w, event)
			w.(http.Flusher).Flush()
		}
		if reply.Unfinished {
			<-r.Context().Done()
		}
	}
}

func (m *mock) next(r *http.Request, body []byte) (Reply, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := m.rules.check(r.Header, body)
	if r.Method != http.MethodPost || r.URL.Path != m.path {
		err = fmt.Errorf("%s %s is not POST %s", r.Method, r.URL.Path, m.path)
	} else if err == nil && len(m.replies) == 0 {
		err = errors.New("the script has no reply left")
	}
	request := Request{Header: r.Header, Body: string(body)}
	if err != nil {
		request.Rejected = err.Error()
	}
	m.requests = append(m.requests, request)
	if err != nil {
		return Reply{}, err
	}

	reply := m.replies[0]
	m.replies = m.replies[1:]
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		if m.calls++; reply.Calls[i].ID == "" {
			reply.Calls[i].ID = fmt.Sprintf("call%05d", m.calls)
		}
	}
	if reply.Stream == "" {
		reply.Stream = m.rules.write(reply)
	}
	m.rules.begin()
	for line := range strings.Lines(reply.Stream) {
		if data, ok := strings.CutPrefix(line, "data:"); ok {
			m.rules.remember([]byte(data))
		}
	}
	return reply, nil
}

type object = map[string]any

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// decodeStrictly refuses unknown fields, as the hosted APIs do.
func decodeStrictly(body []byte, into any) error {
	decoder := json.NewDecoder(strings.NewReader(string(body)))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func checkTool(model, name string, schema object, seen map[string]bool) error {
	switch {
	case !toolName.MatchString(name):
		return fmt.Errorf("tool name %q does not match %s", name, toolName)
	case seen[name]:
		return fmt.Errorf("tool name %q is not unique", name)
	case schema["type"] != "object" || schema["properties"] == nil:
		return fmt.Errorf("the schema of %s is not an object with properties", name)
	}
	if err := checkSchema(model, schema); err != nil {
		return fmt.Errorf("the schema of %s: %w", name, err)
	}
	seen[name] = true
	return nil
}

// fragments cuts text as a model's tokens would.
func fragments(text string) []string {
	var parts []string
	for part := range slices.Chunk([]rune(text), 8) {
		parts = append(parts, string(part))
	}
	return parts
}
