package server_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// The manual's Go code compiles, because it is a copy of the examples.
func TestTheManualsCodeIsInTheExamples(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(string(text)), " ")
	}
	examples := read("example_test.go")
	blocks := regexp.MustCompile("```go (.*?) ```").FindAllStringSubmatch(read("../docs/go-api.md"), -1)
	if len(blocks) == 0 {
		t.Error("the manual has no Go code")
	}
	for _, block := range blocks {
		if !strings.Contains(examples, block[1]) {
			t.Errorf("example_test.go lacks %s", block[1])
		}
	}
}
