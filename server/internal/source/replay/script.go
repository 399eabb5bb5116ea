package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// A script that sets no interval streams visibly, but takes no longer than defaultStepTime a step.
const (
	briskInterval   = 8 * time.Millisecond
	defaultStepTime = 200 * time.Millisecond
)

// pace is the interval and chunk size that a step takes from what is around it.
type pace struct {
	interval time.Duration // negative if not set
	size     int           // 0 if not set
}

func (r *reader) pace(fields map[string]*yaml.Node, outer pace) pace {
	return pace{r.duration(fields["interval"], "interval", outer.interval), r.count(fields["chunk"], "chunk", outer.size)}
}

func (s *Scenario) readScript(text []byte) error {
	root, err := document(text)
	if err != nil {
		return err
	}
	var r reader
	// The version comes first, because a later one may have keys that this one lacks.
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		if value := root.Content[i+1]; root.Content[i].Value == "version" && r.count(value, "version", 1) != 1 {
			r.fail(value, "this yourcall reads scripts of version 1 only; upgrade it")
		}
	}
	fields := r.fields(root, "a script", "version", "name", "prompt", "interval", "chunk", "turns", "steps")
	s.Name = cmp.Or(r.text(fields["name"], "name"), s.Name)
	s.Prompt = strings.TrimSpace(r.text(fields["prompt"], "prompt"))
	p := r.pace(fields, pace{interval: -1})
	for _, n := range r.list(fields["turns"], "turns") {
		fields := r.fields(n, "a turn", "when", "steps")
		if fields["when"] == nil || fields["steps"] == nil {
			r.fail(n, "the turn is incomplete; give it both when and steps")
		}
		s.turns = append(s.turns, turn{strings.ToLower(strings.TrimSpace(r.text(fields["when"], "when"))), r.steps(fields["steps"], "steps", p)})
	}
	if fields["steps"] == nil {
		r.fail(root, "the script has no steps; add those to play for any message that no turn matches")
	}
	s.turns = append(s.turns, turn{steps: r.steps(fields["steps"], "steps", p)})
	return r.err
}

func (r *reader) steps(n *yaml.Node, key string, p pace) []step {
	r.depth++
	defer func() { r.depth-- }()
	var steps []step
	goesOn := true
	for _, item := range r.list(n, key) {
		if !goesOn {
			r.fail(item, "this step can never play, because the one before it makes no call or fails; join them, or move it to turns")
		}
		b := stepBuilder{reader: r}
		b.build(item, p)
		steps, goesOn = append(steps, b.step), b.calls > 0 && b.step.err == nil
	}
	return steps
}

type stepBuilder struct {
	*reader
	step  step
	pace  pace
	calls int
	cut   bool
	// wait and hold are for the next span.
	wait time.Duration
	hold string
}

func (b *stepBuilder) build(n *yaml.Node, outer pace) {
	fields := b.fields(n, "a step", "say", "repeat", "calls", "error", "cut", "denied", "interval", "chunk")
	b.pace = b.reader.pace(fields, outer)
	b.say(fields["say"], b.count(fields["repeat"], "repeat", 1))
	for _, item := range b.list(fields["calls"], "calls") {
		b.call(item)
	}
	if b.wait > 0 || b.hold != "" {
		b.add(span{})
	}
	if b.flag(fields["cut"], "cut") {
		b.step.err = words.New("stream.torn")
	}
	if fields["error"] != nil {
		b.step.err = words.New("stream.failed", "cause", strings.TrimRight(b.text(fields["error"], "error"), ".\n"))
	}
	if len(b.step.spans) == 0 && b.step.err == nil {
		b.fail(n, "the step does nothing; give it say, calls or error")
	}
	if fields["denied"] != nil && b.calls == 0 {
		b.fail(fields["denied"], "the step has no call to deny; move denied to the step that makes the calls")
	}
	b.step.denied = b.steps(fields["denied"], "denied", outer)
	b.step.markFinal()

	interval := b.pace.interval
	if interval < 0 {
		chunks := 1
		for _, span := range b.step.spans {
			chunks += span.count()
		}
		interval = min(briskInterval, defaultStepTime/time.Duration(chunks))
	}
	for i, span := range b.step.spans {
		if span.part != jitter.Other {
			b.step.spans[i].interval = interval
		}
	}
}

func (b *stepBuilder) add(s span) {
	s.wait, s.hold, b.wait, b.hold = b.wait, b.hold, 0, ""
	b.step.spans = append(b.step.spans, s)
}

// delay reads the pause and hold that come before the next span.
func (b *stepBuilder) delay(fields map[string]*yaml.Node) {
	if b.hold != "" && (fields["pause"] != nil || fields["hold"] != nil) {
		b.add(span{})
	}
	b.wait += b.duration(fields["pause"], "pause", 0)
	b.hold = cmp.Or(b.text(fields["hold"], "hold"), b.hold)
}

func (b *stepBuilder) say(n *yaml.Node, repeat int) {
	if n = b.visit(n); n == nil {
		return
	}
	if n.Kind != yaml.SequenceNode {
		text := b.text(n, "say")
		if b.spend(n, len(text)*(repeat-1)); b.err == nil && text != "" {
			b.add(span{part: jitter.Prose, text: strings.Repeat(text, repeat), size: cmp.Or(b.pace.size, byWord)})
		}
		return
	}
	for ; repeat > 0 && b.err == nil; repeat-- {
		for _, item := range b.list(n, "say") {
			if item.Kind == yaml.MappingNode {
				b.delay(b.fields(item, "an item of say that is not quoted text", "pause", "hold"))
			} else if text := b.text(item, "an item of say"); text != "" {
				b.add(span{part: jitter.Prose, text: text, size: b.pace.size})
			}
		}
	}
}

func (b *stepBuilder) call(n *yaml.Node) {
	fields := b.fields(n, "a call", "tool", "arguments", "pause", "hold", "cut")
	if b.cut {
		b.fail(n, "the stream is cut in the call before this; put that call last")
	}
	if fields["tool"] == nil && fields["arguments"] == nil && fields["cut"] == nil && len(fields) > 0 {
		b.delay(fields)
		return
	}
	end := stream.Event{Kind: stream.CallEnded, Call: b.calls, ID: fmt.Sprintf("call_%d", b.calls+1), Name: b.text(fields["tool"], "tool")}
	if end.Name == "" {
		b.fail(n, "the call names no tool; add a line like tool: read_file")
	}
	end.Arguments = b.arguments(fields["arguments"])
	if b.cut = b.flag(fields["cut"], "cut"); b.cut {
		end.Cut = true
		end.Arguments, _ = (&span{size: (utf8.RuneCountInString(end.Arguments) + 1) / 2}).cut(end.Arguments)
	}
	b.calls++
	b.add(span{
		part: jitter.Name, text: end.Name, call: end,
		opening: []stream.Event{{Kind: stream.CallBegun, Call: end.Call, ID: end.ID}},
		closing: []stream.Event{{Kind: stream.CallNamed, Call: end.Call, ID: end.ID, Name: end.Name}},
	})
	b.delay(fields)
	b.add(span{
		part: jitter.Arguments, text: end.Arguments, call: end, closing: []stream.Event{end},
		size: cmp.Or(b.pace.size, max(16, len(end.Arguments)/24)),
	})
}

func (b *stepBuilder) arguments(n *yaml.Node) string {
	switch n = b.visit(n); {
	case n == nil, n.Tag == "!!null":
		return "{}"
	case n.Kind == yaml.ScalarNode:
		return cmp.Or(n.Value, "{}")
	}
	var out bytes.Buffer
	b.json(&out, n)
	return out.String()
}
