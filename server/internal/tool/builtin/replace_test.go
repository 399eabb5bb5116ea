package builtin

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func TestAByteOrderMarkIsKept(t *testing.T) {
	b := newBench(t, Config{})
	b.put("a", "café\n1\n")
	clean := layout(b.show("write_file", "path", "a", "content", "café\n2\n").Call.Payload)
	for _, content := range []string{"café\n2\n", "\uFEFFcafé\n2\n"} {
		b.put("a", "\uFEFFcafé\n1\n")
		write := b.show("write_file", "path", "a", "content", content)
		if got := strings.Replace(layout(write.Call.Payload), content, "café\n2\n", 1); got != clean {
			t.Errorf("shown as %q", got)
		}
		if b.expect(write.run(), "(11 bytes)"); b.get("a") != "\uFEFFcafé\n2\n" {
			t.Errorf("wrote %q", b.get("a"))
		}
		if b.expect(write.undo(), ""); b.get("a") != "\uFEFFcafé\n1\n" {
			t.Errorf("restored %q", b.get("a"))
		}
	}
}

func TestAWriteNeverChangesAnEncoding(t *testing.T) {
	b := newBench(t, Config{})
	for _, old := range []string{"caf\xe9\n", "\xff\xfeh\x00i\x00", "\xfe\xff\x00h\x00i", "\uFEFFcaf\xe9"} {
		b.put("a", old)
		write := b.show("write_file", "path", "a")
		b.expect(problem(write.Prepared), "a is not in UTF-8, so writing it would change its encoding.")

		// A journal may hold such a write from before they were refused: waiting, or done.
		write.call.Seen = []byte(`{"version":1,"path":"a","existed":true}` + "\n" + old)
		if b.expect(write.run(), "not in UTF-8"); b.get("a") != old {
			t.Errorf("%q became %q", old, b.get("a"))
		}
		b.put("a", "")
		b.expect(write.undo(), "changed after it was written")
		b.put("a", "new")
		if b.expect(write.undo(), ""); b.get("a") != old {
			t.Errorf("%q was restored as %q", old, b.get("a"))
		}
	}
}

// shownBy gives what a write says in words, and the lines that its diff removes and adds.
func shownBy(write shown) (said, changed string) {
	for _, piece := range write.Call.Payload {
		if piece.Label == "also changes" {
			said += piece.Text
		}
		if sign, ok := map[wire.PieceKind]string{wire.Removed: "-", wire.Added: "+"}[piece.Kind]; ok {
			changed += sign + strings.TrimSpace(piece.Text)
		}
	}
	return said, changed
}

func TestAWriteSaysWhatItsDiffCannotShow(t *testing.T) {
	b := newBench(t, Config{})
	for _, test := range []struct{ old, content, said, changed string }{
		{"a\nb\n", "a\nc\n", "", "-b+c"},
		{"a\r\nb\r\n", "a\r\nc\r\n", "", "-b+c"},
		{"", "a\n", "", "+a"},
		{"a\r\nb\r\n", "a\nc\n", "Every line end changes from CRLF to LF.", "-b+c"},
		{"a\nb\n", "a\r\nb\r\n", "Every line end changes from LF to CRLF.", ""},
		{"a\r\nb\n", "a\nb\n", "Line ends are mixed: 1 CRLF and 1 LF before, 0 CRLF and 2 LF after.", "-a+a"},
		{"a\nb\n", "a\nb", "The file will no longer end with a line break.", "-b+b"},
		{"a\nb", "a\nb\n", "The file will end with a line break, which it does not now.", "-b+b"},
		{"a\n", "\uFEFFa\n", "", "-a+\uFEFFa"},
	} {
		b.put("a", test.old)
		write := b.show("write_file", "path", "a", "content", test.content)
		if said, changed := shownBy(write); said != test.said || changed != test.changed {
			t.Errorf("%q to %q: %q and %q", test.old, test.content, said, changed)
		}
		if write.run(); b.get("a") != test.content {
			t.Errorf("%q was written as %q", test.content, b.get("a"))
		}
	}
	must(t, os.Link(b.path("README.md"), b.path("twin")))
	must(t, os.Chmod(b.path("README.md"), 0o444))
	said, _ := shownBy(b.show("write_file", "path", "README.md"))
	if b.expect(said, "marked read-only"); runtime.GOOS != "windows" {
		b.expect(said, "other names")
	}
}

func TestAResultSaysWhenCharactersWereLost(t *testing.T) {
	b := newBench(t, Config{})
	for content, lossy := range map[string]bool{"caf\xe9": true, "café \uFFFD": false, "\uFEFFcafé": false, "\xff\xfec\x00a\x00f\x00\xe9\x00": false} {
		b.put("docs/a.md", content)
		for _, call := range []shown{b.show("read_file", "path", "docs/a.md"), b.show("search_docs", "query", "café"), b.show("search_docs", "query", "caf")} {
			if got := call.run(); strings.Contains(got, "docs/a.md is not in UTF-8") != lossy || strings.Contains(got, "café") == lossy {
				t.Errorf("%q: %q", content, got)
			}
		}
	}
}
