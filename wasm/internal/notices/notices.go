// Package notices collects the licences of the code that is compiled into a program.
package notices

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Program is a main package, and the environment that it is built in.
type Program struct {
	Path string
	Env  []string
}

var (
	// Wasm is the widget.
	Wasm      = Program{"./wasm", []string{"GOOS=js", "GOARCH=wasm"}}
	legalFile = regexp.MustCompile(`(?i)^(\w+-)?(licen[cs]e|copying|notice|patents)([-_][\w-]+)?(\.(md|txt))?$`)
)

// Of returns the licences of Go and of every module that is compiled into the programs.
func Of(programs ...Program) ([]byte, error) {
	root, err := goTool(nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	folders := map[string]string{"Go: its runtime, standard library and wasm_exec.js": strings.TrimSpace(string(root))}
	for _, p := range programs {
		const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}={{.Dir}}{{end}}{{end}}`
		list, err := goTool(p.Env, "list", "-deps", "-f", format, p.Path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(list)) {
			if module, folder, found := strings.Cut(strings.TrimSpace(line), "="); found {
				folders[module] = folder
			}
		}
	}
	text := bytes.NewBufferString("yourcall includes the following software.\n")
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		terms, err := legalTexts(folders[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		fmt.Fprintf(text, "\n==== %s ====\n%s", name, terms)
	}
	return text.Bytes(), nil
}

func legalTexts(folder string) ([]byte, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var all []byte
	for _, entry := range entries {
		if entry.IsDir() || !legalFile.MatchString(entry.Name()) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		all = fmt.Appendf(all, "\n%s\n", bytes.TrimSpace(text))
	}
	if all == nil {
		return nil, fmt.Errorf("%s has no licence file, so its code cannot be released", folder)
	}
	return all, nil
}

func goTool(env []string, args ...string) ([]byte, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return output, nil
}
