// Package puppet is a model whose stream a test writes chunk by chunk, so that the next chunk can
// wait for something to be seen or heard instead of for a time.
package puppet

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// Model is a Chat Completions server on loopback.
type Model struct {
	// Flags make `yourcall serve` talk to it, and Host is what the consent dialog names.
	Flags []string
	Host  string

	t     testing.TB
	asked chan *Reply
}

// Start starts a model that lasts until the test ends.
func Start(t testing.TB) *Model {
	m := &Model{t: t, asked: make(chan *Reply)}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(server.Close)
	m.Host = server.Listener.Addr().String()
	m.Flags = []string{"--provider", "openai", "--url", server.URL + "/v1", "--model", "puppet"}
	return m
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	// The request's context ends on a hang-up only once its body has been read.
	_, _ = io.Copy(io.Discard, r.Body)
	reply := &Reply{chunks: make(chan string, 64)}
	select {
	case m.asked <- reply:
	case <-r.Context().Done():
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		select {
		case chunk, open := <-reply.chunks:
			if !open {
				return
			}
			fmt.Fprintf(w, "data: %s\n\n", chunk)
			w.(http.Flusher).Flush()
		case <-r.Context().Done():
			return
		}
	}
}

// Reply waits for the model to be asked, and returns the response, which stays open until End.
func (m *Model) Reply() *Reply {
	m.t.Helper()
	select {
	case reply := <-m.asked:
		return reply
	case <-time.After(45 * time.Second):
		m.t.Fatal("the model was not asked")
		return nil
	}
}

// Reply is one response.
type Reply struct {
	chunks chan string
	calls  int
}

type object = map[string]any

func (r *Reply) send(choice object) *Reply {
	chunk, _ := json.Marshal(object{"object": "chat.completion.chunk", "choices": []object{choice}})
	r.chunks <- string(chunk)
	return r
}

// Say streams prose.
func (r *Reply) Say(text string) *Reply { return r.send(object{"delta": object{"content": text}}) }

// Call begins a call, with as much of its arguments as is given.
func (r *Reply) Call(tool, arguments string) *Reply {
	r.calls++
	return r.part(object{"id": fmt.Sprint("call_", r.calls), "type": "function", "function": object{"name": tool, "arguments": arguments}})
}

// More streams more of the last call's arguments.
func (r *Reply) More(arguments string) *Reply {
	return r.part(object{"function": object{"arguments": arguments}})
}

func (r *Reply) part(call object) *Reply {
	call["index"] = r.calls - 1
	return r.send(object{"delta": object{"tool_calls": []object{call}}})
}

// End completes the response.
func (r *Reply) End() {
	reason := "stop"
	if r.calls > 0 {
		reason = "tool_calls"
	}
	r.send(object{"delta": object{}, "finish_reason": reason})
	r.chunks <- "[DONE]"
	close(r.chunks)
}
