package main

import (
	"bufio"
	"cmp"
	"context"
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
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/postgres"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
)

const aboutLog = `Prints every proposal, answer, permission and result, oldest first, with the exact arguments.
It works while the server runs.`

func printLog(args []string, stdout, stderr io.Writer) error {
	f := flag.NewFlagSet("log", flag.ContinueOnError)
	data := f.String("data", "", dataUsage)
	database := f.String("database", "", "read the PostgreSQL database at this `URL` (default $"+databaseVariable+", unless --data is given)")
	conversation := f.String("conversation", "", "print only the conversation with this `ID`")
	user := f.String("user", "", "print only what belongs to the user of this `NAME`")
	var since, until time.Time
	f.Func("since", "print only what happened at or after this `TIME`: "+timeForms, timeFlag(&since))
	f.Func("until", "print only what happened before this `TIME`", timeFlag(&until))
	asJSON := f.Bool("json", false, "print one JSON object a line")
	if err := parseFlags(f, args, aboutLog, stdout); err != nil {
		return err
	}
	if !until.IsZero() && !since.Before(until) {
		return usageError{errors.New("--since must be earlier than --until")}
	}
	reader, err := readJournal(*data, *database)
	if err != nil {
		return err
	}
	defer reader.Close()

	format := recordText
	if *asJSON {
		format = recordJSON
	}
	out := bufio.NewWriter(stdout)
	filter := store.Filter{Conversation: *conversation, User: *user, Since: since, Until: until}
	found := false
	err = reader.Records(filter, func(record gate.Record) error {
		found = true
		_, err := out.WriteString(format(record))
		return err
	})
	if err == nil && !found && filter != (store.Filter{}) {
		fmt.Fprintln(stderr, "No record matches. A user's name and a conversation's ID must be exact.")
	}
	return errors.Join(err, out.Flush())
}

func readJournal(data, database string) (store.Reader, error) {
	if data != "" && database != "" {
		return nil, usageError{errors.New("--data and --database each name the journal; give one")}
	}
	if url := databaseURL(database); url != "" && data == "" {
		return postgres.Read(context.Background(), url)
	}
	dir, err := dataFolder(data)
	if err != nil {
		return nil, err
	}
	return sqlite.Read(dir)
}

const timeForms = "2026-01-31 (local midnight), 2026-01-31T09:30:00Z, or a time ago such as 2h or 7d"

func timeFlag(into *time.Time) func(string) error {
	return func(text string) (err error) {
		if ago, err := parseAge(text); err == nil && ago >= 0 {
			*into = time.Now().Add(-ago)
			return nil
		}
		for _, layout := range []string{time.RFC3339, time.DateOnly} {
			if *into, err = time.ParseInLocation(layout, text, time.Local); err == nil {
				return nil
			}
		}
		return errors.New("it must be like " + timeForms)
	}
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
