package server

import (
	"cmp"
	"sync"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// Response streams an agent's response to the user. Its methods are safe for concurrent use, and
// do nothing once the agent's function has returned.
type Response struct {
	// State, if the agent sets it, is stored and comes back in this response's Message. It is for
	// what a model needs again and the user is not shown, such as signed reasoning.
	State []byte

	mu    sync.Mutex
	emit  func(stream.Event) // nil once the response has ended
	text  *transform.Writer  // holds back half a character, and replaces bytes that are not UTF-8
	calls int
}

func newResponse(emit func(stream.Event)) *Response {
	return &Response{emit: emit, text: transform.NewWriter(textEmitter(emit), runes.ReplaceIllFormed())}
}

// Text adds to the reply, which is Markdown. A piece may end anywhere, even inside a character.
func (r *Response) Text(piece string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.emit != nil {
		_, _ = r.text.Write([]byte(piece)) // a textEmitter cannot fail
	}
}

// Call proposes a call to a tool. The arguments are a JSON object, as the model wrote it: the gate
// checks them. Nothing runs before the agent's function has returned, or if it returns an error.
func (r *Response) Call(name, arguments string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.emit == nil {
		return
	}
	r.emit(stream.Event{Kind: stream.CallBegun, Call: r.calls})
	r.emit(stream.Event{Kind: stream.CallNamed, Call: r.calls, Name: name})
	r.emit(stream.Event{Kind: stream.CallEnded, Call: r.calls, Name: name, Arguments: cmp.Or(arguments, "{}")})
	r.calls++
}

func (r *Response) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.emit = nil
	_ = r.text.Close() // a textEmitter cannot fail
}

// textEmitter is an io.Writer that turns each write into a Text event.
type textEmitter func(stream.Event)

func (emit textEmitter) Write(text []byte) (int, error) {
	if len(text) > 0 {
		emit(stream.Event{Kind: stream.Text, Text: string(text)})
	}
	return len(text), nil
}
