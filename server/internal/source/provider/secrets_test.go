package provider_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source/provider"
)

const key = "sk-Zq7Zq7Zq7/Zq7Zq7Zq7Zq7"

func TestEachKindSendsOnlyItsOwnKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "for-openai\n")
	t.Setenv("ANTHROPIC_API_KEY", "for-anthropic")
	for kind, want := range map[string]string{"openai": "Bearer for-openai|", "anthropic": "|for-anthropic", "ai-sdk": "|", "ag-ui": "|"} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			equal(t, kind, r.Header.Get("Authorization")+"|"+r.Header.Get("X-Api-Key"), want)
			streams(samples[kind].end)(w, r)
		})
		open(t, provider.Config{Kind: kind, URL: server.URL}).send("hi")
	}
}

func TestAnEchoedKeyGoesNoFurther(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", key)
	t.Setenv("ANTHROPIC_API_KEY", "Zq7-short")
	delta := func(field, text string) string { return `{"choices":[{"delta":{"` + field + `":"` + text + `"}}]}` }
	for name, handler := range map[string]http.HandlerFunc{
		"401":                 answers(401, key),
		"400":                 answers(400, `{"error":{"message":"Bad key `+key+`"}}`),
		"500 at the cut":      answers(500, strings.Repeat("x", 290)+key),
		"JSON":                answers(200, `{"error":"`+key+`"}`, "Content-Type", "application/json"),
		"redirect":            answers(302, "", "Location", "/"+key),
		"error event":         streams(`{"error":{"message":"` + key + ` and Zq7-short"}}`),
		"escaped":             streams(delta("content", strings.ReplaceAll(key, "/", `\/`))),
		"not a stream":        answers(200, strings.Repeat("x ", 15)+key),
		"unreadable event":    streams(delta("content", "Hi"), strings.Repeat("x ", 15)+key),
		"prose":               streams(delta("content", key), delta("reasoning", key)),
		"password in the URL": func(w http.ResponseWriter, r *http.Request) { answers(400, "Zq7-password "+r.URL.RawQuery)(w, r) },
	} {
		dir := t.TempDir()
		url := strings.Replace(serve(t, handler).URL, "//", "//me:Zq7-password@", 1) + "?key=Zq7-query"
		c := open(t, provider.Config{Kind: "openai", URL: url, Record: dir})
		err := c.try("hi")
		phrase, _ := json.Marshal(err)
		all := fmt.Sprint(err, string(phrase), c.events, string(c.last().State))
		files, _ := filepath.Glob(dir + "/*/*")
		for _, file := range files {
			data, _ := os.ReadFile(file)
			all += string(data)
		}
		if strings.Contains(all, "Zq7") || err == nil {
			t.Errorf("%s: %s", name, all)
		}
	}
}

func TestAKeyInPiecesDoesNotReachTheState(t *testing.T) {
	c := open(t, provider.Config{Kind: "anthropic", URL: backends.Anthropic(t, backends.Reply{Thinking: "It is " + key}).URL, Key: key})
	contains(t, "the state", string(c.send("hi").State), "It is [key]")
}

func TestAPlaceholderKeyIsAWordLikeAnyOther(t *testing.T) {
	c := open(t, provider.Config{Kind: "openai", URL: backends.OpenAI(t, backends.Reply{Text: "ollama"}).URL, Key: "ollama"})
	equal(t, "prose", c.send("hi").Text, "ollama")
}
