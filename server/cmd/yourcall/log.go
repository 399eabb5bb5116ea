package main

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
)

const aboutLog = `Prints every proposal, answer, permission and result, oldest first, with the exact arguments.
It works while the server runs.`

func printLog(args []string, stdout, _ io.Writer) error {
	f := flag.NewFlagSet("log", flag.ContinueOnError)
	data := f.String("data", "", dataUsage)
	conversation := f.String("conversation", "", "print only the conversation with this `ID`")
	asJSON := f.Bool("json", false, "print one JSON object a line")
	if err := parseFlags(f, args, aboutLog, stdout); err != nil {
		return err
	}
	dir, err := dataFolder(*data)
	if err != nil {
		return err
	}
	reader, err := sqlite.Read(dir)
	if err != nil {
		return err
	}
	defer reader.Close()

	format := recordText
	if *asJSON {
		format = recordJSON
	}
	out := bufio.NewWriter(stdout)
	err = reader.Records(*conversation, func(record gate.Record) error {
		_, err := out.WriteString(format(record))
		return err
	})
	return errors.Join(err, out.Flush())
}

// forTerminal marks the characters that a terminal would obey or hide. Line ends stay.
func forTerminal(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(describe.Marked(line), "\r", "⟨U+000D⟩")
	}
	return strings.Join(lines, "\n")
}

// recordText gives one line, and indents all else so that no payload can pass for a record.
func recordText(r gate.Record) string {
	var out strings.Builder
	what := string(r.Kind)
	if how := cmp.Or(string(r.Status), string(r.Scope), string(r.Authority)); how != "" && how != what && how != string(wire.NotAllowed) {
		what += " (" + how + ")"
	}
	fields := []string{r.Time.Local().Format(time.RFC3339), r.User, what, r.Tool, r.Sentence}
	fmt.Fprintln(&out, forTerminal(strings.Join(strings.Fields(strings.Join(fields, " ")), " ")))
	field := func(label, text string) {
		if text != "" {
			text = forTerminal(strings.TrimSuffix(text, "\n"))
			fmt.Fprintf(&out, "    %-10s %s\n", label, strings.ReplaceAll(text, "\n", "\n             | "))
		}
	}
	field("chat", strings.TrimSpace(r.Conversation+" "+r.Call+" "+r.Permission))
	field("arguments", r.Arguments)
	if r.Kind == gate.Proposed || r.Kind == gate.Edited {
		field("shown", preview(r.Payload))
	}
	field("reason", r.Reason)
	field("because", r.Detail)
	field("result", r.Result)
	return out.String()
}

// preview gives what a payload showed besides the arguments: a diff, a folder.
func preview(pieces []wire.Piece) string {
	marks := map[wire.PieceKind]string{wire.Folder: "in ", wire.Gap: "@ line ", wire.Same: "  ", wire.Removed: "- ", wire.Added: "+ "}
	var out []byte
	for _, piece := range pieces {
		mark, shown := marks[piece.Kind]
		if !shown {
			continue
		}
		if len(out) > 0 && out[len(out)-1] != '\n' && !piece.Continues {
			out = append(out, '\n')
		}
		for line := range strings.Lines(piece.Text) {
			if len(out) == 0 || out[len(out)-1] == '\n' {
				out = append(out, mark...)
			}
			out = append(out, line...)
		}
	}
	return string(out)
}

// recordJSON escapes all but printable ASCII, which changes no value and is safe in any terminal.
func recordJSON(r gate.Record) string {
	var out strings.Builder
	for _, char := range string(wire.Marshal(r)) + "\n" {
		if char <= '~' {
			out.WriteRune(char)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, char) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
