package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/store/pgtest"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

// These benchmarks start a real PostgreSQL with its default settings, so that it too waits for the disk.

// turnKind is a script whose agent answers at once, and what a person does in each of its turns.
type turnKind struct {
	script string
	play   func(*wiretest.Client)
}

var (
	replyTurn = turnKind{`{interval: 0s, steps: [{say: "Then **this** happened."}]}`, func(chat *wiretest.Client) {
		chat.Post(wire.Request{Type: wire.Send, Text: "And then?"})
		chat.Reach(wire.Idle)
	}}
	callTurn = turnKind{`{interval: 0s, steps: [{calls: [{tool: read_file, arguments: {path: package.json}}]}, {say: "I have read it."}]}`, func(chat *wiretest.Client) {
		chat.Post(wire.Request{Type: wire.Send, Text: "Read it."})
		chat.Reach(wire.AwaitingConfirm)
		chat.Post(chat.Allow(wire.Once))
		chat.Reach(wire.Idle)
	}}
)

// One chat takes turns on each store. The two alternate, so that both meet the same load.
func BenchmarkDatabaseTurn(b *testing.B) {
	const warmUp, turns = 20, 301
	postgres := pgtest.For(b)
	for name, kind := range map[string]turnKind{"reply": replyTurn, "call": callTurn} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				servers := map[string]process{"sqlite": benchServer(b, kind.script), "postgres": benchServer(b, kind.script, "--database", postgres.Database(b))}
				chats, times := map[string]*wiretest.Client{}, map[string][]float64{}
				for store, server := range servers {
					chats[store] = server.open("chat")
				}
				for range warmUp + turns {
					for store, chat := range chats {
						times[store] = append(times[store], millis(func() { kind.play(chat) }))
					}
				}
				for store, server := range servers {
					b.ReportMetric(slices.Sorted(slices.Values(times[store][warmUp:]))[turns/2], store+"-ms")
					b.ReportMetric(server.metric("commit_seconds_count")/(warmUp+turns), store+"-commits")
					server.kill()
				}
			}
		})
	}
}

// BenchmarkStreaming, with the journal in PostgreSQL.
func BenchmarkDatabaseStreaming(b *testing.B) {
	benchmarkStreaming(b, "--database", pgtest.For(b).Database(b))
}

// 48 chats, spread over the servers, each take one turn with a call after another. 0 servers stands for SQLite.
func BenchmarkDatabaseThroughput(b *testing.B) {
	postgres := pgtest.For(b)
	for replicas := range 4 {
		b.Run(fmt.Sprint(replicas), func(b *testing.B) {
			for b.Loop() {
				url := postgres.Database(b)
				var servers []process
				for range replicas {
					servers = append(servers, benchServer(b, callTurn.script, "--database", url))
				}
				if replicas == 0 {
					servers = append(servers, benchServer(b, callTurn.script))
				}
				measureThroughput(b, servers, postmaster(b, url))
				for _, server := range servers {
					server.kill()
				}
			}
		})
	}
}

func measureThroughput(b *testing.B, servers []process, postmaster int) {
	const chats, warmUp, window = 48, 2 * time.Second, 8 * time.Second
	var turns atomic.Int64
	var over atomic.Bool
	var playing sync.WaitGroup
	defer playing.Wait()
	defer over.Store(true)
	for i := range chats {
		chat := servers[i%len(servers)].open(fmt.Sprint("chat", i))
		playing.Go(func() {
			for ; !over.Load(); turns.Add(1) {
				callTurn.play(chat)
			}
		})
	}
	// Each total is in seconds, except that of the turns.
	totals := func() map[string]float64 {
		busy, idle := machineSeconds()
		total := map[string]float64{
			"turns/s": float64(turns.Load()), "database-cores": familySeconds(postmaster), "idle-cores": idle,
			"clients-cores": statSeconds(readStat(os.Getpid())[:cpuOfEndedChildren]),
		}
		for _, server := range servers {
			total["servers-cores"] += server.cpuMillis() / 1000
		}
		total["other-cores"] = busy - total["servers-cores"] - total["database-cores"] - total["clients-cores"]
		return total
	}
	time.Sleep(warmUp)
	before, start := totals(), time.Now()
	time.Sleep(window)
	after, elapsed := totals(), time.Since(start).Seconds()
	for name := range after {
		b.ReportMetric(max(0, after[name]-before[name])/elapsed, name)
	}
}

// metric reads one of the server's own metrics that has no label.
func (p process) metric(name string) float64 {
	_, page := p.scrape("", "", "")
	return number(regexp.MustCompile(`(?m)^yourcall_` + name + ` (\S+)$`).FindStringSubmatch(page)[1])
}

// postmaster returns the ID of the process that is the parent of all of PostgreSQL's others.
func postmaster(b *testing.B, url string) (pid int) {
	conn, err := pgx.Connect(b.Context(), url)
	if err != nil {
		b.Fatal(err)
	}
	defer conn.Close(context.Background())
	return int(number(readStat(int(conn.PgConn().PID()))[parent]))
}

// The places of fields in what readStat returns. Each time is a pair: in the program, and in the kernel.
const parent, cpu, cpuOfEndedChildren, afterCPU = 1, 11, 13, 15

const ticksPerSecond = 100

// readStat returns the fields of /proc/PID/stat from the process's state to its times, or nil if it has ended.
func readStat(pid int) []string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return nil
	}
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))[:afterCPU]
}

func statSeconds(stat []string) (seconds float64) {
	for _, ticks := range stat[cpu:] {
		seconds += number(ticks) / ticksPerSecond
	}
	return seconds
}

// familySeconds is the processor time of a process and its children, whether they have ended or not.
func familySeconds(pid int) (seconds float64) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		other := int(number(filepath.Base(folder)))
		if stat := readStat(other); stat != nil && (other == pid || stat[parent] == strconv.Itoa(pid)) {
			seconds += statSeconds(stat)
		}
	}
	return seconds
}

// machineSeconds sums all cores. Waiting for the disk counts as idle.
func machineSeconds() (busy, idle float64) {
	stat, _ := os.ReadFile("/proc/stat")
	for i, ticks := range strings.Fields(string(stat))[1:9] { // user, nice, system, idle, iowait, irq, softirq, steal
		if i == 3 || i == 4 {
			idle += number(ticks) / ticksPerSecond
		} else {
			busy += number(ticks) / ticksPerSecond
		}
	}
	return busy, idle
}

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}
