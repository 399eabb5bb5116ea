package main

import (
	"errors"
	"strings"
	"testing"
)

const (
	header       = "\x00asm\x01\x00\x00\x00"
	otherSection = "\x00\x03\x01ab"
)

func TestJoinedDataFillsMemoryAsBefore(t *testing.T) {
	// "c" at 64, whose signed number takes two bytes, and "ab" at 2.
	got, err := joinData([]byte(header + otherSection + "\x0b\x0f\x02" + "\x00\x41\xc0\x00\x0b\x01c" + "\x00\x41\x02\x0b\x02ab" + otherSection))
	want := header + otherSection + "\x0b\x47\x01" + "\x00\x41\x00\x0b\x41\x00\x00ab" + strings.Repeat("\x00", 60) + "c" + otherSection
	if err != nil || string(got) != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func TestDataOfAnotherLayoutIsRefused(t *testing.T) {
	for name, sections := range map[string]string{
		"cut short":           "\x0b\x09\x01",
		"a segment cut short": "\x0b\x07\x01\x00\x41\x02\x0b\x02a",
		"counted beforehand":  "\x0c\x01\x02",
		"passive":             "\x0b\x07\x01\x01\x04\x00\x0b\x01a",
	} {
		if _, err := joinData([]byte(header + sections)); !errors.Is(err, errLayout) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
