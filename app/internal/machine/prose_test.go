package machine

import (
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

const finished = "say Reply finished."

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
	r.expect(Idle, "speak Three. Four.", finished)
}

func TestProseIsSilentFromTheFirstToolChunk(t *testing.T) {
	r := speaking(t, BySentence)
	r.post(state(wire.Planning, wire.Planned), sentences("Five."))
	r.wait()
	r.post(state(wire.Idle, wire.Replied))
	r.expect(Idle, "speak One.", "say Planning tools.", finished)
}

func TestProseAsAWholeReplyOrNotAtAll(t *testing.T) {
	for how, want := range map[Speech][]string{WholeReply: {"speak One. Two. Three. Four."}, Silent: nil} {
		r := speaking(t, how)
		r.wait()
		r.expect(Streaming)
		r.post(state(wire.Idle, wire.Replied))
		r.expect(Idle, append(want, finished)...)
	}
}

func TestReplyFinishedFollowsTheLastSentenceOfALongReply(t *testing.T) {
	r, long := speaking(t, WholeReply), strings.Repeat("a", lastBatch)
	r.post(sentences(long, "Last."), state(wire.Idle, wire.Replied))
	r.expect(Idle, "speak One. Two. Three. Four. "+long)
	r.wait()
	r.wait()
	r.expect(Idle, "speak Last.", finished)
}

func TestSentencesThatCameWhileOfflineAreSpokenOnce(t *testing.T) {
	resumed := func(phase wire.Phase, reason wire.Reason, entry int, all string) Received {
		e := state(phase, reason)
		e.Type, e.Text = wire.Snapshot, &wire.Text{N: entry, Sentences: strings.Fields(all)}
		return e
	}
	r := speaking(t, BySentence)
	r.post(lost, resumed(wire.Streaming, wire.Sent, 0, "One. Two. Three. Four. Five."))
	r.wait()
	r.expect(Streaming, "speak One.", "say Offline.", "say Back online.", "speak Two.")
	r.post(resumed(wire.Idle, wire.Replied, 0, "One. Two. Three. Four. Five. Six."))
	r.expect(Idle, "speak Three. Four. Five. Six.", finished)
	r.post(resumed(wire.Idle, wire.Replied, 0, "One. Two. Three. Four. Five. Six."))
	r.expect(Idle)
	r.post(resumed(wire.Idle, wire.Replied, 2, "Another."))
	r.expect(Idle, "speak Another.", finished)
	r.post(Switched{"old"}, resumed(wire.Idle, wire.Replied, 9, "Heard long ago."))
	r.expect(Idle)
}
