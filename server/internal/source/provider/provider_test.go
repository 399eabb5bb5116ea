package provider

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestURLIsABaseOrAnEndpoint(t *testing.T) {
	for _, test := range []struct{ kind, url, endpoint, host string }{
		{"openai", "", "https://api.openai.com/v1/responses", "api.openai.com"},
		{"openai", "https://EU.api.openai.com:443/v1/", "https://EU.api.openai.com:443/v1/responses", "eu.api.openai.com"},
		{"openai", "https://api.openai.com/v1/chat/completions", "https://api.openai.com/v1/chat/completions", "api.openai.com"},
		{"openai", "https://api.openai.com.test", "https://api.openai.com.test/v1/chat/completions", "api.openai.com.test"},
		{"openai-responses", "https://mine.openai.azure.com", "https://mine.openai.azure.com/openai/v1/responses", "mine.openai.azure.com"},
		{"openai-responses", "http://127.0.0.1:1234", "http://127.0.0.1:1234/v1/responses", "127.0.0.1:1234"},
		{"openai", "http://127.0.0.1:11434", "http://127.0.0.1:11434/v1/chat/completions", "127.0.0.1:11434"},
		{"openai", " http://[::1]:8000/v1/\n", "http://[::1]:8000/v1/chat/completions", "[::1]:8000"},
		{"openai", "https://Models.test:443/v1beta/openai/", "https://Models.test:443/v1beta/openai/chat/completions", "models.test"},
		{"openai", "https://me:pw@models.test:80/chat/completions?api-version=1", "https://me:pw@models.test:80/chat/completions?api-version=1", "models.test:80"},
		{"anthropic", "", "https://api.anthropic.com/v1/messages", "api.anthropic.com"},
		{"anthropic", "http://models.test/", "http://models.test/v1/messages", "models.test"},
		{"anthropic", "http://models.test/anthropic", "http://models.test/anthropic/v1/messages", "models.test"},
		{"anthropic", "http://models.test/v1/messages", "http://models.test/v1/messages", "models.test"},
		{"ai-sdk", "http://localhost:3000/api/chat", "http://localhost:3000/api/chat", "localhost:3000"},
		{"ag-ui", "http://localhost:8000/agent/", "http://localhost:8000/agent/", "localhost:8000"},
	} {
		made, err := New(Config{Kind: test.kind, URL: test.url, Model: "m", Key: "k"})
		if err != nil {
			t.Fatal(err)
		}
		if got := made.(*live).endpoint.String(); got != test.endpoint || made.Host() != test.host {
			t.Errorf("%s %q: got %s at %s, want %s at %s", test.kind, test.url, got, made.Host(), test.endpoint, test.host)
		}
	}
}

func TestBadConfigSaysWhatToChange(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	const local = "http://127.0.0.1:1"
	for want, config := range map[string]Config{
		`"gpt" is unknown`:                        {Kind: "gpt"},
		"ag-ui needs --url":                       {Kind: "ag-ui"},
		"openai needs --model":                    {Kind: "openai", Key: "k"},
		"key in ANTHROPIC_API_KEY":                {Kind: "anthropic", Model: "m"},
		"has a line break":                        {Kind: "openai", URL: local, Key: "hunter2\nb"},
		"starts with http://":                     {Kind: "openai", URL: "me:hunter2@localhost:11434"},
		"header's name is empty":                  {Kind: "openai", URL: local, Header: http.Header{"Bearer hunter2": {""}}},
		"X-Key has a line break":                  {Kind: "openai", URL: local, Header: http.Header{"X-Key": {"hunter2\r\nA: b"}}},
		"host is set for each":                    {Kind: "openai", URL: local, Header: http.Header{"host": {"hunter2"}}},
		"cannot be negative":                      {Kind: "openai", URL: local, Stall: -1},
		`"cancel" is unknown; use safe or resume`: {Kind: "ag-ui", URL: local, AGUIDeny: "cancel"},
		"is for --provider ag-ui":                 {Kind: "ai-sdk", URL: local, AGUIDeny: "resume"},
		"--record needs a folder":                 {Kind: "openai", URL: local, Record: file},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTransportCannotRewindARequest(t *testing.T) {
	client := newClient()
	once, ok := client.Transport.(sendOnce)
	if !ok {
		t.Fatal("the client does not use sendOnce")
	}
	once.RoundTripper = transportFunc(func(r *http.Request) (*http.Response, error) {
		if r.GetBody != nil {
			t.Error("net/http could send the request again")
		}
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
	})
	client.Transport = once
	response, err := client.Post("http://127.0.0.1:1", "", strings.NewReader("approval"))
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
}
