package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/replay"
)

func TestEveryRecordingReplaysAsItReads(t *testing.T) {
	files, _ := filepath.Glob("../../../../shared/streams/*/*.expect.json")
	if len(files) == 0 {
		t.Skip("../shared/streams is not beside the repository")
	}
	for _, file := range files {
		var want struct {
			Text  string
			Calls []struct{ Name string }
			Error any
		}
		data, _ := os.ReadFile(file)
		if err := json.Unmarshal(data, &want); err != nil {
			t.Fatal(err)
		}
		name := strings.TrimSuffix(file, ".expect.json")
		scenario, err := replay.Open(name + ".sse")
		if err != nil {
			if scenario, err = replay.Open(name + ".jsonl"); err != nil {
				t.Fatal(err)
			}
		}
		inWorld(t, filepath.Base(name), func(w *world) {
			w.config.Tools, w.config.Source = nil, replay.New(replay.Options{Scenario: scenario, Jitter: jitter.Chaos})
			chat := w.open().send("go").after(time.Minute)
			var text string
			for _, entry := range chat.Entries[1:] {
				if entry.Kind == wire.ReplyEntry {
					text += entry.Text
				}
			}
			w.equal("text", text, want.Text)
			if want.Error != false {
				w.equal("the failure is shown", chat.State.Phase == wire.Failed || chat.State.Proposal != nil && chat.call(0).Problem != nil, true)
				return
			}
			if len(want.Calls) > 0 {
				w.equal("calls that ask", len(chat.Allow(wire.Once).Verdicts), len(want.Calls))
				chat.allow(wire.Once)
			}
			chat.expectPhase(wire.Idle).expectStored()
		})
	}
}
