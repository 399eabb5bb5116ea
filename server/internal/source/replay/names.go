package replay

import (
	"cmp"
	"strconv"

	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// ChunkInfo describes the chunk that is about to arrive.
type ChunkInfo struct {
	Conversation string
	// Step counts the turn's steps and Index the step's chunks, both from 0.
	Step, Index int
	// Name is that of the script's hold, or else "text", "reasoning", "TOOL.name", "TOOL.arguments",
	// "TOOL.end" (the last of the arguments), "TOOL.close" (a recorded call's end, if that came
	// later), "TOOL.result" or "pause".
	Name string
	// Hold means that the script waits here until it is released.
	Hold bool
	// Summary is the start of the chunk's text, quoted, on one line.
	Summary string
}

func (c *Chunk) info() ChunkInfo {
	name := c.Call.Name + ".name"
	switch {
	case c.Part == jitter.Prose:
		name = "text"
	case c.Part >= jitter.Arguments && c.Ends:
		name = c.Call.Name + ".end"
	case c.Part >= jitter.Arguments:
		name = c.Call.Name + ".arguments"
	case c.Part == jitter.Other && len(c.Events) == 0:
		name = "pause"
	case c.Reasoning() != "":
		name = "reasoning"
	case c.Part == jitter.Other && c.Events[0].Kind == stream.CallRan:
		name = c.Call.Name + ".result"
	case c.Part == jitter.Other && c.Events[0].Kind == stream.CallEnded:
		name = c.Call.Name + ".close"
	}
	start, rest := (&span{size: 40}).cut(c.Text + c.Reasoning())
	if rest != "" {
		start += "…"
	}
	return ChunkInfo{Name: cmp.Or(c.hold, name), Hold: c.hold != "", Summary: strconv.Quote(start)}
}

// ChunkNames returns each name that a chunk may have under a profile, in any turn or branch.
func (s *Scenario) ChunkNames(profile jitter.Profile) []string {
	var names []string
	seen := map[string]bool{}
	add := func(of *span, first, last bool) {
		c := of.chunk(jitter.Piece{Part: of.partAt(first, last)}, first, last)
		if name := c.info().Name; !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	var visit func([]step)
	visit = func(steps []step) {
		for _, step := range steps {
			for _, span := range step.spans {
				_, rest := span.cut(span.text)
				whole := rest == "" && (!profile.Cuts() || len(span.text) < 2)
				if add(&span, true, whole); !whole {
					add(&span, false, false)
					add(&span, false, true)
				}
			}
			visit(step.denied)
		}
	}
	for _, turn := range s.turns {
		visit(turn.steps)
	}
	return names
}
