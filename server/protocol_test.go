package server_test

import (
	"context"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

// TestTheExchangesInTheManual plays each exchange of docs/protocol.md against a real server, which
// has that page's script.
func TestTheExchangesInTheManual(t *testing.T) {
	page, err := os.ReadFile("../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := func(language string) [][]string {
		return regexp.MustCompile("(?s)```"+language+"\r?\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	}
	tool := server.NewTool("greet", "", server.Sends, func(context.Context, server.Call, gift) (string, error) { return "Sent.", nil })
	tool.Sentence, tool.Target = "Greet {to}", "to"
	url := mount(t, server.Config{Agent: scripted(t, blocks("yaml")[0][1]), Tools: []server.Tool{tool}, User: server.LocalUser})

	var client *wiretest.Client
	var overtook []wire.Event
	// next is client.Next, but numbered events that overtake an expected acknowledgement wait for their turn.
	next := func(acknowledgement bool) (event wire.Event) {
		if !acknowledgement && len(overtook) > 0 {
			event, overtook = overtook[0], overtook[1:]
			return event
		}
		for event, _ = client.Next(); acknowledgement && event.Seq > 0; event, _ = client.Next() {
			overtook = append(overtook, event)
		}
		return event
	}
	names, played := map[string]any{}, 0
	for _, block := range blocks("exchange") {
		for _, m := range regexp.MustCompile(`(?m)^(→|←) (.*(?:\n  .*)*)`).FindAllStringSubmatch(block[1], -1) {
			played++
			if m[1] == "←" {
				var want, got any
				frame, _ := json.Marshal(next(strings.Contains(m[2], `"acknowledged"`)))
				if json.Unmarshal([]byte(m[2]), &want) != nil || json.Unmarshal(frame, &got) != nil || !matches(want, got, names) {
					t.Fatalf("the manual has\n%s\nbut the server sent\n%s", m[2], frame)
				}
				continue
			}
			if strings.Contains(m[2], `"hello"`) {
				client = wiretest.Connect(t, url, nil)
			}
			request := regexp.MustCompile(`\$\w+`).ReplaceAllStringFunc(m[2], func(name string) string { return names[name].(string) })
			_ = client.Conn.WriteMessage(websocket.TextMessage, []byte(request))
		}
		// An exchange that ended while the server was at work would race with the next one.
		const refused = wire.Phase("")
		atRest := slices.Contains([]wire.Phase{refused, wire.Idle, wire.AwaitingConfirm}, client.State.Phase)
		if !atRest || len(overtook) > 0 {
			t.Fatalf("this exchange leaves out the server's last events, in the phase %s:\n%s", client.State.Phase, block[1])
		}
	}
	if played < 30 {
		t.Errorf("only %d messages were found", played)
	}
}

// matches reports whether got has all that want has. "$name" stands for the same value each time.
func matches(want, got any, names map[string]any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && matches(value, fields[key], names)
		}
		return ok
	case []any:
		items, _ := got.([]any)
		ok := len(items) == len(want)
		for i, value := range want {
			ok = ok && matches(value, items[i], names)
		}
		return ok
	case string:
		if _, isText := got.(string); isText && strings.HasPrefix(want, "$") {
			if names[want] == nil {
				names[want] = got
			}
			return names[want] == got
		}
	}
	return want == got
}
