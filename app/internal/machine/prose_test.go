package machine

import (
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func sentences(texts ...string) Received {
	return Received{Event: wire.Event{Type: wire.TextAdded, Text: &wire.Text{Sentences: texts}}}
}

func speaking(t *testing.T, how Speech) *rig {
	r := newRig(t)
	r.post(Configured{Options{Speak: how}}, state(wire.Streaming, wire.Sent))
	r.take()
	r.post(sentences("One.", "Two.", "Three.", "Four."))
	return r
}

func TestProseIsPacedUntilNoQuestionCanCome(t *testing.T) {
	r := speaking(t, BySentence)
	r.expect(Streaming, "speak One.")
	r.wait()
	r.expect(Streaming, "speak Two.")
	r.post(state(wire.Idle, wire.Replied))
	r.wait()
	r.expect(Idle, "speak Three. Four.")
}

func TestProseIsSilentFromTheFirstToolChunk(t *testing.T) {
	r := speaking(t, BySentence)
	r.post(state(wire.Planning, wire.Planned), sentences("Five."))
	r.wait()
	r.post(state(wire.Idle, wire.Replied))
	r.expect(Idle, "speak One.", "say Planning tools.")
}

func TestProseAsAWholeReplyOrNotAtAll(t *testing.T) {
	for how, want := range map[Speech][]string{WholeReply: {"speak One. Two. Three. Four."}, Silent: nil} {
		r := speaking(t, how)
		r.wait()
		r.expect(Streaming)
		r.post(state(wire.Idle, wire.Replied))
		r.expect(Idle, want...)
	}
}
