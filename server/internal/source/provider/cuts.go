package provider

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/yourcall/yourcall/server/internal/source"
)

// Sizes, in the units of weigh.
const (
	unitsPerToken   = 3
	messageOverhead = 32
	callOverhead    = 128
	// stub is what stays of a text that is cut: its two ends, where the gate says that a call was
	// edited or undone.
	stub = 320
	// A tool's output beside an unknown outcome may be long. The gate's sentence and a cause fit in this.
	unknownStub = 3000
	// stateOverhead is the part of a state that is not reasoning, and so is never sent.
	stateOverhead = 512
)

// Sentences for the model.
const (
	leftOut         = "\n[%d bytes were left out here, to fit the context window.]\n"
	messagesLeftOut = "[Earlier messages were left out, to fit the context window. " +
		"Calls that the user denied, or whose outcome is unknown, were kept.]"
)

// cuts says what is left out of a history. Its marks only move forward, and by more than is needed,
// so that most requests start as the one before did, which a provider's cache rewards.
type cuts struct {
	// Stubbed is how many messages, from the first, have only stubs of their results.
	Stubbed int `json:"stubbed,omitempty"`
	// The later messages before Clipped have results of at most ClipTo each.
	Clipped int `json:"clipped,omitempty"`
	ClipTo  int `json:"clipTo,omitempty"`
	// An earlier turn's text or arguments that are larger than Oversize are cut to a stub, so that one
	// paste does not push out all that came before it.
	Oversize int `json:"oversize,omitempty"`
	// Dropped is how many messages are left out, but for what must be kept.
	Dropped int `json:"dropped,omitempty"`
}

// weigh estimates a text's size without the model's tokenizer. Digits and punctuation make more
// tokens than letters do.
func weigh(text string) (size int) {
	for i := range len(text) {
		size += weighByte(text[i])
	}
	return size
}

func weighByte(b byte) int {
	if b == ' ' || b >= utf8.RuneSelf || 'a' <= b|0x20 && b|0x20 <= 'z' {
		return 1
	}
	return 2
}

func weighMessage(m source.Message) int {
	if m.Text == "" && len(m.Calls) == 0 {
		return 0
	}
	size := messageOverhead + weigh(m.Text) + max(0, len(m.State)-stateOverhead)
	for _, c := range m.Calls {
		size += callOverhead + weigh(c.Name) + weigh(c.Arguments) + weigh(c.Result)
	}
	return size
}

func weighAll(history []source.Message) (size int) {
	for _, m := range history {
		size += weighMessage(m)
	}
	return size
}

// lastFromUser is the index of the message that began the current turn.
func lastFromUser(history []source.Message) int {
	for i, m := range slices.Backward(history) {
		if m.FromUser {
			return i
		}
	}
	return 0
}

// tighten cuts until a history fits in room or nothing more can go, and returns its size.
func (c *cuts) tighten(history []source.Message, room int) int {
	size, target := weighAll(c.apply(history)), room*3/4
	if size <= room {
		return size
	}
	turn, last := lastFromUser(history), len(history)-1
	// advance moves a mark towards end, until the history is well within its room.
	advance := func(mark *int, end int) {
		for next := max(*mark, c.Dropped); next < end && size > target; next++ {
			was, before := *mark, weighMessage(c.shorten(history, next, turn))
			*mark = next + 1
			saved := before - weighMessage(c.shorten(history, next, turn))
			if size -= saved; saved == 0 { // a mark that moves for nothing would count as a cut
				*mark = was
			}
		}
	}
	// try keeps a change only if it makes the history smaller.
	try := func(changed cuts) {
		if smaller := weighAll(changed.apply(history)); smaller < size {
			*c, size = changed, smaller
		}
	}
	newest := last
	for newest > 0 && len(history[newest].Calls) == 0 {
		newest--
	}
	clipNewest := func(atLeast int) {
		changed := *c
		rest := size - weighResults(c.shorten(history, newest, turn))
		changed.Clipped, changed.ClipTo = newest+1, shareOf(history[newest].Calls, max(target-rest, atLeast))
		try(changed)
	}

	advance(&c.Stubbed, newest)
	if size > room && newest > turn {
		clipNewest(room / 4) // the model has yet to read these, and could do nothing with stubs
	} else if size > room {
		clipNewest(0)
	}
	if size > room {
		changed := *c
		changed.Oversize = max(room/2, 2*stub)
		try(changed)
	}
	if size > room {
		undropped, was := *c, size
		size += messageOverhead + weigh(messagesLeftOut)
		advance(&c.Dropped, last)
		if size = weighAll(c.apply(history)); size >= was {
			*c, size = undropped, was
		}
	}
	if size > room {
		clipNewest(0)
	}
	if size > room && last > turn {
		changed := *c
		changed.Dropped = last + 1
		try(changed)
	}
	return size
}

func weighResults(m source.Message) (size int) {
	for _, c := range m.Calls {
		size += weigh(c.Result)
	}
	return size
}

// shareOf is the size to which the larger results must be cut for all to fit in room.
func shareOf(calls []source.Call, room int) int {
	sizes := make([]int, len(calls))
	for i, c := range calls {
		sizes[i] = weigh(c.Result)
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share {
			return max(share, stub)
		}
		room -= size
	}
	return max(stub, slices.Max(append(sizes, 0)))
}

// apply returns the history to send. It changes nothing in the one that it is given.
func (c *cuts) apply(history []source.Message) []source.Message {
	if *c == (cuts{}) {
		return history
	}
	var sent []source.Message
	if c.Dropped > 0 {
		sent = append(sent, source.Message{ID: history[0].ID + "-left-out", FromUser: true, Text: messagesLeftOut})
	}
	turn := lastFromUser(history)
	for i := range history {
		if i < min(c.Dropped, len(history)-1) && i != turn && len(history[i].Calls) == 0 {
			continue // most of a long conversation, which is not worth copying to find that out
		}
		if m := c.shorten(history, i, turn); m.ID != "" || i >= c.Dropped {
			sent = append(sent, m)
		}
	}
	return sent
}

func mustKeep(c source.Call) bool { return c.Outcome == source.Denied || c.Unknown }

// shorten returns what is sent of one message, which may be nothing. A call and its result are one
// value, so they stay or go together.
func (c *cuts) shorten(history []source.Message, i, turn int) source.Message {
	m := history[i]
	dropped := i < c.Dropped && i != turn
	switch {
	case dropped && i == len(history)-1: // the model is to answer these results
		m.Text = clip(m.Text, stub)
	case dropped && !slices.ContainsFunc(m.Calls, mustKeep):
		return source.Message{}
	case dropped:
		m = source.Message{ID: m.ID, Calls: slices.DeleteFunc(slices.Clone(m.Calls), func(k source.Call) bool { return !mustKeep(k) })}
	}
	oversize := func(text string) bool {
		return i < turn && c.Oversize > 0 && reach(text, c.Oversize, false) < len(text)
	}
	if oversize(m.Text) {
		m.Text = clip(m.Text, stub)
	}
	m.Calls = slices.Clone(m.Calls)
	for j := range m.Calls {
		k := &m.Calls[j]
		if dropped || oversize(k.Arguments) {
			k.Arguments = clipArguments(k.Arguments)
		}
		limit := c.ClipTo
		if dropped || i < c.Stubbed {
			limit = stub
		} else if i >= c.Clipped {
			continue
		}
		if k.Unknown {
			limit = max(limit, unknownStub)
		}
		if k.Outcome != source.Denied {
			k.Result = clip(k.Result, limit)
		}
	}
	return m
}

// reach is how many bytes of a text, from its start or its end, fit in a size.
func reach(text string, size int, fromEnd bool) int {
	for n := range len(text) {
		at := n
		if fromEnd {
			at = len(text) - 1 - n
		}
		if size -= weighByte(text[at]); size < 0 {
			return n
		}
	}
	return len(text)
}

// clip takes the middle out of a text that is larger than size, and says so in its place.
func clip(text string, size int) string {
	if reach(text, size, false) == len(text) {
		return text
	}
	size -= weigh(leftOut) + 12 // the count's digits
	head, tail := reach(text, size*2/3, false), len(text)-reach(text, size/3, true)
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + fmt.Sprintf(leftOut, tail-head) + text[tail:]
}

// clipArguments cuts each long argument to a stub, and keeps the short ones, which tend to say
// what the call was about. The result is a JSON object.
func clipArguments(arguments string) string {
	if len(arguments) <= 2*stub {
		return arguments
	}
	value, _ := parse(arguments)
	members, _ := value.(object)
	for name, member := range members {
		text, isText := member.(string)
		if !isText {
			text = string(encode(member))
		}
		if clipped := clip(text, stub); clipped != text {
			members[name] = clipped
		}
	}
	if clipped := encode(members); members != nil && len(clipped) <= 8*stub {
		return string(clipped)
	}
	return string(encode(object{"arguments": clip(arguments, stub)}))
}
