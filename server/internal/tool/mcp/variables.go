package mcp

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/yourcall/yourcall/server/internal/tool/child"
)

// variables are the names that an editor would fill in, beside the environment's.
type variables map[string]string

func variablesOf(file string, top fileTop) variables {
	// Editors keep the file in a folder such as .vscode, inside the workspace.
	workspace, _ := filepath.Abs(filepath.Dir(file))
	if slices.Contains([]string{".vscode", ".cursor", ".roo", ".gemini"}, filepath.Base(workspace)) {
		workspace = filepath.Dir(workspace)
	}
	known := variables{
		"workspaceFolder": workspace, "workspaceRoot": workspace, "workspaceFolderBasename": filepath.Base(workspace),
		"pathSeparator": string(filepath.Separator), "/": string(filepath.Separator),
	}
	if home, err := os.UserHomeDir(); err == nil {
		known["userHome"] = home
	}
	for _, input := range top.Inputs {
		if input.Default != nil {
			known["input:"+input.ID] = string(*input.Default)
		}
	}
	return known
}

var variable = regexp.MustCompile(`\$\{(?:env:)?([^}]+?)(:-[^}]*)?\}`)

// expand fills in ${NAME}, ${env:NAME} ${NAME:-default} and an editor's variables.
func (e *entry) expand(known variables) (err error) {
	fill := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(found string) string {
			parts := variable.FindStringSubmatch(found)
			value, set := os.LookupEnv(parts[1])
			if !set {
				value, set = known[parts[1]]
			}
			switch {
			case child.Secret(parts[1]):
				err = fmt.Errorf("%s is never passed on; give the server a key under another name", parts[1])
			case value == "" && parts[2] != "":
				return parts[2][len(":-"):]
			case set:
				return value
			case strings.HasPrefix(parts[1], "input:"):
				err = fmt.Errorf("yourcall cannot ask for %s; write ${env:NAME} in its place, and set that variable", found)
			default:
				err = fmt.Errorf("%s names no environment variable that is set; set it, or write the value out", found)
			}
			return ""
		})
	}
	e.Command, e.Cwd, e.URL, e.EnvFile = fill(e.Command), fill(e.Cwd), fill(e.URL), fill(e.EnvFile)
	for i, arg := range e.Args {
		e.Args[i] = scalar(fill(string(arg)))
	}
	for _, values := range []map[string]scalar{e.Env, e.Headers} {
		for name, value := range values {
			values[name] = scalar(fill(string(value)))
		}
	}
	return err
}

// readEnvFile adds the variables that "env" does not set.
func (e *entry) readEnvFile() error {
	if e.EnvFile == "" || e.Command == "" {
		return nil
	}
	data, err := readText(e.EnvFile)
	if err != nil {
		return fmt.Errorf(`its "envFile": %w`, err)
	}
	// Editors take a dollar sign as it is, where the library would expand what follows it in a password.
	const dollar = "\uE000"
	values, err := godotenv.Unmarshal(strings.ReplaceAll(string(data), "$", dollar))
	if _, nameless := values[""]; err != nil || nameless { // the library's error quotes the file, secrets and all
		return fmt.Errorf(`its "envFile" %s has a line that is not NAME=value`, e.EnvFile)
	}
	all := map[string]scalar{}
	for name, value := range values {
		all[name] = scalar(strings.ReplaceAll(value, dollar, "$"))
	}
	maps.Copy(all, e.Env)
	e.Env = all
	return nil
}
