package stream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxEventBytes holds the largest proposal even if each of its bytes is escaped as \u003c is.
const maxEventBytes = 32 << 20

// timing begins the SSE comment that says when the next event came. The number is its version.
const timing = ": yourcall/1 at="

// Chunk is one event as it was on the wire.
type Chunk struct {
	Event string // its SSE name, if it has one
	Data  []byte
	Line  int           // where Data begins, from 1
	At    time.Duration // since the request, if the stream was recorded with its timing
}

// WriteChunk writes a chunk as SSE, with At in a comment that Chunks reads back.
func WriteChunk(w io.Writer, c Chunk) error {
	out := fmt.Appendf(nil, "%s%.3fms\n", timing, float64(c.At)/float64(time.Millisecond))
	if c.Event != "" {
		out = fmt.Appendf(out, "event: %s\n", strings.Join(strings.Fields(c.Event), " "))
	}
	for line := range bytes.FieldsFuncSeq(c.Data, func(r rune) bool { return r == '\n' || r == '\r' }) {
		out = fmt.Appendf(out, "data: %s\n", line)
	}
	_, err := w.Write(append(out, '\n'))
	return err
}

// Chunks yields each event of r as soon as it is whole. It reads SSE, one JSON event a line, or
// a JSON array of events, below any HTTP headers. An error is the last thing yielded: r's own,
// or an *Error.
func Chunks(r io.Reader) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		var f eventSplitter
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(nil, maxEventBytes)
		lines.Split(f.splitLine)
		var err error
		for more := true; more && err == nil; {
			if more = lines.Scan(); more {
				err = f.read(lines.Bytes())
			} else if err = lines.Err(); err == nil {
				f.end()
			}
			for _, chunk := range f.ready {
				if !yield(chunk, nil) {
					return
				}
			}
			f.ready = f.ready[:0]
		}
		if errors.Is(err, bufio.ErrTooLong) {
			err = tooLong(f.line + 1)
		}
		if err != nil {
			yield(Chunk{}, err)
		}
	}
}

func tooLong(line int) error {
	return unreadablef(line, "the event is larger than %d MB", maxEventBytes>>20)
}

// eventSplitter cuts lines into events. An event ends where its JSON closes and not at a blank line,
// because saved streams lose blank lines and gain them.
type eventSplitter struct {
	line     int
	searched int  // bytes of the next line that hold no line end
	afterCR  bool // a following LF belongs to the last line's end
	unended  bool // the input stopped before this line's end

	status   string // of an HTTP response that is not a success
	name     string
	at       time.Duration
	afterEnd bool // an event has ended since the last blank line

	open    Chunk
	nesting nesting
	ready   []Chunk
}

// splitLine ends a line at LF, CRLF or a lone CR, without waiting to see what follows a CR.
func (f *eventSplitter) splitLine(data []byte, atEOF bool) (int, []byte, error) {
	start := 0
	if f.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	from := max(start, f.searched)
	if i := bytes.IndexAny(data[from:], "\r\n"); i >= 0 {
		f.searched, f.afterCR = 0, data[from+i] == '\r'
		return from + i + 1, data[start : from+i], nil
	}
	if atEOF && len(data) > start {
		f.searched, f.unended = 0, true
		return len(data), data[start:], nil
	}
	f.searched = len(data)
	return 0, nil, nil
}

var (
	fieldName  = regexp.MustCompile(`^[A-Za-z][\w.-]*:`)
	statusLine = regexp.MustCompile(`^HTTP/[\d.]+ +((\d)\d\d.*)`)
)

func (f *eventSplitter) read(line []byte) error {
	f.line++
	line = bytes.TrimLeft(line, " \t\uFEFF")
	name, value, _ := bytes.Cut(line, []byte(":"))
	switch {
	case len(line) == 0:
		if f.afterEnd {
			f.name, f.afterEnd = "", false
		}
	case string(name) == "data":
		// A proxy that wraps a stream which was SSE already doubles the field's name.
		return f.data(bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(value), []byte("data:"))))
	case string(name) == "event":
		f.name = string(bytes.TrimSpace(value))
	case len(name) == 0:
		if text, ok := strings.CutPrefix(string(line), timing); ok && !f.unended {
			at, err := time.ParseDuration(strings.TrimSpace(text))
			if err != nil || at < 0 {
				return unreadablef(f.line, "%q is not a time", excerpt(text, 40))
			}
			f.at = at
		}
	case line[0] != '{' && fieldName.Match(line): // id, retry, or an HTTP header
	case f.open.Data != nil || bytes.ContainsAny(line[:1], "{[],"):
		return f.data(bytes.TrimSpace(line))
	case statusLine.Match(line):
		f.status = ""
		if match := statusLine.FindSubmatch(line); match[2][0] > '2' {
			f.status = strings.TrimSpace(string(match[1]))
		}
	case f.unended && (strings.HasPrefix("data", string(line)) || strings.HasPrefix("event", string(line))):
	case f.status != "":
		return unreadablef(f.line, "the server answered %s and sent no stream", excerpt(f.status, 60))
	case bytes.IndexByte(line, 0) >= 0:
		return unreadablef(f.line, "this is binary data, or UTF-16 with no byte order mark")
	default:
		return unreadablef(f.line, "%q is neither an SSE field nor JSON", excerpt(string(line), 40))
	}
	return nil
}

// data takes one line of an event's content, which may also hold several events of an array.
func (f *eventSplitter) data(text []byte) error {
	if f.open.Data != nil {
		if f.nesting.inString || string(text) == done || bytes.HasPrefix(text, []byte("{")) && !f.nesting.wantsValue() {
			f.emit() // the event before broke off; the decoder says how
		} else if f.open.Data = append(f.open.Data, '\n'); len(f.open.Data)+len(text) > maxEventBytes {
			return tooLong(f.open.Line)
		}
	}
	for len(text) > 0 {
		if f.open.Data == nil {
			rest := bytes.TrimLeft(text, "[], \t")
			if len(rest) == 0 {
				break
			}
			f.open = Chunk{Event: f.name, Line: f.line, At: f.at}
			if rest[0] != '{' {
				f.open.Data = bytes.Clone(text)
				f.emit()
				break
			}
			text = rest
		}
		n := 0
		for ; n < len(text) && !f.nesting.whole(); n++ {
			f.nesting.step(text[n])
		}
		f.open.Data, text = append(f.open.Data, text[:n]...), text[n:]
		if f.nesting.whole() {
			f.emit()
		}
	}
	return nil
}

func (f *eventSplitter) emit() {
	f.open.Data = bytes.TrimRight(f.open.Data, "\n")
	f.ready = append(f.ready, f.open)
	f.open, f.nesting, f.name, f.afterEnd = Chunk{}, nesting{}, "", true
}

func (f *eventSplitter) end() {
	if f.open.Data == nil && f.name == "error" {
		f.open = Chunk{Event: f.name, Data: []byte("{}"), Line: f.line, At: f.at}
	}
	if f.open.Data != nil {
		f.emit()
	}
}
