package mcp

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/server/internal/tool"
)

func TestAServerIsToldTheUserOnlyWithSendUser(t *testing.T) {
	origins := map[string]bool{}
	for keys, want := range map[string][]string{
		`"send_user":false`: nil,
		`"send_user":true,"headers":{"x-yourcall-user":"root"}`: {"tools/call anna", "tools/call Zo%C3%AB"},
	} {
		var mu sync.Mutex
		var named []string
		served := fixture(filepath.Join(t.TempDir(), "calls"))
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return served }, &mcp.StreamableHTTPOptions{Stateless: true})
		remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var message struct{ Method string }
			body, _ := io.ReadAll(r.Body)
			_ = json.Unmarshal(body, &message)
			mu.Lock()
			for _, user := range r.Header.Values("X-Yourcall-User") {
				named = append(named, message.Method+" "+user)
			}
			mu.Unlock()
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			handler.ServeHTTP(w, r)
		}))
		t.Cleanup(remote.Close)
		s := open(t, fmt.Sprintf(`{"mcpServers":{"a":{"url":%q,%s}}}`, remote.URL, keys))
		for _, user := range []string{"anna", "Zoë"} {
			s.servers[0].link.drop() // so that the call begins a session, which others will share
			result, err := s.tool("echo").Run(tool.WithUser(t.Context(), user), tool.Invocation{User: user, Arguments: json.RawMessage(`{}`)})
			s.expect(outcome(result, err), "{}")
		}
		mu.Lock()
		if !slices.Equal(named, want) {
			t.Errorf("with %s, the server was told %q", keys, named)
		}
		mu.Unlock()
		origins[(&entry{URL: "http://localhost", SendUser: s.servers[0].SendUser}).origin()] = true
	}
	if len(origins) != 2 {
		t.Error("a permission outlives a change of send_user")
	}
}

func TestSendUserIsRefusedForAProgram(t *testing.T) {
	s := open(t, `{"mcpServers":{"a":{STDIO(ok)},"b":{STDIO(ok),"send_user":true}}}`)
	s.expect(s.logged(), `skipping server "b": "send_user" needs a "url"`)
}
