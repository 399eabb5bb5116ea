// Package mimic offers scenarios, with their jitter, in the protocols that other people's chats
// speak: OpenAI's Chat Completions and the AI SDK's UI message stream. It runs no tool.
package mimic

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/replay"
)

// Options are what a request gets unless it asks for something else.
type Options struct {
	// Scenario may be nil, as in replay.Options.
	Scenario *replay.Scenario
	Jitter   jitter.Profile
	Seed     int64
	// Gated reports whether a tool asks for approval. Nil means all but search_docs.
	Gated func(tool string) bool
}

// maxBody holds a conversation with a few proposals of the largest size.
const maxBody = 32 << 20

// scenarioOver is the reply to a client that asks for a step past the last.
const scenarioOver = "That is the end of the scenario."

// shortfallReasons gives each protocol's finish reason, by the key of a reply's shortfall.
var shortfallReasons = map[string]struct{ chat, ui string }{
	"stream.token_limit":      {"length", "length"},
	"stream.filtered":         {"content_filter", "content-filter"},
	"stream.filtered.because": {"content_filter", "content-filter"},
	"stream.refused":          {"content_filter", "content-filter"},
	"stream.refused.because":  {"content_filter", "content-filter"},
}

// Handler serves POST /v1/chat/completions, GET /v1/models and POST /api/chat. It checks no
// Host, Origin or token: that is for whoever mounts it.
func Handler(o Options) http.Handler {
	if o.Gated == nil {
		o.Gated = func(tool string) bool { return tool != "search_docs" }
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", o.completions)
	mux.HandleFunc("GET /v1/models", o.models)
	mux.HandleFunc("POST /api/chat", o.uiMessages)
	return mux
}

type object = map[string]any

// named finds a scenario for a request, which must never name a file.
func (o Options) named(name string) *replay.Scenario {
	if o.Scenario != nil && o.Scenario.Name == name {
		return o.Scenario
	}
	return replay.Named(name)
}

// choose applies a request's model and query. A model that is no scenario is not an error,
// because a chat under test may have its model's name built in.
func (o Options) choose(r *http.Request, model string) (replay.Options, error) {
	chosen := replay.Options{Scenario: cmp.Or(o.named(model), o.Scenario), Jitter: o.Jitter, Seed: o.Seed}
	query := r.URL.Query()
	var err error
	if name := query.Get("scenario"); name != "" {
		if chosen.Scenario = o.named(name); chosen.Scenario == nil {
			return chosen, fmt.Errorf("%.60q is not a scenario; GET /v1/models lists them", name)
		}
	}
	if name := query.Get("jitter"); name != "" {
		if chosen.Jitter, err = jitter.Parse(name); err != nil {
			return chosen, err
		}
	}
	if seed := query.Get("seed"); seed != "" {
		if chosen.Seed, err = strconv.ParseInt(seed, 10, 64); err != nil {
			return chosen, fmt.Errorf("%.60q is not a seed; use a whole number", seed)
		}
	}
	return chosen, nil
}

func readBody(w http.ResponseWriter, r *http.Request, body any) error {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return fmt.Errorf("the request is larger than %d MB; start a new conversation", maxBody>>20)
	}
	if err == nil {
		err = json.Unmarshal(data, body)
	}
	if err != nil {
		return fmt.Errorf("the request cannot be read (%w); send a JSON object with messages", err)
	}
	return nil
}

var errNoMessage = errors.New("the request has no message from the user; add one to messages")

func respond(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

func refuse(w http.ResponseWriter, err error) {
	respond(w, http.StatusBadRequest, object{"error": object{"message": err.Error(), "type": "invalid_request_error"}})
}

// events writes SSE. A client that has gone ends the request's context, and so the replay.
type events struct{ w http.ResponseWriter }

func startEvents(w http.ResponseWriter) events {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	return events{w}
}

func (e events) send(event object) {
	data, _ := json.Marshal(event) // holds only strings, numbers and valid JSON
	e.write(string(data))
}

func (e events) write(data string) {
	_, _ = io.WriteString(e.w, "data: "+data+"\n\n")
	_ = http.NewResponseController(e.w).Flush()
}
