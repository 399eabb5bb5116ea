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
			where := path
			if match := parserError.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
				where += ":" + match[1]
			}
			return nil, fmt.Errorf(`%s: %s; save it as UTF-8, indent with spaces, and quote text that holds ": " or "{"`,
				where, parserError.ReplaceAllString(err.Error(), ""))
		case len(document.Content) == 0 || document.Content[0].Tag == "!!null":
		case f.Root.node != nil:
			return nil, fmt.Errorf("%s:%d: a second YAML document begins; keep one in a file", path, document.Line)
		default:
			f.Root = Value{Key: "the file", file: f, node: document.Content[0], line: document.Content[0].Line}
		}
	}
}

// Err returns the first fault that was found, with its path and line.
func (f *File) Err() error { return f.err }
