package server_test

import (
	"os/exec"
	"strings"
	"testing"
)

// A program that uses the Go API must not link the lab, or the audit's browser driver.
func TestOnlyTheCommandImportsQACode(t *testing.T) {
	const module = "github.com/yourcall/yourcall/"
	const qa, command = module + "server/internal/qa/", module + "server/cmd/yourcall"
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	commandImportsQA := false
	for line := range strings.Lines(string(listing)) {
		name, dependencies, _ := strings.Cut(line, " ")
		switch {
		case !strings.Contains(dependencies, qa) || strings.HasPrefix(name, qa):
		case name == command:
			commandImportsQA = true
		default:
			t.Errorf("%s depends on a package under %s", name, qa)
		}
	}
	if !commandImportsQA {
		t.Errorf("not even the command imports %s; has it moved?", qa)
	}
}
