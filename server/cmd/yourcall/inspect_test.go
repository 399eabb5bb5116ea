package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

func TestInspect(t *testing.T) {
	t.Chdir(t.TempDir())
	const call = `data: {"choices":[{"delta":{"content":"<a>\u001b[2J","tool_calls":[{"function":{"name":"write_file","arguments":%q}}]}}]}` + "\n\n"
	for name, text := range map[string]string{
		"whole.sse": fmt.Sprintf(call, `{"n":1, "n":12345678901234567890}`),
		"cut.sse":   "\n" + fmt.Sprintf(call, `{"n":`),
		"page.html": "<html>",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const start = `{"format":"openai-chat","text":"<a>\u001b[2J","calls":[`
	const whole = start + `{"name":"write_file","arguments":{"n":1,"n":12345678901234567890}}],"error":false}` + "\n"
	for args, want := range map[string]string{
		"whole.sse --json": whole,
		"--json whole.sse": whole,
		"cut.sse --json":   start + `],"error":"cut.sse:2: the stream ends inside the arguments of write_file; record it again"}` + "\n",
		"whole.sse":        "format  openai-chat\ntext    <a>⟨U+001B⟩[2J\ncall    write_file {\"n\":1, \"n\":12345678901234567890}\n",
	} {
		var out strings.Builder
		if err := inspect(strings.Fields(args), &out, io.Discard); err != nil || out.String() != want {
			t.Errorf("%s: %v\ngot  %swant %s", args, err, &out, want)
		}
	}
	for args, want := range map[string]string{
		"page.html --json":  `page.html:1: "<html>" is neither`,
		"none.sse":          "none.sse: ",
		".":                 ".: this is a folder",
		"":                  "inspect reads one file",
		"whole.sse cut.sse": "inspect reads one file",
		"whole.sse --yaml":  "flag provided but not defined",
	} {
		var out strings.Builder
		if err := inspect(strings.Fields(args), &out, io.Discard); !strings.HasPrefix(fmt.Sprint(err), want) || out.Len() > 0 {
			t.Errorf("%s: got %v and %q, want %s", args, err, &out, want)
		}
	}
}

func TestAMistakeOnInspectsCommandLineExitsWith2(t *testing.T) {
	for args, want := range map[string]int{"inspect": 2, "inspect a.sse --yaml": 2, "inspect none.sse": 1} {
		if code, _, problem := runCommand(strings.Fields(args)...); code != want {
			t.Errorf("%s gave %d: %s", args, code, problem)
		}
	}
}
