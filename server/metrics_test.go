package server_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/store/pgtest"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

// canary is in every user, chat, message, argument, result, error and panic of these tests.
const canary = "canary"

// measured is a server whose agent and tool do what a message's first word says.
type measured struct {
	*testing.T
	handler *server.Handler
	url     string
	log     bytes.Buffer // read it only after Close
}

func startMeasured(t *testing.T, config server.Config) *measured {
	m := &measured{T: t}
	config.Log = slog.New(slog.NewJSONHandler(&m.log, nil))
	config.User = func(*http.Request, string) (string, error) { return canary + "-user", nil }
	config.Agent = server.NewAgent("", func(ctx context.Context, request server.Request, response *server.Response) error {
		last := request.History[len(request.History)-1]
		switch order, _, _ := strings.Cut(last.Text, " "); order {
		case "", "reply":
			response.Text(canary)
		case "wait":
			response.Text(canary)
			<-ctx.Done()
			return ctx.Err()
		case "fail":
			return words.Phrase{Key: canary, Text: last.Text}
		case "limited":
			return words.New("provider.limited", "host", canary, "status", "429", "detail", last.Text)
		case "panic":
			panic(last.Text)
		case "invent":
			response.Call(canary, `{}`)
		default:
			response.Call("give", `{"to": "`+last.Text+`"}`)
		}
		return nil
	})
	config.Tools = []server.Tool{server.NewTool("give", "Give.", server.Changes, func(_ context.Context, _ server.Call, g gift) (string, error) {
		if strings.HasPrefix(g.To, "break") {
			panic(errors.New(g.To))
		}
		return g.To, nil
	})}
	var err error
	if m.handler, err = server.New(config); err != nil {
		t.Fatal(err)
	}
	site := httptest.NewServer(m.handler)
	t.Cleanup(func() { _ = m.handler.Close(); site.Close() })
	m.url = site.URL
	return m
}

func (m *measured) open(chat string) *wiretest.Client {
	c := wiretest.Dial(m, m.url, nil, canary+"-"+chat, "")
	c.Await(wire.Snapshot)
	return c
}

func order(c *wiretest.Client, word string, until wire.Phase) *wiretest.Client {
	c.Post(wire.Request{Type: wire.Send, Text: word + " " + canary})
	c.Reach(until)
	return c
}

func answer(c *wiretest.Client, request wire.Request, until wire.Phase) {
	c.Post(request)
	c.Reach(until)
}

func (m *measured) scrape() string {
	page := httptest.NewRecorder()
	m.handler.Metrics().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
	return page.Body.String()
}

// expect waits for series to have their values, since a stopped response ends after its turn.
func (m *measured) expect(series ...string) {
	m.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for _, want := range series {
		for !strings.Contains(m.scrape(), "\nyourcall_"+want+"\n") {
			if time.Now().After(deadline) {
				m.Fatalf("no %s in\n%s", want, m.scrape())
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
}

func TestMetricsCountWhatHappenedAndNeitherTheyNorTheLogQuoteIt(t *testing.T) {
	m := startMeasured(t, server.Config{Data: t.TempDir(), Limits: server.Limits{TurnsAtOnce: 1}})
	c := order(m.open("chat"), "reply", wire.Idle)
	for _, failure := range []string{"fail", "limited", "panic"} {
		order(c, failure, wire.Failed)
	}
	answer(c, order(c, "give", wire.AwaitingConfirm).Allow(wire.Once), wire.Idle)
	answer(c, order(c, "break", wire.AwaitingConfirm).Allow(wire.Once), wire.Failed)
	answer(c, order(c, "invent", wire.AwaitingConfirm).Deny(""), wire.Cancelled)
	answer(c, order(c, "give", wire.AwaitingConfirm).Deny(canary), wire.Idle) // a reason lets the turn go on
	order(order(c, "give", wire.AwaitingConfirm), "wait", wire.Streaming).Await(wire.TextAdded)
	other := m.open("other")
	other.Post(wire.Request{Type: wire.Send, ID: "over", Text: canary})
	other.Await(wire.Rejected)
	m.expect(`agent_open_responses 1`)
	answer(c, wire.Request{Type: wire.Stop}, wire.Cancelled)
	order(other, "give", wire.AwaitingConfirm).Post(wire.Request{Type: wire.Delete})

	m.expect(`turns_total{ending="deleted"} 1`, `turns_total{ending="replied"} 2`, `turns_total{ending="finished"} 1`, `turns_total{ending="error"} 4`,
		`turns_total{ending="denied"} 1`, `turns_total{ending="retired"} 1`, `turns_total{ending="stopped"} 1`, `turns_total{ending="expired"} 0`,
		`answers_total{answer="allowed"} 2`, `answers_total{answer="denied"} 2`, `answer_seconds_count 4`,
		`calls_started_total{authority="allowed"} 2`, `calls_total{status="done"} 1`, `calls_total{status="failed"} 1`,
		`calls_total{status="denied"} 2`, `call_seconds_count 2`,
		`agent_responses_total{outcome="complete"} 9`, `agent_responses_total{outcome="failed"} 3`, `agent_responses_total{outcome="stopped"} 1`,
		`agent_failures_total{cause="provider.limited"} 1`, `agent_failures_total{cause="other"} 2`,
		`agent_response_seconds_count 9`, `agent_first_event_seconds_count 10`, `agent_open_responses 0`,
		`journal_failures_total{kind="limit_turns"} 1`, `journal_failures_total{kind="other"} 0`,
		`sockets 2`, `max_sockets 16384`, `journal_up 1`, `draining 0`)

	own := prometheus.NewPedanticRegistry()
	own.MustRegister(m.handler.Collector())
	if problems, err := testutil.GatherAndLint(own); len(problems) > 0 || err != nil {
		t.Errorf("Prometheus' linter says %v, %v", problems, err)
	}
	_ = m.handler.Close()
	m.expect(`draining 1`, `sockets 0`)
	if log := m.log.String(); strings.Count(log, "recovered from a panic") != 2 || !strings.Contains(log, "metrics_test.go") {
		t.Errorf("the log must say where the two panics were: %s", log)
	}
	if all := m.scrape() + m.log.String(); strings.Contains(all, canary) {
		t.Errorf("a canary is in\n%s", all)
	}
}

func TestTheServerThatStoresAnAnswerCountsItAndTheOtherDoesNot(t *testing.T) {
	postgres := pgtest.For(t, "fsync=off")
	config := server.Config{Database: postgres.Database(t)}
	asker, answerer := startMeasured(t, config), startMeasured(t, config)
	watching := order(asker.open("chat"), "give", wire.AwaitingConfirm)
	c := answerer.open("chat")
	answer(c, c.Allow(wire.Once), wire.Idle)
	watching.Reach(wire.Idle)
	order(watching, "reply", wire.Idle)
	answerer.expect(`turns_total{ending="finished"} 1`, `answer_seconds_count 1`, `turns_total{ending="replied"} 0`, `journal_up 1`)
	asker.expect(`turns_total{ending="finished"} 0`, `answer_seconds_count 0`, `turns_total{ending="replied"} 1`, `turns_total{ending="retired"} 0`)

	if err := postgres.Crash(); err != nil {
		t.Fatal(err)
	}
	watching.Post(wire.Request{Type: wire.Send, ID: "lost", Text: canary})
	watching.Await(wire.Rejected)
	if strings.Contains(asker.scrape(), `{kind="database_away"} 0`) {
		t.Error("a message that the database's absence refused was not counted")
	}
}
