package provider

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// waitAfterEnd is how long to wait for more from a stream that has said it is over but stays open.
// Some servers send a call's arguments, or an error, after the finish reason.
const waitAfterEnd = 2 * time.Second

var invalidInput = []int{http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity}

// prepared is a source.Request made ready for one source.
type prepared struct {
	id      string
	history []message
	tools   []tool
	run     run // for AG-UI
	// sent is set by the dialect's body, to the prefix of the whole request.
	sent *prefix
}

// step is one response being read.
type step struct {
	*live
	decoder   *stream.Decoder
	recording *recording
	results   *results
	kept      *state
	watch     watcher
	names     map[string]string // of the tools, by alias
	emit      func(stream.Event)

	chunks  int
	opening bytes.Buffer // the first few chunks
	// hasEvents, cut and asksApproval tell whether there was any event but reasoning, a cut call,
	// a request for approval.
	hasEvents, cut, asksApproval bool
}

// send sends one request, once. Its Reply may hold a State even beside an error.
func (s *live) send(ctx context.Context, request source.Request, a *attempt, emit func(stream.Event)) (source.Reply, error) {
	if len(request.History) == 0 {
		return source.Reply{}, words.New("provider.no_message")
	}
	r := prepared{id: publicID(request), history: s.prepare(a.history), sent: new(prefix)}
	allowed := s.approvalsOf(r.history, request.Withhold)
	if s.format == stream.AGUI {
		r.run = s.planRun(r.history, allowed)
	}
	st := &step{
		live: s, decoder: stream.NewDecoder(s.format), emit: emit, results: s.expect(r),
		kept: &state{Version: stateVersion, Origin: s.origin, Calls: map[string]fields{}, Earlier: map[string]fields{}},
	}
	tools, notice := s.usableTools(request)
	r.tools, st.names = s.offer(tools)
	st.tellOnce(notice, request)
	st.kept.Fit, st.kept.binds = a.fit, s.bindsThinking()
	st.watch = s.watcher(st.kept, r)
	st.decoder.Answers(sentTo(r))
	body, err := s.body(s, r)
	if err != nil {
		return source.Reply{}, err
	}
	if st.recording, err = startRecording(s.Record, request); err != nil {
		allowed.withhold(s.say("provider.withheld.record"))
		return source.Reply{}, s.recordingFailure(err)
	}

	response, reader, err := s.post(ctx, body)
	defer response.close()
	switch {
	case err == nil:
		err = st.read(ctx, response, reader)
	case !response.connected.Load() && ctx.Err() == nil:
		allowed.withhold(s.say("provider.withheld.unreached"))
	case s.format == stream.AGUI && slices.Contains(invalidInput, response.status):
		st.kept.Thread = r.run.thread.refused()
	}
	if err != nil && !st.hasEvents {
		a.status, a.refusal = response.status, response.refusal.Bytes()
		if len(tools) > 0 && s.isModel() {
			err = s.toolFailure(err, messageOf(bytes.NewReader(a.refusal)))
		}
	}
	if closing := st.recording.close(); closing != nil && err == nil {
		err = s.recordingFailure(closing)
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if st.chunks == 0 && st.kept.Thread == nil {
		return source.Reply{}, err
	}
	if st.kept.binds {
		st.kept.bind(*r.sent)
	}
	reply := source.Reply{State: []byte(s.credentials.hide(string(encode(st.kept))))}
	if err == nil {
		reply.Shortfall = st.decoder.Shortfall(s.secrets.hide)
	}
	return reply, err
}

func (st *step) read(ctx context.Context, response *response, reader io.Reader) error {
	keys, unrecorded := st.credentials, st.secrets.real()
	var splitErr, recordErr error
	for chunk, err := range stream.Chunks(reader) {
		if splitErr = err; err != nil || ctx.Err() != nil {
			break
		}
		if st.chunks++; st.chunks <= 5 {
			_ = stream.WriteChunk(&st.opening, chunk)
		}
		chunk.Event, chunk.Data = keys.hide(chunk.Event), []byte(keys.hide(string(chunk.Data)))
		events, failure := st.decoder.Feed(chunk)
		if failure != nil {
			chunk.Data = []byte(st.secrets.hide(string(chunk.Data)))
			response.refusal.Write(chunk.Data)
		}
		recorded := chunk
		recorded.Data = []byte(unrecorded.hide(string(chunk.Data)))
		recordErr = st.recording.write(recorded)
		st.pass(chunk.Data, events)
		if failure != nil || recordErr != nil || string(chunk.Data) == "[DONE]" || chunk.Event == "message_stop" {
			break
		}
		response.wait(st.Stall, st.decoder.Finished())
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	events, failure := st.decoder.End()
	if !st.isModel() && !st.decoder.Finished() && slices.ContainsFunc(events, func(e stream.Event) bool { return e.Cut }) {
		// A backend says only at the end which calls are its own, so none of these is the client's to run.
		for i := range events {
			events[i].Cut = events[i].Kind == stream.CallEnded
		}
	}
	st.pass(nil, events)
	if recordErr != nil {
		return st.recordingFailure(recordErr)
	}
	return st.streamError(response.err, splitErr, failure)
}

func (st *step) pass(data []byte, events []stream.Event) {
	events = st.results.match(events)
	st.kept.note(data, events, st.watch)
	for _, event := range events {
		if name, aliased := st.names[event.Name]; aliased {
			event.Name = name
		}
		st.hasEvents, st.cut, st.asksApproval = st.hasEvents || event.Kind != stream.Reasoning, st.cut || event.Cut, st.asksApproval || event.Approval != ""
		st.emit(event)
	}
}

// streamError says what went wrong with a stream, given the errors of the connection, of cutting it
// into chunks and of decoding those.
func (st *step) streamError(connection, splitErr, decoding error) error {
	finished := st.decoder.Finished()
	fault, faulty := errors.AsType[*stream.Error](decoding)
	switch {
	case faulty && fault.Phrase.Key == "stream.failed":
		return st.failedMidway(fault.CauseSaid)
	case errors.Is(connection, errHuge), connection != nil && !finished:
		return st.readFailure(connection)
	case faulty && fault.Phrase.Key == "stream.torn":
		return st.say("provider.cut")
	case faulty && !fault.Unreadable: // a limit
		return fault.Phrase
	case !st.hasEvents && (faulty || splitErr != nil || st.isForeign()):
		return st.say("provider.foreign", "kind", st.Kind)
	case faulty:
		return st.failedMidway(fault.CauseSaid)
	case !finished:
		return st.say("provider.cut")
	case st.decoder.AtTokenLimit() && st.cut:
		return st.say("provider.tokens")
	case st.decoder.AtTokenLimit() && !st.hasEvents:
		return st.say("provider.tokens.empty")
	case len(st.kept.questions) > 0 && !st.asksApproval:
		return st.detailed("provider.input", st.kept.questions[0].Message)
	}
	return nil
}

// isForeign reports whether the stream is in another format, of which the decoder would read nothing.
func (st *step) isForeign() bool {
	opening, err := stream.Read("", &st.opening)
	return err == nil && opening.Format != st.format
}
