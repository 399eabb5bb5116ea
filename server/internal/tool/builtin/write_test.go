package builtin

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/yourcall/yourcall/app/wire"
)

func layout(pieces []wire.Piece) string {
	var out []string
	for _, piece := range pieces[:len(pieces)-1] {
		out = append(out, fmt.Sprintf("%s %s=%s", piece.Kind, piece.Label, piece.Text))
	}
	return strings.Join(out, "|")
}

func TestWriteANewFileAndUndo(t *testing.T) {
	b := newBench(t, Config{})
	write := b.show("write_file", "path", "docs/a/b/c.txt", "content", "x\r\n")
	b.expect(layout(write.Call.Payload)+"$", "value path=docs/a/b/c.txt|added content=x\r\n$")
	b.expect(b.get("docs/a/b/c.txt"), "(none)")
	b.expect(write.run(), "Wrote docs/a/b/c.txt (3 bytes).")
	b.expect(b.get("docs/a/b/c.txt"), "x\r\n")
	b.expect(write.undo(), "")
	if _, err := os.Stat(b.path("docs/a")); err == nil || strings.Count(layout(write.Call.Payload), "content") != 1 {
		t.Error("its folders are left, or the content is shown twice")
	}
	b.expect(write.undo(), "changed after it was written")
}

func TestReplaceAFileAndUndo(t *testing.T) {
	b := newBench(t, Config{})
	b.put("a", "1\n2\n3\n4\n5\n6")
	write := b.show("write_file", "path", "a", "content", "1\n2\n3\n4\nfive\n6")
	b.expect(layout(write.Call.Payload), "value content=1\n2\n3\n4\nfive\n6|value path=a|gap =2|same =2\n3\n4\n|removed =5\n|added =five\n|same =6")
	b.expect(write.run(), "Wrote a")
	b.expect(write.undo(), "")
	b.expect(b.get("a"), "4\n5\n6")

	b.expect(write.run(), "Wrote a")
	b.put("a", "mine")
	b.expect(write.undo(), "changed after it was written")
	b.expect(b.get("a"), "mine")
}

// Journals hold Seen in this form.
func TestUndoReadsVersionOne(t *testing.T) {
	b := newBench(t, Config{})
	b.put("a", "new")
	write := b.show("write_file", "path", "a")
	write.call.Seen = []byte(`{"version":1,"path":"a","existed":true}` + "\nold\n")
	b.expect(write.undo(), "")
	b.expect(b.get("a"), "old\n")
}

func TestAFileThatChangedIsNotOverwritten(t *testing.T) {
	b := newBench(t, Config{})
	b.put("emptied", "")
	for name, change := range map[string]func(string){
		"README.md": func(name string) { b.put(name, "mine") },
		"made":      func(name string) { b.put(name, "") },
		"emptied":   func(name string) { os.Remove(b.path(name)) },
	} {
		write := b.show("write_file", "path", name)
		change(name)
		before := b.get(name)
		if b.expect(write.run(), "changed after this call was shown"); b.get(name) != before {
			t.Errorf("%s was overwritten", name)
		}
	}
	unseen := b.show("write_file", "path", "unseen")
	unseen.call.Seen = nil
	b.expect(unseen.run(), "error: ")

	var writers sync.WaitGroup
	var wrote atomic.Int32
	for _, write := range []shown{b.show("write_file", "path", "x", "content", "1"), b.show("write_file", "path", "x", "content", "2")} {
		writers.Go(func() {
			if strings.HasPrefix(write.run(), "Wrote") {
				wrote.Add(1)
			}
		})
	}
	if writers.Wait(); wrote.Load() != 1 {
		t.Errorf("%d of two rival writes ran", wrote.Load())
	}
}

func TestWriteRefusesWhatItCannotShow(t *testing.T) {
	b := newBench(t, Config{})
	b.put("image", "\x00")
	b.put("huge", strings.Repeat("x", wire.MaxProposalBytes+1))
	for name, want := range map[string]string{
		"image": "not a text file", "huge": "larger than 5 MB", "docs": "is a folder", "new/": "is a folder", ".": "is a folder",
		"README.md/x": "README.md/x", "a\x00": "not a usable file name",
	} {
		b.expect(problem(b.show("write_file", "path", name).Prepared), want)
	}
}

func TestADiffTurnsTheOldTextIntoTheNew(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\r\n", "\n", "d", strings.Repeat("e\n", 7), strings.Repeat("f\ng\n", 60)}), 0, 40)
		before, after := strings.Join(lines.Draw(t, "before"), ""), strings.Join(lines.Draw(t, "after"), "")
		old, at, patched := slices.Collect(strings.Lines(before)), 0, ""
		for _, piece := range Diff(before, after) {
			if piece.Kind == wire.Gap {
				line, _ := strconv.Atoi(piece.Text)
				patched, at = patched+strings.Join(old[at:line-1], ""), line-1
				continue
			}
			if piece.Kind != wire.Removed {
				patched += piece.Text
			}
			if piece.Kind != wire.Added {
				n := len(slices.Collect(strings.Lines(piece.Text)))
				if at += n; strings.Join(old[at-n:at], "") != piece.Text {
					t.Fatalf("%+v is not in the old text", piece)
				}
			}
		}
		if patched += strings.Join(old[at:], ""); patched != after {
			t.Fatalf("got %q", patched)
		}
	})
}

func BenchmarkDiff(b *testing.B) {
	var lines strings.Builder
	for i := 0; lines.Len() < 5_000_000; i++ {
		fmt.Fprintf(&lines, "line number %d\n", i)
	}
	alike := func(lines int) [2]string {
		same := strings.Repeat("a\n", lines/2)
		return [2]string{"b\n" + same + "b\n" + same + "b\n", "c\n" + same + strings.Repeat("c\n", 200) + same + "c\n"}
	}
	for name, texts := range map[string][2]string{
		"scattered": {lines.String(), strings.ReplaceAll(lines.String(), "7\n", "x\n")},
		"alike":     alike(199_000),
		"many":      alike(2_500_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Diff(texts[0], texts[1])
			}
		})
	}
}
