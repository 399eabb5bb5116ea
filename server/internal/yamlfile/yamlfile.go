// Package yamlfile reads a YAML file that a person has written, and names the line of each mistake.
//
// A File keeps its first fault and then yields only absent values, so that a caller need not check each.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// File is one YAML document.
type File struct {
	Path string
	Root Value

	environment func(name string) (string, bool)
	err         error
}

var parserError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// Open parses a file. ${NAME} in its values is filled in by environment.
func Open(path string, environment func(name string) (string, bool)) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, environment: environment}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && f.Root.node == nil:
			return nil, fmt.Errorf("%s is empty", path)
		case errors.Is(err, io.EOF):
			return f, nil
		case err != nil:
			return nil, explain(path, text, err)
		case len(document.Content) == 0 || document.Content[0].Tag == "!!null":
		case f.Root.node != nil:
			return nil, fmt.Errorf("%s:%d: a second YAML document begins; keep one in a file", path, document.Line)
		default:
			f.Root = Value{Key: "the file", file: f, node: document.Content[0], line: document.Content[0].Line}
		}
	}
}

// pasted is what text that was copied from a web page or a chat brings along.
var pasted = regexp.MustCompile("(?m)^```|(?:^ *|:)\u00a0")

// explain rewords the parser's error, which seldom names the cause.
func explain(path string, text []byte, err error) error {
	if at := pasted.FindIndex(text); at != nil {
		advice := "it has a no-break space; type a plain one"
		if text[at[0]] == '`' {
			advice = "it has a Markdown fence; delete that line, and the one that closes it"
		}
		return fmt.Errorf("%s:%d: %s", path, 1+bytes.Count(text[:at[0]], []byte("\n")), advice)
	}
	if match := parserError.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
		path += ":" + match[1]
	}
	return fmt.Errorf(`%s: %s; save it as UTF-8, indent with spaces, and quote text that holds ": " or "{"`,
		path, parserError.ReplaceAllString(err.Error(), ""))
}

// Err returns the first fault that was found, with its path and line.
func (f *File) Err() error { return f.err }
