package stream

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/words"
)

// Error is a fault at one line of a stream. It wraps a words.Phrase.
type Error struct {
	Line   int
	Phrase words.Phrase
	// Cause is the fault alone: the other side's own message, or what could not be read.
	Cause string
	// CauseSaid is Cause as a phrase, where it is in this program's words and a chat may show it.
	CauseSaid words.Phrase
	// Unreadable means that the bytes are no stream. Otherwise the stream was read, and it failed.
	Unreadable bool
}

func (e *Error) Error() string { return e.Phrase.Text }
func (e *Error) Unwrap() error { return e.Phrase }

// unreadable is the error for bytes that are not a stream.
func unreadable(line int, cause words.Phrase) *Error {
	phrase := words.New("stream.unreadable").With("cause", cause)
	return &Error{Line: line, Phrase: phrase, Cause: cause.Text, CauseSaid: cause, Unreadable: true}
}

// unreadablef is unreadable for a cause that no chat shows, and so is not in the catalogue. It is
// for someone who opens a file.
func unreadablef(line int, format string, args ...any) *Error {
	return unreadable(line, words.Plain(fmt.Sprintf(format, args...)))
}

// locate words an error for someone who has the file: "name:line: cause; what to do".
func locate(name string, err error) error {
	e, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return fmt.Errorf("%s: %w", name, err)
	case e.Unreadable:
		return fmt.Errorf("%s:%d: %s; save the response's body as it came, as SSE or one JSON event a line", name, e.Line, e.Cause)
	}
	text := strings.TrimSuffix(e.Phrase.Text, ".")
	first, size := utf8.DecodeRuneInString(text)
	return fmt.Errorf("%s:%d: %c%s", name, e.Line, unicode.ToLower(first), text[size:])
}

// excerpt is the start of someone else's text, short enough for a message.
func excerpt(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// maxLine is how many characters of a provider's own words a status repeats.
const maxLine = 300

// OneLine makes one short line of someone else's words, with no character that cannot be seen.
func OneLine(text string) string {
	unseen := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }
	line := []rune(strings.Join(strings.FieldsFunc(text, unseen), " "))
	if len(line) > maxLine {
		line = append(line[:maxLine], '…')
	}
	return string(line)
}

// present reports whether a field says anything: gateways send "error" as null, "", false or {}.
func present(v gjson.Result) bool {
	if v.Type == gjson.JSON {
		return strings.Trim(v.Raw, "{}[] \t\r\n") != ""
	}
	return v.Type == gjson.True || v.Str != "" || v.Num != 0
}

// UpstreamCause finds in a gateway's error what the provider behind it said, or returns "".
// OpenRouter's own message is then only "Provider returned error".
func UpstreamCause(failure gjson.Result) string {
	raw := firstPresent(failure, "error.metadata.raw", "metadata.raw")
	text := strings.TrimSpace(textOf(raw))
	if !present(raw) || strings.HasPrefix(text, "<") {
		return ""
	}
	if inner := gjson.Parse(text); inner.Type == gjson.JSON && gjson.Valid(text) {
		for _, first := range inner.Array() { // Gemini's error is in an array
			return errorMessage(first).Text
		}
	}
	return text
}

// errorMessage finds the message in an error of any provider's shape.
func errorMessage(v gjson.Result) words.Phrase {
	if cause := UpstreamCause(v); cause != "" {
		return words.Plain(cause)
	}
	for _, path := range []string{"error.message", "error", "errorText", "message", "detail", "error.type", "error.code", "code"} {
		if text := v.Get(path).Str; text != "" {
			return words.Plain(text)
		}
	}
	if !present(v) {
		return words.New("stream.cause.none")
	}
	return words.Plain(v.String())
}
