package stream

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/words"
)

// MaxRecordingBytes is the size of the largest recording.
const MaxRecordingBytes = 100 << 20

// Recording is a saved response, decoded.
type Recording struct {
	Name   string
	Format Format
	Beats  []Beat
	// Err is the *Error with which the stream failed, if it did.
	Err error
	// Shortfall says that the reply was refused, filtered or cut short, if it was.
	Shortfall words.Phrase

	cut *call
}

// Beat is what one chunk said, and when.
type Beat struct {
	At     time.Duration
	Line   int
	Events []Event
}

// Open reads the recording in a file.
func Open(path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; name a saved stream", path, errors.Unwrap(err))
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: this is a folder; name a saved stream in it", path)
	} else if err == nil && info.Size() > MaxRecordingBytes {
		return nil, tooLarge(path)
	}
	return Read(path, file)
}

func tooLarge(name string) error {
	return fmt.Errorf("%s: the recording is larger than %d MB; record a shorter turn", name, MaxRecordingBytes>>20)
}

// Read decodes a recording, telling its format from its content. A stream that failed is still
// a recording; the error is for bytes that are not one, and reads "name:line: cause; what to do".
func Read(name string, r io.Reader) (*Recording, error) {
	limited := &io.LimitedReader{R: r, N: MaxRecordingBytes + 1}
	recording, err := decode(limited)
	if limited.N == 0 {
		return nil, tooLarge(name)
	}
	if err != nil {
		return nil, locate(name, err)
	}
	recording.Name = name
	return recording, nil
}

func decode(r io.Reader) (*Recording, error) {
	var (
		recording Recording
		first     *Chunk
		last      Chunk
	)
	// Until a chunk shows the format, any decoder will do to tell keep-alives from damage.
	decoder := NewDecoder(Ollama)
	keep := func(events []Event, err error) {
		if recording.Err = err; len(events) > 0 {
			recording.add(Beat{At: last.At, Line: last.Line, Events: events})
		}
	}
	for chunk, err := range Chunks(r) {
		if err != nil {
			return nil, err
		}
		if last = chunk; first == nil {
			first = &chunk
		}
		if recording.Format == "" && decoder.incomplete == nil {
			if recording.Format = detect(chunk); recording.Format != "" {
				decoder = NewDecoder(recording.Format)
				decoder.reportsGrowth = true
			}
		}
		if keep(decoder.Feed(chunk)); recording.Err != nil {
			break
		}
	}
	keep(decoder.End())
	recording.cut, recording.Shortfall = decoder.cut, decoder.Shortfall(nil)
	switch {
	case decoder.err != nil && decoder.err.Unreadable:
		return nil, decoder.err
	case first == nil:
		return nil, unreadablef(1, "the file holds no events")
	case recording.Format == "" && decoder.incomplete != nil:
		return nil, decoder.incomplete
	case recording.Format == "":
		return nil, unreadablef(first.Line, "%q is not an event of openai-chat, openai-responses, anthropic, gemini, ollama, ag-ui or ai-sdk", excerpt(string(first.Data), 40))
	}
	return &recording, nil
}

// add keeps a beat. Far into a recording, text or arguments that came at one moment share a beat,
// because an Event is many times the size of a token.
func (r *Recording) add(beat Beat) {
	const far, shared = 20_000, 512
	if n := len(r.Beats); n > far && r.Beats[n-1].At == beat.At && len(beat.Events) == 1 {
		events := r.Beats[n-1].Events
		switch last, next := &events[len(events)-1], beat.Events[0]; {
		case last.Kind != next.Kind:
		case next.Kind.IsText() && len(last.Text) < shared:
			last.Text += next.Text
			return
		case next.Kind == CallGrew && last.Call == next.Call && last.Bytes/shared == next.Bytes/shared:
			last.Bytes = next.Bytes
			return
		}
	}
	r.Beats = append(r.Beats, beat)
}

// Reading is all that a recording says.
type Reading struct {
	Text, Reasoning string
	Shortfall       words.Phrase
	// Calls are the CallEnded events of the complete calls that the client must run.
	Calls []Event
	// Ran are the CallRan events.
	Ran []Event
	// Problem says where and why the stream fails, stops inside a call or holds a malformed one.
	Problem error
}

// Reading sums a recording up.
func (r *Recording) Reading() Reading {
	var (
		reading         Reading
		text, reasoning strings.Builder
		ended           = map[int]Event{}
		lines           = map[int]int{}
	)
	for _, beat := range r.Beats {
		for _, event := range beat.Events {
			switch event.Kind {
			case Text:
				text.WriteString(event.Text)
			case Reasoning:
				reasoning.WriteString(event.Text)
			case CallBegun:
				lines[event.Call] = beat.Line
			case CallEnded:
				ended[event.Call] = event
			case CallRan:
				delete(ended, event.Call)
				reading.Ran = append(reading.Ran, event)
			}
		}
	}
	reading.Text, reading.Reasoning, reading.Shortfall = text.String(), reasoning.String(), r.Shortfall
	if r.Err != nil {
		reading.Problem = locate(r.Name, r.Err)
	} else if r.cut != nil {
		reading.Problem = fmt.Errorf("%s:%d: the stream ends inside the arguments of %s; record it again", r.Name, r.cut.line, cmp.Or(r.cut.name, "a call"))
	}
	for _, number := range slices.Sorted(maps.Keys(ended)) {
		call, fault := ended[number], ""
		switch {
		case call.Cut:
		case call.Name == "":
			fault = "a call has no name"
		case !json.Valid([]byte(call.Arguments)):
			fault = "the arguments of " + call.Name + " are not valid JSON"
		default:
			reading.Calls = append(reading.Calls, call)
		}
		if fault != "" && reading.Problem == nil {
			reading.Problem = fmt.Errorf("%s:%d: %s; record it again", r.Name, lines[number], fault)
		}
	}
	return reading
}
