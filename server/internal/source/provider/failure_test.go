package provider_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// samples has, for each kind, the data of some prose, of half a call, of an error that says
// "Overloaded", of the end at a token limit, and of the usual end.
var samples = map[string]struct{ prose, call, failure, limit, end string }{
	"openai": {
		`{"choices":[{"delta":{"content":"Hi"}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c","function":{"name":"f","arguments":"{\"a"}}]}}]}`,
		`{"error":{"message":"Overloaded"}}`,
		`{"choices":[{"delta":{},"finish_reason":"length"}]}`,
		`{"choices":[{"delta":{},"finish_reason":"stop"}]}`,
	},
	"anthropic": {
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hi"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"c","name":"f"}}`,
		`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`,
		`{"type":"message_stop"}`,
	},
	"openai-responses": {
		`{"type":"response.output_text.delta","delta":"Hi"}`,
		`{"type":"response.output_item.added","item":{"type":"function_call","call_id":"c","name":"f","arguments":"{\"a"}}`,
		`{"type":"error","message":"Overloaded"}`,
		`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`,
		`{"type":"response.completed"}`,
	},
	"ai-sdk": {
		`{"type":"text-delta","id":"t","delta":"Hi"}`,
		`{"type":"tool-input-start","toolCallId":"c","toolName":"f"}`,
		`{"type":"error","errorText":"Overloaded"}`,
		`{"type":"finish","finishReason":"length"}`,
		`{"type":"finish"}`,
	},
	"ag-ui": {
		`{"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":"Hi"}`,
		`{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"f"}`,
		`{"type":"RUN_ERROR","message":"Overloaded"}`,
		"",
		`{"type":"RUN_FINISHED"}`,
	},
}

const gatewayError = `{"error":{"message":"Provider returned error","metadata":{"raw":"[{\"error\":{\"message\":\"The real cause\"}}]"}}}`

func answers(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		w.(http.Flusher).Flush()
	}
}

func streams(data ...string) http.HandlerFunc { return answers(200, backends.SSE(data...)) }

func thenHangs(first http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		first(w, r)
		<-r.Context().Done()
	}
}

func thenDrops(first http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		first(w, r)
		panic(http.ErrAbortHandler)
	}
}

func silent(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }

// shown is the sentence that a person would get, with the host as HOST.
func (c *chat) shown(err error) string {
	c.t.Helper()
	phrase, ok := errors.AsType[words.Phrase](err)
	if !ok {
		c.t.Fatalf("%v is not a phrase", err)
	}
	return strings.ReplaceAll(phrase.Text, c.source.Host(), "HOST")
}

func TestAFailureGivesItsCauseAndWhatToDo(t *testing.T) {
	const cut = "The connection to HOST was cut before the reply ended. Try again."
	for i, kind := range kinds {
		sample := samples[kind]
		foreign := "HOST did not answer with a stream for " + kind + ". Check --url and --provider."
		unauthorized := map[string]string{
			"openai":    "HOST refused the key (401). Check OPENAI_API_KEY, then restart the server.",
			"anthropic": "HOST refused the key (401). Check ANTHROPIC_API_KEY, then restart the server.",
			"ai-sdk":    "HOST wants credentials (401). Check those given with --url.",
			"ag-ui":     "HOST wants credentials (401). Check those given with --url.",
		}[strings.TrimSuffix(kind, "-responses")]
		for _, test := range []struct {
			name    string
			handler http.HandlerFunc
			want    string
		}{
			{"401", answers(401, `{"error":{"message":"Wrong key sk-ab***yz"}}`), unauthorized},
			{"402", answers(402, ""), "HOST wants payment (402). Check the account's credit, then try again."},
			{"gateway", answers(400, gatewayError), "HOST refused the request (400). Check the settings, or start a new chat. (The real cause)"},
			{"gateway in a stream", streams(sample.prose, gatewayError), "HOST failed during the reply. Try again. (The real cause)"},
			{"403", answers(403, `[{"error":{"message":"Not\nhere\u202e"}}]`), "HOST refused access (403). Check what the account may use. (Not here)"},
			{"404", answers(404, "404 page not found\n"), "HOST has no such model or address (404). Check --model and --url. (404 page not found)"},
			{"422", answers(422, `{"detail":[{"msg":"`+strings.Repeat("é", 999)+`"}]}`), "HOST refused the request (422). Check the settings, or start a new chat. (" + strings.Repeat("é", 300) + "…)"},
			{"429", answers(429, "", "Retry-After", "NaN"), "HOST is limiting requests (429). Check the quota, or try again later."},
			{"429 seconds", answers(429, "", "Retry-After", "1"), "HOST is limiting requests (429). Try again in 1 second."},
			{"429 date", answers(429, "", "Date", "Mon, 01 Jan 2024 10:00:00 GMT", "Retry-After", "Mon, 01 Jan 2024 10:01:30 GMT"), "HOST is limiting requests (429). Try again in 90 seconds."},
			{"502", answers(502, "<html>Bad gateway</html>"), "HOST had a server error (502). Try again later."},
			{"529", answers(529, sample.failure, "Retry-After", "7"), "HOST had a server error (529). Try again in 7 seconds. (Overloaded)"},
			{"page", answers(200, "\ufeff\n<!doctype html>"), "HOST answered with a web page. Set --url to the API's address."},
			{"JSON", answers(200, `{"choices":[{"message":{"content":"Hi"}}]}`, "Content-Type", "application/json; charset=utf-8"), "HOST answered with plain JSON, not a stream. Check --url and --provider."},
			{"plain text", answers(200, "Ollama is running"), foreign},
			{"another format", streams(samples[kinds[(i+1)%len(kinds)]].prose, "[DONE]"), foreign},
			{"error event", streams(sample.prose, sample.call, sample.failure), "HOST failed during the reply. Try again. (Overloaded)"},
			{"empty", answers(200, ""), cut},
			{"dropped at once", thenDrops(silent), cut},
			{"dropped", thenDrops(streams(sample.prose, sample.call)), cut},
			{"ended early", streams(sample.prose), cut},
			{"ended inside an event", answers(200, backends.SSE(sample.prose)+"data: "+sample.prose[:20]), cut},
			{"token limit in a call", streams(sample.call, sample.limit), "The reply reached its token limit inside a tool call. Ask for less, or raise the limit."},
			{"token limit while thinking", streams(sample.limit), "The model reached its token limit before it answered. Ask for less, or raise the limit."},
		} {
			if sample.limit == "" && strings.HasPrefix(test.name, "token") {
				continue
			}
			t.Run(kind+"/"+test.name, func(t *testing.T) {
				var requests atomic.Int32
				server := serve(t, func(w http.ResponseWriter, r *http.Request) {
					requests.Add(1)
					test.handler(w, r)
				})
				c := open(t, provider.Config{Kind: kind, URL: server.URL})
				equal(t, "sentence", c.shown(c.try("hi")), test.want)
				equal(t, "requests", requests.Load(), 1)
			})
		}
	}
}

func TestAServerThatIsNotThere(t *testing.T) {
	server := serve(t, silent)
	c := open(t, provider.Config{Kind: "openai", URL: strings.Replace(server.URL, "http:", "https:", 1) + "?key=hunter2"})
	equal(t, "not TLS", c.shown(c.try("hi")),
		"HOST could not be reached. Check --url and the network, then try again. (http: server gave HTTP response to HTTPS client)")
	server.Close()
	equal(t, "closed", c.shown(c.try("hi")), "HOST refused the connection. Check that it is running, then try again.")
}

func TestSilenceEndsAReply(t *testing.T) {
	t.Parallel()
	sample := samples["openai"]
	for _, handler := range []http.HandlerFunc{silent, answers(200, ""), streams(sample.prose, sample.call)} {
		c := open(t, provider.Config{Kind: "openai", URL: serve(t, thenHangs(handler)).URL, Stall: 50 * time.Millisecond})
		equal(t, "sentence", c.shown(c.try("hi")), "HOST stalled: it sent nothing for 1 second. Try again.")
	}
}

func TestAFinishedStreamThatStaysOpenIsNoFailure(t *testing.T) {
	t.Parallel()
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		streams(samples["ag-ui"].prose, samples["ag-ui"].end)(w, r)
		for ticks := time.Tick(20 * time.Millisecond); r.Context().Err() == nil; <-ticks {
			_, _ = io.WriteString(w, ": ping\n\n")
			w.(http.Flusher).Flush()
		}
	})
	equal(t, "prose", open(t, provider.Config{Kind: "ag-ui", URL: server.URL}).send("hi").Text, "Hi")
}

func TestStopClosesTheUpstreamRequest(t *testing.T) {
	for _, kind := range kinds {
		closed := make(chan struct{})
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			thenHangs(streams(samples[kind].prose))(w, r)
			close(closed)
		})
		ctx, stop := context.WithCancel(t.Context())
		request := source.Request{History: []source.Message{{FromUser: true, Text: "hi"}}}
		_, err := open(t, provider.Config{Kind: kind, URL: server.URL}).source.Step(ctx, request, func(stream.Event) { go stop() })
		equal(t, "error", err, context.Canceled)
		<-closed
	}
}

func TestARedirectIsFollowedOnlyOnTheSameHost(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a host with no consent was contacted") })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/agent":
			http.Redirect(w, r, "/agent/", http.StatusTemporaryRedirect)
		case "/away":
			http.Redirect(w, r, elsewhere.URL+"/x?token=t", http.StatusPermanentRedirect)
		case "/get":
			http.Redirect(w, r, "/login", http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusTemporaryRedirect)
		default:
			body, _ := io.ReadAll(r.Body)
			contains(t, "the body", string(body), `"hi"`)
			streams(samples["ag-ui"].prose, samples["ag-ui"].end)(w, r)
		}
	})
	equal(t, "prose", open(t, provider.Config{Kind: "ag-ui", URL: server.URL + "/agent"}).send("hi").Text, "Hi")
	for path, target := range map[string]string{"/away": elsewhere.URL + "/x", "/get": "http://HOST/login", "/loop": "http://HOST/loop"} {
		c := open(t, provider.Config{Kind: "ag-ui", URL: server.URL + path})
		equal(t, path, c.shown(c.try("hi")), "HOST redirects to "+target+", which was not followed. Set --url to the right address.")
	}
}

func TestProseThatEndsAtTheTokenLimitFallsShort(t *testing.T) {
	for _, kind := range kinds {
		if sample := samples[kind]; sample.limit != "" {
			c := open(t, provider.Config{Kind: kind, URL: serve(t, streams(sample.prose, sample.limit)).URL})
			equal(t, "prose", c.send("hi").Text, "Hi")
			equal(t, kind, c.shortfall, "The reply was cut off at the token limit.")
		}
	}
}
