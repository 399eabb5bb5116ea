package machine

import (
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// silenceTime is how long the agent may send nothing before the person is told that it has not finished.
const silenceTime = 10 * time.Second

// silence is the time since the agent last sent anything.
type silence struct {
	epoch int
	said  bool
}

// Countdown is an After that cancels the Countdown before it, so that a stream leaves no pile of timers.
type Countdown After

func (Countdown) effect() {}

type silenceLasted struct{ epoch int }

// notFromAgent lists the events that the person's own requests cause.
var notFromAgent = []wire.EventType{wire.Earlier, wire.Payload, wire.Rejected, wire.Acknowledged, wire.PermissionsChanged}

func (m Machine) awaitsAgent() bool { return m.State == Streaming || m.State == Planning }

// restartSilence follows each event from the server, given the machine from before it.
func (s *step) restartSilence(e Received, before Machine) {
	same := s.State == before.State
	nothingNew := e.Type == wire.Snapshot && same && s.server.Turn == before.server.Turn && s.reply == before.reply
	if slices.Contains(notFromAgent, e.Type) || nothingNew && s.silence.said {
		return
	}
	if s.silence.said && same {
		s.sayTransient(words.Phrase{})
	}
	if s.silence = (silence{epoch: s.silence.epoch + 1}); s.awaitsAgent() {
		s.do(Countdown{silenceTime, silenceLasted{s.silence.epoch}})
	}
}

// Without a socket it is not known that the agent is silent.
func (e silenceLasted) apply(s *step) {
	if e.epoch == s.silence.epoch && s.awaitsAgent() && s.Link == Online && !s.silence.said {
		s.silence.said = true
		s.sayTransient(words.New("status.still_waiting"))
	}
}
