package main

import (
	"strings"
	"testing"
)

func TestAnUnbuiltWidgetIsExplained(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := dist("dist", ""); err == nil || !strings.Contains(err.Error(), "make build") {
		t.Fatalf("got %v", err)
	}
}
