package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// recordedStep turns a recording's events into spans, with the waits that it recorded.
func recordedStep(recording *stream.Recording) step {
	s := step{shortfall: recording.Shortfall}
	if failure, ok := errors.AsType[*stream.Error](recording.Err); ok {
		s.err = failure.Phrase
	}
	last := map[int]stream.Event{}
	for _, beat := range recording.Beats {
		for _, event := range beat.Events {
			if !event.Kind.IsText() {
				last[event.Call] = event
			}
		}
	}
	var now time.Duration
	for _, beat := range recording.Beats {
		begun := -1
		for _, event := range beat.Events {
			// No backend is there to take an approval, so the gate asks and answers by itself,
			// and the result that the backend once gave for an earlier step's call is stale.
			event.Approval = ""
			if event.Kind == stream.CallRan && event.Call < 0 {
				continue
			}
			// Jitter must not open a dialog for a call that its backend is known to have run.
			if !event.Kind.IsText() && event.Kind != stream.CallRan && last[event.Call].Kind == stream.CallRan {
				continue
			}
			if event.Kind == stream.CallNamed && event.Call == begun {
				name := &s.spans[len(s.spans)-1]
				name.closing = append(name.closing, event)
				continue
			}
			if begun = -1; event.Kind == stream.CallBegun {
				begun = event.Call
			}
			next := recordedSpan(event, last[event.Call])
			next.wait, now = max(beat.At-now, 0), max(beat.At, now)
			s.spans = append(s.spans, next)
		}
	}
	s.markFinal()
	return s
}

// recordedSpan is the span of an event, given the last event of its call.
func recordedSpan(event, last stream.Event) span {
	events := []stream.Event{event}
	switch event.Kind {
	case stream.Text:
		return span{part: jitter.Prose, text: event.Text}
	case stream.Reasoning:
		return span{closing: events}
	case stream.CallBegun:
		return span{part: jitter.Name, text: last.Name, call: last, opening: events}
	case stream.CallEnded:
		if event.Cut && event.Arguments == "{}" { // none came, and on a wire "{}" would look whole
			event.Arguments = ""
		}
		return span{part: jitter.Arguments, text: event.Arguments, call: last, closing: events}
	}
	return span{call: last, closing: events}
}

// stepFile matches the name that --record gives a step: its turn's number and its own.
var stepFile = regexp.MustCompile(`^(\d{1,9})-(\d{1,9})\.sse$`)

type savedStep struct {
	path       string
	turn, step int
	info       os.FileInfo
}

func savedSteps(folder string) []savedStep {
	var steps []savedStep
	entries, _ := os.ReadDir(folder) // a folder that cannot be read holds no steps
	for _, entry := range entries {
		match := stepFile.FindStringSubmatch(entry.Name())
		// An empty file is a request that was never answered.
		if info, err := entry.Info(); match != nil && err == nil && info.Size() > 0 {
			turn, _ := strconv.Atoi(match[1])
			step, _ := strconv.Atoi(match[2])
			steps = append(steps, savedStep{filepath.Join(folder, entry.Name()), turn, step, info})
		}
	}
	slices.SortFunc(steps, func(a, b savedStep) int { return cmp.Compare(a.step, b.step) })
	return steps
}

// newestConversation returns the steps of the subfolder that was written to last.
func newestConversation(folder string) ([]savedStep, error) {
	var (
		newest []savedStep
		at     time.Time
	)
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		steps := savedSteps(filepath.Join(folder, entry.Name()))
		for _, step := range steps {
			if newest == nil || !step.info.ModTime().Before(at) {
				newest, at = steps, step.info.ModTime()
			}
		}
	}
	if err == nil && newest == nil {
		err = fmt.Errorf("%s: the folder holds no recording named like 001-01.sse; name a file, or a folder that --record wrote", folder)
	}
	return newest, err
}

func openFolder(folder string) (*Scenario, error) {
	saved := savedSteps(folder)
	if saved == nil {
		var err error
		if saved, err = newestConversation(folder); err != nil {
			return nil, err
		}
	}
	var size int64
	for _, file := range saved {
		if size += file.info.Size(); size > stream.MaxRecordingBytes {
			return nil, tooLarge(folder)
		}
	}
	turns := map[int][]step{}
	for _, file := range saved {
		recording, err := stream.Open(file.path)
		if err != nil {
			return nil, err
		}
		turns[file.turn] = append(turns[file.turn], recordedStep(recording))
	}
	scenario := &Scenario{Name: filepath.Base(folder), cycle: true}
	for _, number := range slices.Sorted(maps.Keys(turns)) {
		scenario.turns = append(scenario.turns, turn{steps: turns[number]})
	}
	return scenario, nil
}
