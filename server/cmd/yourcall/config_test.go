package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func configPath(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "yourcall.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const smallConfig = "version: 1\nagent:\n  provider: ai-sdk\n  url: http://127.0.0.1:1/chat\n"

func TestAMistakeInTheConfigGetsItsLine(t *testing.T) {
	t.Setenv("EMPTY", "")
	for text, want := range map[string]string{
		"":                                                          "is empty",
		"agent: {scenario: refund}":                                 ":1: the file needs the key version",
		"version: 2\nagent: {}":                                     ":1: this yourcall reads version 1",
		"version: 1":                                                "needs the key agent",
		"version: 1\nagent: {name: A}":                              ":2: agent needs either a provider or a scenario",
		"version: 1\nagent: {provider: ag-ui}":                      ":2: agent needs the key url",
		"version: 1\nagent: ai-sdk":                                 ":2: agent needs keys of its own",
		"version: 1\nagent:\n\turl: a":                              ":3: found character",
		smallConfig + "orgins: []":                                  `:5: the file has no key "orgins"; write origins`,
		smallConfig + "  max-tokens: 5":                             ":5: agent has no key \"max-tokens\"; write max_tokens",
		smallConfig + "colour: blue":                                "use one of: version, agent, auth",
		smallConfig + "  url: http://a":                             ":5: url is given twice",
		smallConfig + "listen: 8080":                                `:5: listen "8080" is not HOST:PORT`,
		smallConfig + "expire: 300":                                 ":5: expire: it must be a time with its unit",
		smallConfig + "max_steps: 0":                                ":5: max_steps must be above zero",
		smallConfig + "demo: maybe":                                 ":5: demo must be true or false",
		smallConfig + "token: ${EMPTY}":                             ":5: token needs the environment variable EMPTY",
		smallConfig + "auth:":                                       ":5: auth needs keys of its own",
		smallConfig + "auth: {}":                                    ":5: auth needs the key url",
		smallConfig + "auth: {url: /me}":                            ":5: url must be an address",
		smallConfig + "allow_shell: true":                           ":5: allow_shell needs workspace",
		smallConfig + "origins:\n- https://a.example\n- b.example":  `:7: origins: "b.example" is not an origin`,
		smallConfig + "  on_tool_error: go":                         ":5: on_tool_error: it must be stop or continue",
		smallConfig + "tools:\n  pay: {effect: spend}":              `:6: effect cannot be "spend"; write spends`,
		smallConfig + "tools:\n  pay:\n    sentence: {amount} paid": "quote text",
		"```yaml\n" + smallConfig + "```":                           ":1: it has a Markdown fence",
		"version:\u00a01\nagent: {}":                                ":1: it has a no-break space",
		smallConfig + "  name:":                                     ":5: name is empty",
		smallConfig + "---\nversion: 1":                             "a second YAML document",
		strings.Replace(smallConfig, "ai-sdk", "aisdk", 1):          `:3: provider cannot be "aisdk"; write ai-sdk`,
		"version: 1\nagent: {scenario: refund, model: a}":           ":2: model needs a provider",
	} {
		if _, err := parseOptions([]string{"--config", configPath(t, text)}, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestTheConfigReadsTheSameHoweverItIsSaved(t *testing.T) {
	t.Setenv("KEY", "a: b\n${NOT_FILLED} #c")
	clean := smallConfig + "  name: Ünï ${NAME:-code} $${A}\n  headers: {X-Key: \"${KEY}\"}\n  consent: no\nmcp: mcp.json\nexpire: 1m\nmax_steps: 3\n"
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "# Ours\n\n---\n" + clean + "\n\n...\n"} {
		path := configPath(t, text)
		o, err := parseOptions([]string{"--max-steps", "7", "--config", path}, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		got := []any{o.provider.Name, o.provider.Header.Get("X-Key"), o.provider.SkipConsent, o.mcp, o.expire, o.maxSteps}
		want := []any{"Ünï code ${A}", os.Getenv("KEY"), true, filepath.Join(filepath.Dir(path), "mcp.json"), time.Minute, 7}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestAConfigServesOnlyWhatItNames(t *testing.T) {
	for more, served := range map[string]string{"": "", "demo: true": "/", "lab: true": "/lab", "mimic: true": "/v1/models"} {
		data := t.TempDir()
		server := startServer(t, "--data", data, "--config", configPath(t, smallConfig+more))
		for _, path := range []string{"/", "/lab", "/v1/models", "/status", "/yourcall.js"} {
			response, err := http.Get(strings.TrimSuffix(server.url, "/") + path)
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
			if want := path == served || path == "/status" || path == "/yourcall.js"; (response.StatusCode == http.StatusOK) != want {
				t.Errorf("with %q, %s gave %d", more, path, response.StatusCode)
			}
		}
		if _, err := os.Stat(filepath.Join(data, "workspace")); err == nil {
			t.Errorf("with %q, the built-in tools have a workspace", more)
		}
	}
}
