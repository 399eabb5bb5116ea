package builtin

import (
	"bytes"
	"io/fs"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

const byteOrderMark = "\uFEFF"

// replacement gives the bytes that put content in place of old. It keeps a UTF-8 byte order mark,
// and refuses another encoding, in which a write would change lines that its diff calls unchanged.
func replacement(name string, old []byte, content string) ([]byte, error) {
	if _, err := asText(name, old); err != nil {
		return nil, err
	}
	if !utf8.Valid(old) {
		return nil, refusal("tools.encoding", name)
	}
	if bytes.HasPrefix(old, []byte(byteOrderMark)) {
		content = byteOrderMark + strings.TrimPrefix(content, byteOrderMark)
	}
	return []byte(content), nil
}

// changes shows all that replacing a file does: in words what cannot be seen in a diff, then the diff.
func changes(file fs.FileInfo, before, after string) []wire.Piece {
	var pieces []wire.Piece
	also := func(change words.Phrase) {
		label := words.New("tools.also")
		pieces = append(pieces, wire.Piece{Kind: wire.Value, Label: label.Text, LabelSaid: &label, Text: change.Text, Said: &change})
	}
	if strings.HasPrefix(before, byteOrderMark) && strings.HasPrefix(after, byteOrderMark) {
		before, after = before[len(byteOrderMark):], after[len(byteOrderMark):]
	}
	switch old, updated := countEnds(before), countEnds(after); {
	case before == after:
	case old.mixed() || updated.mixed():
		also(words.New("tools.also.mixed_ends", "crlf", strconv.Itoa(old.crlf), "lf", strconv.Itoa(old.lf),
			"new_crlf", strconv.Itoa(updated.crlf), "new_lf", strconv.Itoa(updated.lf)))
	// Where every end changes, the diff leaves that out, or it would bury the changes to the text.
	case old.crlf > 0 && updated.lf > 0:
		also(words.New("tools.also.line_ends", "before", "CRLF", "after", "LF"))
		after = strings.ReplaceAll(after, "\n", "\r\n")
	case old.lf > 0 && updated.crlf > 0:
		also(words.New("tools.also.line_ends", "before", "LF", "after", "CRLF"))
		before = strings.ReplaceAll(before, "\n", "\r\n")
	}
	switch had, has := strings.HasSuffix(before, "\n"), strings.HasSuffix(after, "\n"); {
	case before == "" || after == "":
	case has && !had:
		also(words.New("tools.also.last_end_added"))
	case had && !has:
		also(words.New("tools.also.last_end_removed"))
	}
	if file.Mode().Perm()&0o222 == 0 {
		also(words.New("tools.also.read_only"))
	}
	if runtime.GOOS != "windows" && hardLinked(file) { // on Windows that is only a maybe
		also(words.New("tools.also.hard_links"))
	}
	return append(pieces, Diff(before, after)...)
}

// lineEnds counts a text's line ends of each kind. A CR on its own is none: the dialog marks it.
type lineEnds struct{ crlf, lf int }

func countEnds(text string) lineEnds {
	crlf := strings.Count(text, "\r\n")
	return lineEnds{crlf, strings.Count(text, "\n") - crlf}
}

func (e lineEnds) mixed() bool { return e.crlf > 0 && e.lf > 0 }
