package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

// The benchmarks measure a real server process, through /proc. Run each once: -benchtime 1x.

// peakMB is the most memory that the server has had resident.
func (p process) peakMB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	kB, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return kB / 1024
}

// cpuMillis is the processor time that the server has used, in steps of 10 ms.
func (p process) cpuMillis() float64 {
	return 1000 * statSeconds(readStat(p.Process.Pid)[:cpuOfEndedChildren])
}

func benchServer(b *testing.B, script string, more ...string) process {
	return startServer(b, append(more, "--data", b.TempDir(), "--scenario", scriptFile(b, script))...)
}

// 1,000 conversations each stream 500 tokens, 20 ms apart, at the same time. The clients check
// every event's number, and the whole text.
func BenchmarkStreaming(b *testing.B) { benchmarkStreaming(b) }

func benchmarkStreaming(b *testing.B, flags ...string) {
	text := strings.Repeat("Some **bold** words, then `code` and more. It goes on.\n\n", 50) + "End."
	for b.Loop() {
		server := benchServer(b, fmt.Sprintf("{interval: 20ms, steps: [{say: %q}]}", text), flags...)
		chats := make([]*wiretest.Client, 1000)
		for i := range chats {
			chats[i] = server.open(fmt.Sprint("chat", i))
		}
		start := time.Now()
		for _, chat := range chats {
			chat.Post(wire.Request{Type: wire.Send, Text: "go"})
		}
		events := 0
		for _, chat := range chats {
			chat.Until(func(e wire.Event) bool { events++; return e.State != nil && e.State.Phase != wire.Streaming })
			if chat.Entries[1].Text != text {
				b.Fatalf("the reply has %d of %d bytes; the state is %+v", len(chat.Entries[1].Text), len(text), chat.State)
			}
		}
		b.ReportMetric(time.Since(start).Seconds(), "s-to-finish")
		b.ReportMetric(float64(events), "events")
		b.ReportMetric(server.cpuMillis(), "cpu-ms")
		b.ReportMetric(server.peakMB(), "peak-MB")
		server.kill()
	}
}

// 10,000 proposals wait, with their tabs closed or open. Open tabs cost their pings.
func BenchmarkWaiting(b *testing.B) {
	for _, tabs := range []string{"closed", "open"} {
		b.Run(tabs, func(b *testing.B) {
			for b.Loop() {
				server := benchServer(b, `{interval: 0s, steps: [{calls: [{tool: publish_post, arguments: {text: Hello}}]}]}`, "--expire", "1h")
				for i := range 10_000 {
					if chat := server.proposing(fmt.Sprint("chat", i)); tabs == "closed" {
						_ = chat.Conn.Close()
					}
				}
				time.Sleep(2 * time.Second)
				before := server.cpuMillis()
				time.Sleep(20 * time.Second) // one round of pings
				b.ReportMetric(server.cpuMillis()-before, "cpu-ms-in-20s")
				b.ReportMetric(server.peakMB(), "peak-MB")
				server.kill()
			}
		})
	}
}

// A conversation is opened after a restart and takes turns. The first reads the whole history.
func BenchmarkLongConversation(b *testing.B) {
	for _, messages := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(messages), func(b *testing.B) {
			turn := func(chat *wiretest.Client) float64 {
				return millis(func() {
					chat.Post(wire.Request{Type: wire.Send, Text: "And then?"})
					chat.Reach(wire.Idle)
				})
			}
			for b.Loop() {
				server := benchServer(b, `{interval: 0s, steps: [{say: "Then **this** happened."}]}`)
				chat := server.open("chat")
				for range messages / 2 {
					turn(chat)
				}
				server.kill()
				server = startServer(b, server.Args[2:]...)
				b.ReportMetric(millis(func() { chat = server.open("chat") }), "open-ms")
				b.ReportMetric(turn(chat), "first-turn-ms")
				later := make([]float64, 21)
				for i := range later {
					later[i] = turn(chat)
				}
				slices.Sort(later)
				b.ReportMetric(later[len(later)/2], "later-turn-ms")
				server.kill()
			}
		})
	}
}

// The same with a model that answers at once, and a context that holds only the conversation's end.
func BenchmarkLongConversationWithModel(b *testing.B) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Then **this** happened."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	defer model.Close()
	turn := func(chat *wiretest.Client) float64 {
		return millis(func() {
			chat.Post(wire.Request{Type: wire.Send, Text: "And then?"})
			chat.Reach(wire.Idle)
		})
	}
	for b.Loop() {
		chats, later := map[int]*wiretest.Client{}, map[int][]float64{}
		for _, messages := range []int{1000, 10_000} {
			server := startServer(b, "--data", b.TempDir(), "--provider", "openai", "--url", model.URL, "--model", "m", "--context-tokens", "4096")
			chat := server.open("chat")
			chat.Post(wire.Request{Type: wire.Send, Text: "Begin."})
			chat.Reach(wire.AwaitingConsent)
			chat.Post(wire.Request{Type: wire.AnswerHost, Proposal: chat.State.Consent.ID, Digest: chat.State.Consent.Digest, Allow: true})
			chat.Reach(wire.Idle)
			for range messages/2 - 1 {
				turn(chat)
			}
			chats[messages] = chat
		}
		// They take turns, so that both meet the same load. A request's size goes up and down over many turns.
		for range 201 {
			for messages, chat := range chats {
				later[messages] = append(later[messages], turn(chat))
			}
		}
		for messages, times := range later {
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2], fmt.Sprint("later-turn-ms-at-", messages))
		}
	}
}

// A proposal with one long argument is shown, fetched whole, and denied.
func BenchmarkLongPayload(b *testing.B) {
	for _, kB := range []int{500, 5000} {
		b.Run(fmt.Sprint(kB, "kB"), func(b *testing.B) {
			text := strings.Repeat("All work and no play", kB*50)
			for b.Loop() {
				server := benchServer(b, `{interval: 0s, chunk: 1000, steps: [{calls: [{tool: publish_post, arguments: {text: `+text+`}}]}]}`)
				var chat *wiretest.Client
				b.ReportMetric(millis(func() { chat = server.proposing("chat") }), "propose-ms")
				b.ReportMetric(millis(func() { chat.Payload(chat.State.Proposal.Calls[0]) }), "fetch-ms")
				b.ReportMetric(millis(func() { chat.Post(chat.Deny("")); chat.Reach(wire.Cancelled) }), "deny-ms")
				b.ReportMetric(server.peakMB(), "peak-MB")
				server.kill()
			}
		})
	}
}

func millis(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds() * 1000
}
