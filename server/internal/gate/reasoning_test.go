package gate

import (
	"slices"
	"testing"
)

func TestReasoningTagsAreFoundHoweverTheTextIsCut(t *testing.T) {
	for _, c := range []struct{ text, reasoning, answer string }{
		{"<think>\nThe user wants a sum. Maybe I should guess five.\n</think>\n\nThe answer is four.\n", "The user wants a sum. Maybe I should guess five.\n", "The answer is four.\n"},
		{"\n <thinking>a < b </think> é</thinking>Yes", "a < b </think> é", "Yes"},
		{"<think>\n\n</think>\n\nHi", "", "Hi"},
		{"<think>a</think> <think>b</think>c", "ab", "c"},
		{"<think>never closed </thi", "never closed </thi", ""},
		{"Write `<think>x</think>`.", "", "Write `<think>x</think>`."},
		{"    code", "", "    code"},
		{"<thin> and <th", "", "<thin> and <th"},
		{"<thi", "", "<thi"},
	} {
		runes := []rune(c.text)
		for size := 1; size <= len(runes); size++ {
			var reader tagReader
			var parts []textPart
			for piece := range slices.Chunk(runes, size) {
				parts = append(parts, reader.read(string(piece))...)
			}
			var whole string
			shown := map[textKind]string{}
			for _, part := range append(parts, reader.end()) {
				if whole += part.text; !part.markup {
					shown[part.kind] += part.text
				}
			}
			if whole != c.text || shown[taggedReasoning] != c.reasoning || shown[answerText] != c.answer {
				t.Errorf("%q in pieces of %d: %+v", c.text, size, parts)
			}
		}
	}
}
