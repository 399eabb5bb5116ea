package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// inspect prints what a recorded stream says.
func inspect(args []string, stdout, _ io.Writer) error {
	const usage = "usage: yourcall inspect FILE [--json]"
	flags := flag.NewFlagSet("inspect", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	asJSON := flags.Bool("json", false, "")
	var files []string
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			_, err = fmt.Fprintln(stdout, usage+"\n\nPrints the format, prose and calls of a recorded stream; with --json, as one JSON object.")
			return err
		} else if err != nil {
			return usageError{fmt.Errorf("%w; %s", err, usage)}
		}
		if flags.NArg() == 0 {
			break
		}
		files, args = append(files, flags.Arg(0)), flags.Args()[1:]
	}
	if len(files) != 1 {
		return usageError{errors.New("inspect reads one file; " + usage)}
	}
	recording, err := stream.Open(files[0])
	if err != nil {
		return err
	}
	if *asJSON {
		return printReadingJSON(stdout, recording.Format, recording.Reading())
	}
	return printReading(stdout, recording.Format, recording.Reading())
}

func printReadingJSON(w io.Writer, format stream.Format, reading stream.Reading) error {
	type call struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	out := struct {
		Format stream.Format `json:"format"`
		Text   string        `json:"text"`
		Calls  []call        `json:"calls"`
		Error  any           `json:"error"`
	}{format, reading.Text, []call{}, false}
	for _, c := range reading.Calls {
		out.Calls = append(out.Calls, call{c.Name, json.RawMessage(c.Arguments)})
	}
	if reading.Problem != nil {
		out.Error = reading.Problem.Error()
	}
	line := wire.Marshal(out)
	if line == nil {
		return errors.New("the arguments of a call are not JSON; inspect the file without --json")
	}
	_, err := fmt.Fprintf(w, "%s\n", line)
	return err
}

func printReading(w io.Writer, format stream.Format, reading stream.Reading) error {
	var out strings.Builder
	row := func(label, text string) {
		fmt.Fprintf(&out, "%-8s%s\n", label, strings.ReplaceAll(forTerminal(text), "\n", "\n        "))
	}
	row("format", string(format))
	if reading.Reasoning != "" {
		row("thought", reading.Reasoning)
	}
	if reading.Text != "" {
		row("text", reading.Text)
	}
	for _, c := range reading.Ran {
		row("ran", strings.TrimSpace(c.Name+" "+c.Arguments+" (by the other side)"))
	}
	for _, c := range reading.Calls {
		row("call", c.Name+" "+c.Arguments)
	}
	if len(reading.Calls) == 0 {
		row("calls", "none")
	}
	if !reading.Shortfall.IsZero() {
		row("notice", reading.Shortfall.Text)
	}
	if reading.Problem != nil {
		row("error", reading.Problem.Error())
	}
	_, err := io.WriteString(w, out.String())
	return err
}
