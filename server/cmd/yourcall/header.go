package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
)

var variableInHeader = regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`)

// parseHeaders reads the values of --header. It runs after the flags are parsed, because an error of
// the flag package repeats the value, which may be a key.
func parseHeaders(lines []string, fromFile *http.Header) (*http.Header, error) {
	header := http.Header{}
	var problem error
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if !found {
			return nil, errors.New("a --header has no colon; write it as in --header 'X-Team: blue'")
		}
		header.Add(strings.TrimSpace(name), variableInHeader.ReplaceAllStringFunc(value, func(reference string) string {
			variable := strings.Trim(reference, "${}")
			filled := strings.TrimSpace(os.Getenv(variable))
			if filled == "" {
				problem = fmt.Errorf("a --header needs the environment variable %s, which is empty or not set", variable)
			}
			return filled
		}))
	}
	if fromFile != nil {
		for name, values := range *fromFile {
			if header[name] == nil {
				header[name] = values
			}
		}
	}
	return &header, problem
}
