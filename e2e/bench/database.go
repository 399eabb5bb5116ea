package main

import (
	"errors"
	"fmt"
)

// measureDatabase runs the command's benchmarks on PostgreSQL, once.
func (b *bench) measureDatabase(repeat int) error {
	if repeat > 0 {
		return nil
	}
	err := b.goBenchmarks("-bench", "Database")
	if err == nil && b.samples[key{"peak-MB", "DatabaseStreaming", ours}] == nil {
		return errors.New("the benchmarks on PostgreSQL were skipped; they need Linux, and .ci/install postgres")
	}
	return err
}

func (b *bench) reportDatabase(out *report) {
	of := func(benchmark, metric string) float64 {
		return b.samples[key{metric, "Database" + benchmark, ours}].median()
	}
	out.header("a turn, with an agent that answers at once", "commits", "SQLite", "PostgreSQL", "ratio", "target")
	for _, turn := range [][2]string{{"Turn/reply", "a reply"}, {"Turn/call", "a call, its Allow and a reply"}} {
		sqlite, postgres := of(turn[0], "sqlite-ms"), of(turn[0], "postgres-ms")
		out.row(turn[1], figure(of(turn[0], "postgres-commits"), 0, ""), figure(sqlite, 2, " ms"), figure(postgres, 2, " ms"), verdict(postgres/sqlite, 2, 2, "×"))
	}

	out.header("1,000 streams on PostgreSQL", "figure", "target")
	out.row("the server's peak memory", verdict(of("Streaming", "peak-MB"), 300, 0, " MB"))
	out.row("time until all are done; 10 s at best", figure(of("Streaming", "s-to-finish"), 1, " s"), "none")

	out.header("48 chats", "turns a second", "cores: servers", "PostgreSQL", "clients", "other programs", "idle")
	for replicas, name := range []string{"SQLite", "PostgreSQL, one server", "two servers", "three servers"} {
		benchmark := fmt.Sprint("Throughput/", replicas)
		row := []string{name, figure(of(benchmark, "turns/s"), 0, "")}
		for _, user := range []string{"servers", "database", "clients", "other", "idle"} {
			row = append(row, figure(of(benchmark, user+"-cores"), 2, ""))
		}
		out.row(row...)
	}
}
