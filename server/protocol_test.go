package server_test

import (
	"context"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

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
	names, played := map[string]any{}, 0
	for _, block := range blocks("exchange") {
		for _, m := range regexp.MustCompile(`(?m)^(→|←) (.*(?:\n  .*)*)`).FindAllStringSubmatch(block[1], -1) {
			played++
			if m[1] == "←" {
				var want, got any
				event, _ := client.Next()
				frame, _ := json.Marshal(event)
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
