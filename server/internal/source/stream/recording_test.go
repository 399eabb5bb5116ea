package stream

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

type expectation struct {
	Format Format
	Text   string
	Calls  []expectedCall
	Error  bool
}

type expectedCall struct {
	Name      string
	Arguments any
}

func summarise(t *testing.T, r io.Reader) expectation {
	t.Helper()
	recording, err := Read("saved", r)
	if err != nil {
		t.Fatal(err)
	}
	checkOrder(t, recording)
	reading := recording.Reading()
	got := expectation{recording.Format, reading.Text, []expectedCall{}, reading.Problem != nil}
	for _, call := range reading.Calls {
		var arguments any
		if err := json.Unmarshal([]byte(call.Arguments), &arguments); err != nil {
			t.Fatal(err)
		}
		got.Calls = append(got.Calls, expectedCall{call.Name, arguments})
	}
	return got
}

// checkOrder holds a recording to the promises that Event makes.
func checkOrder(t *testing.T, recording *Recording) {
	t.Helper()
	var latest []Kind
	for _, beat := range recording.Beats {
		for _, e := range beat.Events {
			switch {
			case e.Kind.IsText():
				if e.Text == "" || strings.ToValidUTF8(e.Text, "") != e.Text {
					t.Fatalf("text %q", e.Text)
				}
			case e.Kind == CallRan && e.Call == -1:
			case e.Kind == CallGrew:
				if e.Call < 0 || e.Call >= len(latest) || latest[e.Call] >= CallEnded {
					t.Fatalf("%+v is of no open call, after %v", e, latest)
				}
			case e.Call == len(latest) && (e.Kind == CallBegun || e.Kind == CallRan):
				latest = append(latest, e.Kind)
			case e.Call >= 0 && e.Call < len(latest) && (e.Kind > latest[e.Call] || e.Kind == CallNamed && latest[e.Call] == CallNamed):
				latest[e.Call] = e.Kind
			default:
				t.Fatalf("%+v is out of order after %v", e, latest)
			}
		}
	}
	for call, kind := range latest {
		if kind < CallEnded {
			t.Fatalf("call %d never ended", call)
		}
	}
}

func savedForms(text string) map[string]string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	var rewritten bytes.Buffer
	for chunk := range Chunks(strings.NewReader(text)) {
		_ = WriteChunk(&rewritten, chunk)
	}
	return map[string]string{
		"LF": text, "CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"), "BOM": "\uFEFF" + text,
		"UTF-16LE": little, "UTF-16BE": big, "recorded": rewritten.String(),
		"more blank lines": "\n \n" + strings.ReplaceAll(text, "\n", "\n\n"),
		"no blank lines":   strings.ReplaceAll(text, "\n\n", "\n"),
		"no last line end": strings.TrimSpace(text),
		"trailing spaces":  strings.ReplaceAll(text, "\n", " \t\n"),
		"curl -i":          "HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200 \r\ndate: today\r\nreport-to: {\"a\":1}\r\nx-empty:\r\n\r\n" + text,
	}
}

func TestSharedStreamsReadAsExpectedHoweverSaved(t *testing.T) {
	paths, _ := filepath.Glob("../../../../../shared/streams/*/*.expect.json")
	if len(paths) == 0 {
		t.Skip("../shared/streams is not beside the repository")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want expectation
			data, _ := os.ReadFile(path)
			if err := json.Unmarshal(data, &want); err != nil {
				t.Fatal(err)
			}
			stem := strings.TrimSuffix(path, "expect.json")
			data, err := os.ReadFile(stem + "sse")
			if err != nil {
				data, _ = os.ReadFile(stem + "jsonl")
			}
			if got := summarise(t, iotest.OneByteReader(bytes.NewReader(data))); !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v\nwant %+v", got, want)
			}
			for form, text := range savedForms(string(data)) {
				if got := summarise(t, strings.NewReader(text)); !reflect.DeepEqual(got, want) {
					t.Errorf("%s: got %+v\nwant %+v", form, got, want)
				}
			}
		})
	}
}

func TestUnreadableFilesNameLineAndCause(t *testing.T) {
	const good = `data: {"choices":[{"delta":{"content":"a"}}]}` + "\n\n"
	for text, want := range map[string]string{
		"":                                     "f:1: the file holds no events; ",
		"\n<html>":                             `f:2: "<html>" is neither an SSE field nor JSON; `,
		"HTTP/2 502\r\n\r\n<html>":             "f:3: the server answered 502 and sent no stream; ",
		"d\x00a\x00t\x00a\x00":                 "f:1: this is binary data, or UTF-16 with no byte order mark; ",
		`{"hello":1}`:                          `f:1: "{\"hello\":1}" is not an event of openai-chat`,
		`{"choi`:                               "f:1: the event's JSON breaks off; ",
		good + "data: {\"choices\n\n" + good:   "f:3: the event's JSON breaks off; ",
		good + "data: {\"a\":1\n\n" + good:     "f:3: the event's JSON breaks off; ",
		good + "data: {\"a\":\n" + good + good: "f:3: the event's JSON breaks off; ",
		good + "data: {oops}\n\n":              "f:3: the event is not valid JSON: invalid character 'o'",
		good + "data: oops\n\n":                `f:3: "oops" is not a JSON event; `,
		": yourcall/1 at=soon\n" + good:        `f:1: "soon" is not a time; `,
	} {
		if _, err := Read("f", strings.NewReader(text)); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestOversizeRecordingIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.sse")
	if err := os.WriteFile(path, []byte("not a stream\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxRecordingBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); !strings.Contains(fmt.Sprint(err), "larger than 100 MB") {
		t.Fatal(err)
	}
}

func TestOversizeEventIsRefused(t *testing.T) {
	mb := strings.Repeat("1,", 1<<19)
	for _, line := range []string{mb, mb + "\n"} {
		_, err := Read("f", strings.NewReader(`{"a":[`+strings.Repeat(line, maxEventBytes>>20+1)))
		if !strings.HasPrefix(fmt.Sprint(err), "f:1: the event is larger than 32 MB") {
			t.Error(err)
		}
	}
}

func TestLongReplyKeepsEveryTokenInFewerBeats(t *testing.T) {
	const tokens = 30_000
	recording, err := Read("f", strings.NewReader(strings.Repeat(`{"response":"ab","done":false}`+"\n", tokens)))
	if err != nil || recording.Reading().Text != strings.Repeat("ab", tokens) || len(recording.Beats) > 21_000 {
		t.Fatal(err, len(recording.Beats))
	}
}
