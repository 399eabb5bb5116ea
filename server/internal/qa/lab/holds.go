package lab

import (
	"fmt"
	"slices"
	"strings"
)

// HoldWarning names the holds that no chunk of the scenario can match, or is empty. Such a link
// still gives a run, because its other holds may be sound.
func (s setup) HoldWarning() string {
	if s.Holds == nil {
		return ""
	}
	names := s.scenario.ChunkNames(s.Jitter)
	unknown := without(s.Holds, names)
	if unknown == nil {
		return ""
	}
	return clip(fmt.Sprintf("No chunk of this scenario is named %s, so nothing will wait there. Its chunks are: %s.",
		strings.Join(unknown, " or "), strings.Join(names, ", ")), maxText)
}

// noteUnmatchedHolds names each hold that has not waited in this run. It belongs inside change.
func (r *run) noteUnmatchedHolds() {
	for _, name := range without(r.setup.Holds, r.matched) {
		r.note(kindLab, "The hold "+name+" matched nothing")
	}
}

func without(names, others []string) (left []string) {
	for _, name := range names {
		if !slices.Contains(others, name) && !slices.Contains(left, name) {
			left = append(left, name)
		}
	}
	return left
}
