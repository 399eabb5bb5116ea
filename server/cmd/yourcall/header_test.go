package main

import (
	"io"
	"strings"
	"testing"
)

func TestHeadersAreReadWithTheirVariables(t *testing.T) {
	t.Setenv("GATEWAY_KEY", "hunter2\r\n")
	o, err := parseOptions([]string{"--provider", "openai", "--header", "api-key:${GATEWAY_KEY}", "--header", "X-Price:$5: cheap"}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	if got := o.provider.Header.Get("Api-Key") + "|" + o.provider.Header.Get("X-Price"); got != "hunter2|$5: cheap" {
		t.Errorf("got %q", got)
	}
	for line, want := range map[string]string{"api-key hunter2": "no colon", "A: hunter2 ${NOT_SET_HERE}": "NOT_SET_HERE"} {
		_, err := parseOptions([]string{"--provider", "openai", "--header", line}, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
