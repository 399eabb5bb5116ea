package main

import (
	"strings"
	"testing"
)

func TestEveryCommandPrintsItsHelpToStandardOutput(t *testing.T) {
	for _, c := range commands {
		if code, help, problem := runCommand(c.name, "--help"); code != 0 || !strings.HasPrefix(help, "usage: yourcall "+c.name) || problem != "" {
			t.Errorf("%s --help gave %d, %q and the error %q", c.name, code, help, problem)
		}
	}
}

func TestAValueThatCannotBeReadIsToldWhatTheFlagTakes(t *testing.T) {
	for args, want := range map[string]string{
		"audit http://127.0.0.1/ --wait 5": `"5" for flag -wait: it must be a time with its unit, such as 30s or 5m`,
		"serve --expire 10":                `"10" for flag -expire: it must be a time with its unit`,
		"serve --context-tokens 4k":        `"4k" for flag -context-tokens: it must be a whole number`,
	} {
		if code, _, problem := runCommand(strings.Fields(args)...); code != 2 || !strings.Contains(problem, want) {
			t.Errorf("%s gave %d and %q, want %s", args, code, problem, want)
		}
	}
}
