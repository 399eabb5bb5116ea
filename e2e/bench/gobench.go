package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

var resultLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+1\s+\d+ ns/op(.*)$`)

// measureServer runs the command's Go benchmarks. They take minutes, so it does so once.
func (b *bench) measureServer(repeat int) error {
	if repeat > 0 {
		return nil
	}
	return b.goBenchmarks("-bench", ".", "-skip", "Database")
}

// goBenchmarks runs those of the command's Go benchmarks that some flags pick, and notes what they report.
func (b *bench) goBenchmarks(flags ...string) error {
	args := append([]string{"test", "./server/cmd/yourcall", "-run", "^$", "-benchtime", "1x"}, flags...)
	output, err := exec.CommandContext(b.ctx, "go", args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("the server's benchmarks: %w\n%s", err, output)
	}
	for _, result := range resultLine.FindAllStringSubmatch(string(output), -1) {
		for fields := strings.Fields(result[2]); len(fields) >= 2; fields = fields[2:] {
			if value, err := strconv.ParseFloat(fields[0], 64); err == nil {
				b.note(fields[1], result[1], ours, value)
			}
		}
	}
	return nil
}

func (b *bench) reportServer(out *report) {
	of := func(benchmark, metric string) float64 { return b.samples[key{metric, benchmark, ours}].median() }
	out.header("", "", "figure", "target")
	const streaming = "1,000 conversations stream 500 tokens 20 ms apart"
	out.row(streaming, "peak memory", verdict(of("Streaming", "peak-MB"), 300, 0, " MB"))
	out.row("", "time until all are done; 10 s at best", figure(of("Streaming", "s-to-finish"), 1, " s"), "none")
	out.row("", "events, each checked for its number", figure(of("Streaming", "events"), 0, ""), "none lost: met")
	for _, tabs := range []string{"closed", "open"} {
		out.row("10,000 proposals wait, tabs "+tabs, "CPU in 20 s", verdict(of("Waiting/"+tabs, "cpu-ms-in-20s"), 0, 0, " ms"))
		out.row("", "peak memory", figure(of("Waiting/"+tabs, "peak-MB"), 0, " MB"), "none")
	}
	for _, messages := range []int{1000, 10_000} {
		name := fmt.Sprint("LongConversation/", messages)
		out.row("a conversation of "+commas(messages)+" messages", "first turn after a restart", figure(of(name, "first-turn-ms"), 1, " ms"), "none")
		out.row("", "a later turn", figure(of(name, "later-turn-ms"), 1, " ms"), "none")
	}
	short, long := of("LongConversationWithModel", "later-turn-ms-at-1000"), of("LongConversationWithModel", "later-turn-ms-at-10000")
	out.row("`--provider openai --context-tokens 4096` on an instant mock", "a later turn at 1,000 messages", figure(short, 1, " ms"), "none")
	out.row("", "at 10,000", figure(long, 1, " ms"), "none")
	out.row("", "the ratio", verdict(long/short, 1.5, 2, "×"))
}
