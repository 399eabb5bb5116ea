package stream

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// call is a tool use that is being put together.
type call struct {
	number    int // -1 until an event has shown it
	id, name  string
	named     string // the name last announced
	arguments arguments
	approval  string
	interim   *string // a result that the other side gave while it was still running the call
	line      int     // of its latest part

	remote   bool // the other side runs it, so only its result is reported
	freeform bool // its input is plain text
	// noCloseEvent means that the format has no event that closes a call. closed means that such an
	// event, or the next call, has come. broken means that the stream itself calls it incomplete.
	noCloseEvent, closed, broken bool
	ended, ran                   bool
	size                         int // its share of Decoder.size
}

// begin starts a call that the client is to run.
func (d *Decoder) begin(id, name string) *call {
	c := d.beginRemote(id, name)
	d.propose(c)
	return c
}

// beginRemote starts a call that the other side runs.
func (d *Decoder) beginRemote(id, name string) *call {
	c := &call{number: -1, remote: true, name: strings.Clone(name), line: d.line}
	d.identify(c, id)
	d.open = append(d.open, c)
	return c
}

func (d *Decoder) identify(c *call, id string) {
	if id != "" {
		c.id = strings.Clone(id)
		d.byID[c.id] = c
	}
}

// propose makes a call part of the proposal.
func (d *Decoder) propose(c *call) {
	if c.remote && d.count >= wire.MaxCalls {
		d.refuse(words.New("stream.calls", "limit", strconv.Itoa(wire.MaxCalls)), words.Plain("too many calls"))
	}
	if d.err != nil || !c.remote {
		return
	}
	d.count++
	c.remote, c.number = false, d.next()
	d.events = append(d.events, Event{Kind: CallBegun, Call: c.number, ID: c.id})
	d.rename(c, c.name)
}

// next returns the number for a new call.
func (d *Decoder) next() int {
	d.number++
	return d.number - 1
}

// maxName is far past any provider's limit, and keeps a name that grows for ever cheap.
const maxName = 1 << 10

func (d *Decoder) rename(c *call, name string) {
	if len(name) > maxName && d.err == nil {
		d.err = unreadable(d.line, words.New("stream.cause.long_name", "limit", strconv.Itoa(maxName)))
	}
	if name == "" || len(name) > maxName {
		return
	}
	c.name = strings.Clone(name)
	// A name that ends in a separator has more to come.
	if !strings.ContainsAny(name[len(name)-1:], "_-.") {
		d.announce(c)
	}
}

// announce emits a call's name, if that has changed.
func (d *Decoder) announce(c *call) {
	if !c.remote && !c.ended && c.name != c.named {
		c.named = c.name
		d.events = append(d.events, Event{Kind: CallNamed, Call: c.number, ID: c.id, Name: c.name})
	}
}

// extend adds a fragment to a call's arguments.
func (d *Decoder) extend(c *call, fragment string) {
	if fragment == "" || c.ended {
		return
	}
	if c.freeform {
		c.arguments.text = append(c.arguments.text, fragment...)
	} else {
		c.arguments.add(fragment)
	}
	d.countBytes(c, len(c.arguments.text))
	if d.reportsGrowth && !c.remote {
		d.events = append(d.events, Event{Kind: CallGrew, Call: c.number, Bytes: len(c.arguments.text)})
	}
}

// replace gives a call's arguments in full, in place of any fragments.
func (d *Decoder) replace(c *call, text string) {
	if text != "" && !c.ended {
		c.arguments = arguments{}
		d.extend(c, text)
	}
}

// countBytes records a call's new size, and fails the stream if the proposal has grown too large.
func (d *Decoder) countBytes(c *call, size int) {
	c.line = d.line
	if !c.remote {
		d.size, c.size = d.size+size-c.size, size
	}
	if d.size > wire.MaxProposalBytes {
		c.broken, c.arguments = true, arguments{}
		d.refuse(words.New("stream.bytes", "limit", strconv.Itoa(wire.MaxProposalBytes>>20)), words.Plain("the calls are too large"))
	}
}

// close takes the event that closes a call. Arguments that are empty or unfinished wait for the
// response's stop reason, because providers also close a call that ran into the token limit.
func (d *Decoder) close(c *call) {
	c.closed = true
	if c.arguments.whole() && !c.remote {
		d.end(c)
	}
}

// endOpenCalls ends every open call.
func (d *Decoder) endOpenCalls() {
	for _, c := range d.open {
		d.end(c)
	}
	d.open = nil
}

// isCut reports whether the stream stopped before a call's arguments were complete.
func (d *Decoder) isCut(c *call) bool {
	whole := c.arguments.whole()
	switch {
	case c.broken:
		return true
	case d.stop == stopNatural && d.err == nil:
		return !c.closed && !c.noCloseEvent && !whole && !c.freeform && !c.arguments.empty()
	case whole:
		return !c.closed && !c.noCloseEvent
	case c.closed && c.noCloseEvent && !d.finished:
		return true // its arguments may have been coming after the next call's
	case c.closed:
		// Only the last thing in a response can have run into its limit.
		return d.stop == stopEarly && c == d.open[len(d.open)-1]
	case c.noCloseEvent && (c.freeform || c.arguments.empty()):
		return !d.finished || d.stop == stopEarly || d.err != nil
	}
	return true
}

func (d *Decoder) end(c *call) {
	if c.ended {
		return
	}
	d.extend(c, c.arguments.joiner.flush())
	if c.interim != nil {
		d.ran(c, *c.interim, false)
		return
	}
	cut := d.isCut(c)
	if cut && d.cut == nil {
		d.cut = c
	}
	d.report(c, cut)
}

func (d *Decoder) report(c *call, cut bool) {
	d.announce(c)
	c.ended = true
	if !c.remote {
		d.events = append(d.events, Event{Kind: CallEnded, Call: c.number, ID: c.id, Name: c.name, Arguments: c.final(cut), Cut: cut, Approval: c.approval})
	}
}

// result reports what came of a call that the other side ran, in this stream or an earlier one.
func (d *Decoder) result(id, result string, failed bool) {
	if c := d.byID[id]; c != nil {
		d.ran(c, result, failed)
	} else {
		d.events = append(d.events, Event{Kind: CallRan, Call: -1, ID: id, Result: result, Failed: failed})
	}
}

// ran reports the result of a call that the other side ran, and takes it out of the proposal.
func (d *Decoder) ran(c *call, result string, failed bool) {
	if c.ran {
		return
	}
	if c.remote {
		c.number = d.next()
	} else {
		d.count, d.size = d.count-1, d.size-c.size
	}
	c.ended, c.ran = true, true
	d.events = append(d.events, Event{Kind: CallRan, Call: c.number, ID: c.id, Name: c.name, Arguments: c.final(false), Result: result, Failed: failed})
}

// final is the text of a call's arguments. Plain text input becomes the one argument "input".
func (c *call) final(cut bool) string {
	text := string(c.arguments.text)
	switch {
	case c.freeform:
		return `{"input":` + quote(text) + "}"
	case c.arguments.empty():
		return "{}"
	case !cut && c.arguments.restart > 0 && !json.Valid(c.arguments.text) && json.Valid(c.arguments.text[c.arguments.restart:]):
		return text[c.arguments.restart:]
	}
	return text
}

// arguments joins the fragments of a call's JSON. Some servers send all of it so far each time,
// or all of it again at the end; neither is joined twice. Anything else is kept as written.
type arguments struct {
	nesting
	text   []byte
	joiner joiner
	// restart is where a fragment began that may be the text starting over, or may be a nested
	// object that begins as the outer one does. Only the whole text can tell.
	restart int
}

func (a *arguments) add(fragment string) {
	latest := a.text[a.restart:]
	again := len(latest) > 0 && len(fragment) >= len(latest) && opensObject(fragment) && fragment[:len(latest)] == string(latest)
	switch {
	case a.repeats(fragment):
		return
	case again && a.wantsValue():
		a.restart = len(a.text)
	case again, a.placeholder() && opensObject(fragment):
		a.text, a.nesting, a.restart = a.text[:0], nesting{}, 0
	}
	a.text = append(a.text, fragment...)
	for i := range len(fragment) {
		a.step(fragment[i])
	}
}

// repeats reports whether a fragment after whole arguments says nothing new. The bound on length
// keeps many short fragments after a long text cheap.
func (a *arguments) repeats(fragment string) bool {
	return a.whole() && (fragment == "{}" || len(a.text) <= 8*len(fragment) && sameJSON(string(a.text), fragment))
}

// placeholder reports whether the text is the "{}" that some servers put before the real one.
func (a *arguments) placeholder() bool { return slices.Equal(a.text, []byte("{}")) }

func (a *arguments) empty() bool { return a.last == 0 || slices.Equal(a.text, []byte("null")) }
