package yourcall

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"
)

type invariant struct {
	ID, File, Pattern, Rationale, Test string
	Forbidden                          bool
	Except                             []string
}

func TestInvariants(t *testing.T) {
	data, err := os.ReadFile("invariants.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var all []invariant
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&all); err != nil || len(all) == 0 {
		t.Fatalf("invariants.yaml has no list of rules: %v", err)
	}
	for _, rule := range all {
		if err := rule.check(os.DirFS(".")); err != nil {
			t.Errorf("invariant %s is broken: %v\nWhy it matters: %s", rule.ID, err, rule.Rationale)
		}
	}
}

func (rule invariant) check(root fs.FS) error {
	if slices.Contains([]string{rule.ID, rule.File, rule.Pattern, rule.Rationale, rule.Test}, "") {
		return fmt.Errorf("it needs an id, a file, a pattern, a rationale and a test")
	}
	pattern, err := regexp.Compile(rule.Pattern)
	if err != nil {
		return err
	}
	file, name, _ := strings.Cut(rule.Test, ":")
	if source, _ := fs.ReadFile(root, file); !bytes.Contains(source, []byte("\nfunc "+name+"(")) {
		return fmt.Errorf("its test %s is gone", rule.Test)
	}
	if rule.Forbidden {
		return rule.search(root, pattern)
	}
	source, err := fs.ReadFile(root, rule.File)
	if err == nil && !pattern.Match(source) {
		return fmt.Errorf("%s no longer matches %s", rule.File, pattern)
	}
	return err
}

func (rule invariant) search(root fs.FS, forbidden *regexp.Regexp) error {
	return fs.WalkDir(root, rule.File, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		excepted := slices.Contains(rule.Except, file)
		if name := entry.Name(); entry.IsDir() && (excepted || name == "node_modules" || name != "." && name[0] == '.') {
			return fs.SkipDir
		}
		isSource := !entry.IsDir() && (path.Ext(file) == ".go" || path.Ext(file) == ".js") && !strings.HasSuffix(file, "_test.go")
		if excepted || !isSource && (file != rule.File || entry.IsDir()) {
			return nil
		}
		source, err := fs.ReadFile(root, file)
		if found := forbidden.Find(source); found != nil {
			return fmt.Errorf("%s has %q", file, found)
		}
		return err
	})
}

func TestABrokenInvariantIsNoticed(t *testing.T) {
	root := fstest.MapFS{"a/code.go": {Data: []byte("ask(); run()")}, "a/code_test.go": {Data: []byte("\nfunc TestAsks(t)")}}
	for want, rule := range map[string]invariant{
		"no longer matches":   {File: "a/code.go", Pattern: "wait", Test: "a/code_test.go:TestAsks"},
		`a/code.go has "run"`: {File: ".", Pattern: "run", Forbidden: true, Test: "a/code_test.go:TestAsks"},
		"does not exist":      {File: "b", Pattern: "run", Forbidden: true, Test: "a/code_test.go:TestAsks"},
		"is gone":             {File: "a/code.go", Pattern: "ask", Test: "a/code_test.go:TestAsk"},
	} {
		rule.ID, rule.Rationale = "id", "why"
		if err := rule.check(root); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
