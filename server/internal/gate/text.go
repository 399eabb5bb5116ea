package gate

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
)

func newID(kind string) string { return kind + "_" + strings.ToLower(rand.Text()) }

// digest hashes parts with their lengths, so that text cannot move from one to the next unseen.
func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		_, _ = io.WriteString(hash, part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// prefix returns the start of text, of at most so many bytes, without splitting a character.
func prefix(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	end := bytes
	for end > bytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// brief makes an error's text fit in a sentence that is spoken.
func brief(text string) string {
	const bytes = 240
	line := strings.Join(strings.Fields(prefix(text, 4*bytes)), " ")
	if len(line) > bytes {
		line = prefix(line, bytes) + "…"
	}
	return describe.Marked(line)
}

func phrase(err error) words.Phrase {
	if p, ok := errors.AsType[words.Phrase](err); ok {
		return p
	}
	return words.Plain(brief(err.Error()))
}

// briefPhrase is phrase for an error that may hold any text, even if it is a phrase.
func briefPhrase(err error) words.Phrase {
	if p := phrase(err); p.Text == brief(err.Error()) {
		return p
	}
	return words.Plain(brief(err.Error()))
}
