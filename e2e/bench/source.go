package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

const tokenGap = 5 * time.Millisecond

type object = map[string]any

// source is the agent. It hands each request to the trial, which then writes the stream at moments
// of its own choosing.
type source chan *response

// response is one open stream: the AI SDK's UI messages, or else plain {text} events.
type response struct {
	w     http.ResponseWriter
	aiSDK bool
	ended chan struct{}
}

func (s source) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	_, _ = io.Copy(io.Discard, request.Body)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Vercel-AI-UI-Message-Stream", "v1")
	r := &response{w: w, aiSDK: request.PathValue("format") == "ai-sdk", ended: make(chan struct{})}
	select {
	case s <- r:
		<-r.ended
	case <-request.Context().Done():
	}
}

// send writes the events of the response's format at once. A failure shows as a missing token.
func (r *response) send(plain object, aiSDK ...object) {
	events := aiSDK
	if !r.aiSDK {
		if events = nil; plain != nil {
			events = []object{plain}
		}
	}
	for _, event := range events {
		data, _ := json.Marshal(event)
		_, _ = fmt.Fprintf(r.w, "data: %s\n\n", data)
	}
	_ = http.NewResponseController(r.w).Flush()
}

func (r *response) begin() {
	r.send(nil, object{"type": "start"}, object{"type": "start-step"}, object{"type": "text-start", "id": "t"})
}

// say keeps to a timetable, so that one late chunk does not delay the rest.
func (r *response) say(text reply, gap time.Duration) {
	start := time.Now()
	for n, chunk := range text.chunks {
		time.Sleep(time.Until(start.Add(time.Duration(n) * gap)))
		r.send(object{"text": chunk}, object{"type": "text-delta", "id": "t", "delta": chunk})
	}
}

// call proposes a tool in ten chunks, ends the stream, and returns when the last chunk left. A plain
// stream has nothing to say until that one.
func (r *response) call(text string) time.Time {
	defer r.end()
	input := object{"title": "Release notes", "text": text}
	arguments, _ := json.Marshal(input)
	r.send(nil, object{"type": "text-end", "id": "t"}, object{"type": "tool-input-start", "toolCallId": "c", "toolName": "save_note"})
	const deltas = 8
	for n := range deltas {
		time.Sleep(tokenGap)
		delta := arguments[len(arguments)*n/deltas : len(arguments)*(n+1)/deltas]
		r.send(nil, object{"type": "tool-input-delta", "toolCallId": "c", "inputTextDelta": string(delta)})
	}
	time.Sleep(tokenGap)
	left := time.Now()
	r.send(object{"input": input},
		object{"type": "tool-input-available", "toolCallId": "c", "toolName": "save_note", "input": input},
		object{"type": "tool-approval-request", "toolCallId": "c", "approvalId": "a"},
		object{"type": "finish-step"}, object{"type": "finish", "finishReason": "tool-calls"})
	return left
}

// end may be called again.
func (r *response) end() {
	select {
	case <-r.ended:
	default:
		if r.aiSDK {
			_, _ = io.WriteString(r.w, "data: [DONE]\n\n")
		}
		close(r.ended)
	}
}
