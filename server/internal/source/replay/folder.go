package replay

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/yourcall/yourcall/server/internal/source/stream"
)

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
