package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestALostRepeatedOrMisplacedTokenIsNoticed(t *testing.T) {
	text := tokens(tokenCount)
	c := text.chunks
	if err := text.check(earlierQuestion(7) + earlierReply + strings.Join(c, "")); err != nil {
		t.Errorf("the whole reply: %v", err)
	}
	for name, chunks := range map[string][]string{
		"first lost": c[1:], "last lost": c[:len(c)-1], "one lost": slices.Concat(c[:200], c[201:]),
		"repeated": slices.Concat(c[:201], c[200:]), "misplaced": slices.Concat(c[1:], c[:1]),
	} {
		if text.check(strings.Join(chunks, "")) == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestALongReplyHasItsSizeAndAllItsWords(t *testing.T) {
	text := bytesOf(100_000, 20)
	whole := strings.Join(text.chunks, "")
	if err := text.check(whole); err != nil || len(whole)/100 != 1000 || len(text.chunks[0]) != 20 {
		t.Errorf("%d bytes in chunks of %d: %v", len(whole), len(text.chunks[0]), err)
	}
}

func TestTheRatioIsToTheBestPeersMedianAndNotToTheControl(t *testing.T) {
	b := &bench{samples: map[key]samples{}}
	for chat, values := range map[string][]float64{ours: {9, 1, 2}, "useChat": {8, 1, 8}, "deep-chat": {4, 4, 40}, control: {1}} {
		for _, value := range values {
			b.note("m", "c", chat, value)
		}
	}
	for got, want := range map[string]string{
		b.samples[key{"m", "c", ours}].format(0):    "2 (1–9)",
		verdict(b.ratio("m", "c"), 0.5, 2, "×"):     "0.50× | ≤ 0.5×: met",
		verdict(b.ratio("m", "c"), 0.25, 2, "×"):    "0.50× | ≤ 0.25×: **missed**",
		verdict(b.ratio("m", "other"), 0.5, 2, "×"): "not run | ≤ 0.5×",
		verdict(math.Inf(1), 1, 2, "×"):             "+Inf× | ≤ 1×: **missed**",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWritingChangesOnlyWhatIsBetweenTheMarkers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "doc.md")
	if err := os.WriteFile(path, []byte("a\n<!-- bench:x -->\nold\n<!-- /bench:x -->\nb\n<!-- bench:y -->\nc\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := rewrite(path, "x", "new"); err != nil {
		t.Fatal(err)
	}
	if err := rewrite(path, "y", "new"); err == nil || !strings.Contains(err.Error(), "<!-- /bench:y -->") {
		t.Errorf("a missing marker gave %v", err)
	}
	if got, _ := os.ReadFile(path); string(got) != "a\n<!-- bench:x -->\nnew\n<!-- /bench:x -->\nb\n<!-- bench:y -->\nc\n" {
		t.Errorf("the document is %q", got)
	}
}
