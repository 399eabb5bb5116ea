package stream

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/words"
)

// done is the last data of a Chat Completions or AI SDK stream.
const done = "[DONE]"

// keepalive matches what gateways send as data to hold a connection open.
var keepalive = regexp.MustCompile(`(?i)^(:|"?(ping|pong|keep[-_ ]?alive|heartbeat|null|\w* ?processing)\b|\[(ping|keep[-_ ]?alive|heartbeat)\])`)

// stop says how a response ended.
type stop int

const (
	stopUnknown stop = iota
	stopNatural      // the model finished its reply
	stopEarly        // a token limit, a filter, a cancellation or an error
)

// Decoder turns the chunks of one response into events.
type Decoder struct {
	dialect    dialect
	events     []Event
	line       int
	err        *Error
	incomplete *Error // the last chunk was only the start of an event

	reportsGrowth bool // with CallGrew

	stop     stop
	finished bool
	prose    joiner
	hasText  bool

	reasoning    joiner
	hasReasoning bool
	shortfall    shortfall

	open   []*call // in the order in which they began; some may have ended since
	byID   map[string]*call
	number int // of the next call
	count  int // calls in the proposal
	size   int // bytes in their arguments
	cut    *call
}

// NewDecoder returns a decoder for one response.
func NewDecoder(f Format) *Decoder {
	d := &Decoder{byID: map[string]*call{}}
	if d.dialect = newDialect(f, d); d.dialect == nil {
		d.err = unreadablef(0, "%q is not a stream format", f)
	}
	return d
}

// Feed returns what a chunk adds. The events count even beside an error, which is an *Error:
// the stream reported one, passed a limit or cannot be read. Later chunks then add nothing.
func (d *Decoder) Feed(c Chunk) ([]Event, error) {
	if data := bytes.TrimSpace(c.Data); d.err == nil && len(data) > 0 {
		d.line, c.Data = c.Line, data
		d.feed(c)
	}
	return d.drain()
}

func (d *Decoder) feed(c Chunk) {
	switch {
	case d.incomplete != nil:
		d.err = d.incomplete
	case string(c.Data) == done:
		d.finish()
	case c.Data[0] == '{' && json.Valid(c.Data):
		event := gjson.ParseBytes(c.Data)
		kind := kindOf(c, event)
		d.dialect.read(kind, event)
		if kind == "error" || c.Event == "error" || present(event.Get("error")) && d.failsOnErrorField(kind) {
			d.fail(errorMessage(event))
		}
	case c.Event == "error":
		d.fail(words.Plain(string(c.Data)))
	case keepalive.Match(c.Data), keepalive.MatchString(c.Event):
	default:
		err := json.NewDecoder(bytes.NewReader(c.Data)).Decode(new(json.RawMessage))
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF), strings.HasPrefix(done, string(c.Data)):
			d.incomplete = unreadable(c.Line, words.New("stream.cause.cut_json"))
		case c.Data[0] == '{' && err != nil:
			d.err = unreadable(c.Line, words.New("stream.cause.bad_json", "problem", err.Error()))
		default:
			d.err = unreadable(c.Line, words.New("stream.cause.not_json", "text", strconv.Quote(excerpt(string(c.Data), 40))))
		}
	}
}

// failsOnErrorField tells a gateway's bare {"error":…} from a typed event about one failed tool.
func (d *Decoder) failsOnErrorField(kind string) bool {
	_, untyped := d.dialect.(*chat)
	return untyped || kind == "" || kind == "message"
}

// End ends the calls that are still open, and marks as Cut those that the stream stopped inside.
// A cut call is not an error. The error is Feed's again, or says that the last event was torn.
func (d *Decoder) End() ([]Event, error) {
	d.sayReasoning(d.reasoning.flush())
	d.say(d.prose.flush())
	d.endOpenCalls()
	if d.incomplete != nil && d.err == nil && d.cut == nil && !d.finished {
		d.err = &Error{Line: d.incomplete.Line, Phrase: words.New("stream.torn"), Cause: d.incomplete.Cause}
	}
	return d.drain()
}

// Finished reports whether the stream said that it was over, as against just stopping.
func (d *Decoder) Finished() bool { return d.finished }

func (d *Decoder) drain() ([]Event, error) {
	events := d.events
	d.events = nil
	if d.err != nil {
		return events, d.err
	}
	return events, nil
}

// text adds a JSON string to the prose.
func (d *Decoder) text(v gjson.Result) { d.say(d.prose.add(v)) }

func (d *Decoder) say(text string) {
	if text != "" {
		d.hasText = true
		d.events = append(d.events, Event{Kind: Text, Text: text})
	}
}

// think adds a JSON string to the reasoning.
func (d *Decoder) think(v gjson.Result) { d.sayReasoning(d.reasoning.add(v)) }

func (d *Decoder) sayReasoning(text string) {
	if text != "" {
		d.hasReasoning = true
		d.events = append(d.events, Event{Kind: Reasoning, Text: text})
	}
}

// stopped notes the reason that a format gives for the end of a response.
func (d *Decoder) stopped(early bool) {
	d.finished = true
	if early {
		d.stop = stopEarly
	} else if d.stop == stopUnknown {
		d.stop = stopNatural
	}
}

// finish takes a format's end marker.
func (d *Decoder) finish() {
	d.finished = true
	d.endOpenCalls()
}

// fail ends the stream with an error that the other side reported, cut to one short line.
func (d *Decoder) fail(cause words.Phrase) {
	if line := strings.TrimSuffix(strings.Join(strings.Fields(excerpt(cause.Text, 500)), " "), "."); line != cause.Text {
		cause = words.Plain(line)
	}
	d.refuse(words.New("stream.failed").With("cause", cause), cause)
}

// refuse ends the stream with an error, unless it has one already.
func (d *Decoder) refuse(phrase, cause words.Phrase) {
	if d.err == nil {
		d.err = &Error{Line: d.line, Phrase: phrase, Cause: cause.Text, CauseSaid: cause}
	}
}
