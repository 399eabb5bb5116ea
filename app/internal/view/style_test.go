package view

import (
	"slices"
	"testing"
)

func TestStyleOrderListsEachFileOnce(t *testing.T) {
	entries, err := styleFiles.ReadDir("style")
	if err != nil {
		t.Fatal(err)
	}
	var files, listed []string
	for _, entry := range entries {
		files = append(files, entry.Name())
	}
	for _, name := range styleOrder {
		listed = append(listed, name+".css")
	}
	if slices.Sort(listed); !slices.Equal(files, listed) {
		t.Errorf("style/ holds %q, but styleOrder lists %q", files, listed)
	}
}
