// Package replay plays the agent's side of a conversation from a script or a recording.
package replay

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// Scenario is what a replay plays. It does not change, so conversations can share it.
type Scenario struct {
	Name string
	// Prompt is the first message that suits it. It may be empty.
	Prompt string

	turns []turn
	cycle bool // the turns are taken in order, not chosen by the message
}

type turn struct {
	when  string // in lower case; empty for any message
	steps []step
}

// step is one response of the agent.
type step struct {
	spans  []span
	err    error  // with which it ends
	denied []step // what follows, in place of the later steps, a Deny with a reason
	// shortfall is a recording's: its reply was refused, filtered or cut short.
	shortfall words.Phrase
}

//go:embed builtin/*.yaml
var files embed.FS

var builtin = sync.OnceValue(func() []*Scenario {
	var all []*Scenario
	for _, name := range []string{"three-tools", "read-env", "long-post", "refund", "batch", "malformed", "failing-step", "prose"} {
		data, _ := files.ReadFile("builtin/" + name + ".yaml")
		scenario, err := Parse(name+".yaml", data)
		if err != nil {
			panic(err)
		}
		all = append(all, scenario)
	}
	return all
})

// Builtin returns the built-in scenarios, the default first.
func Builtin() []*Scenario { return slices.Clone(builtin()) }

// Named returns the built-in scenario with a name, or nil. Unlike Open it reads no file, so the
// name may come from a request.
func Named(name string) *Scenario {
	for _, scenario := range builtin() {
		if scenario.Name == name {
			return scenario
		}
	}
	return nil
}

// Suggestions returns the first messages to offer for a scenario, or for nil those of all built-ins.
func Suggestions(s *Scenario) []wire.Suggestion {
	scenarios := builtin()
	if s != nil {
		scenarios = []*Scenario{s}
	}
	var suggestions []wire.Suggestion
	for _, scenario := range scenarios {
		if scenario.Prompt != "" {
			suggestions = append(suggestions, wire.Suggestion{Name: scenario.Name, Text: scenario.Prompt})
		}
	}
	return suggestions
}

// Open returns a built-in scenario, or reads a script, a recording or a folder of recordings.
func Open(nameOrFile string) (*Scenario, error) {
	if scenario := Named(nameOrFile); scenario != nil {
		return scenario, nil
	}
	file, err := os.Open(nameOrFile)
	if errors.Is(err, fs.ErrNotExist) {
		var names []string
		for _, scenario := range builtin() {
			names = append(names, scenario.Name)
		}
		return nil, fmt.Errorf("%s: no such file or built-in scenario; name a script, a recording, or one of %s", nameOrFile, strings.Join(names, ", "))
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return openFolder(nameOrFile)
	} else if err == nil && info.Size() > stream.MaxRecordingBytes {
		return nil, tooLarge(nameOrFile)
	}
	data, err := io.ReadAll(io.LimitReader(file, stream.MaxRecordingBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(nameOrFile, data)
}

func tooLarge(name string) error {
	return fmt.Errorf("%s: the scenario is larger than %d MB; use a shorter one", name, stream.MaxRecordingBytes>>20)
}

var scriptKey = regexp.MustCompile(`(?m)^(steps|turns):`)

// Parse reads a script or a recording. Its errors read "name:line: cause; what to do".
func Parse(name string, data []byte) (*Scenario, error) {
	if len(data) > stream.MaxRecordingBytes {
		return nil, tooLarge(name)
	}
	extension := filepath.Ext(name)
	scenario := &Scenario{Name: strings.TrimSuffix(filepath.Base(name), extension)}
	if extension = strings.ToLower(extension); extension != ".sse" && extension != ".jsonl" {
		text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; save it as UTF-8", name, err)
		}
		if extension == ".yaml" || extension == ".yml" || scriptKey.Match(text[:min(len(text), 64<<10)]) {
			if err := scenario.readScript(text); err != nil {
				return nil, fmt.Errorf("%s:%w", name, err)
			}
			return scenario, nil
		}
	}
	recording, err := stream.Read(name, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	scenario.turns = []turn{{steps: []step{recordedStep(recording)}}}
	return scenario, nil
}

// builtinFor returns the built-in scenario whose prompt or name a message is, or else the default.
func builtinFor(message string) *Scenario {
	message = strings.TrimSpace(message)
	for _, scenario := range builtin() {
		if strings.EqualFold(message, scenario.Prompt) || strings.EqualFold(message, scenario.Name) {
			return scenario
		}
	}
	return builtin()[0]
}

// remaining returns the steps that are left of the turn that a history is in.
func (s *Scenario) remaining(history []source.Message) []step {
	responses := jitter.Turn(history)
	var message string
	earlier := -1
	for _, m := range history {
		if m.FromUser {
			message, earlier = m.Text, earlier+1
		}
	}
	if s == nil {
		s = builtinFor(message)
	}
	var steps []step
	if s.cycle {
		steps = s.turns[max(earlier, 0)%len(s.turns)].steps
	} else {
		message = strings.ToLower(message)
		if i := slices.IndexFunc(s.turns, func(t turn) bool { return strings.Contains(message, t.when) }); i >= 0 {
			steps = s.turns[i].steps
		}
	}
	for _, response := range responses {
		switch {
		case len(steps) == 0:
		case steps[0].err != nil && len(steps) > 1: // the recording goes on with a Retry
			steps = steps[1:]
		case steps[0].err != nil, len(response.Calls) == 0: // Retry plays an unfinished step again
		case steps[0].denied != nil && slices.ContainsFunc(response.Calls, func(c source.Call) bool { return c.Outcome == source.Denied && c.Reason != "" }):
			steps = steps[0].denied
		default:
			steps = steps[1:]
		}
	}
	return steps
}
