package mimic

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/yourcall/yourcall/e2e/need"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

func handler(t *testing.T) http.Handler {
	own, err := replay.Parse("own.yaml", []byte(`
turns:
  - when: fail
    steps: [{say: One moment., error: Overloaded}]
steps:
  - calls: [{tool: send_message, arguments: {text: 潮汐 🌊}}]
`))
	if err != nil {
		t.Fatal(err)
	}
	return Handler(Options{Scenario: own})
}

func TestRealClients(t *testing.T) {
	for _, name := range []string{"openai", "ai"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need.NodeModule(t, name)
			server := httptest.NewServer(handler(t))
			defer server.Close()
			if out, err := exec.CommandContext(t.Context(), "node", "testdata/"+name+".mjs", server.URL).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}

func post(h http.Handler, target, body string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	h.ServeHTTP(response, httptest.NewRequest(http.MethodPost, target, strings.NewReader(body)))
	return response
}

const hello = `{"stream":true,"messages":[{"role":"user","content":"hi","parts":[{"type":"text","text":"hi"}]}]}`

var endpoints = []string{"/v1/chat/completions", "/api/chat"}

func TestBadRequestsAreRefusedWithTheCause(t *testing.T) {
	file := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(file, []byte("steps: [say: private]"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"?scenario=" + file, hello, "is not a scenario"},
		{"?seed=x", hello, "is not a seed"},
		{"", `{"messages":[{"role":"assistant"}]}`, "no message from the user"},
		{"", `{"messages":`, "cannot be read"},
		{"", strings.Repeat(" ", maxBody) + hello, "larger than 32 MB"},
	} {
		for _, endpoint := range endpoints {
			if r := post(handler(t), endpoint+c[0], c[1]); r.Code != http.StatusBadRequest || !strings.Contains(r.Body.String(), c[2]) {
				t.Errorf("%s%s: %d %.200s", endpoint, c[0], r.Code, r.Body)
			}
		}
	}
}

func TestSharedStreamsReadTheSameThroughBothEndpoints(t *testing.T) {
	paths, _ := filepath.Glob("../../../../../shared/streams/*/*--*")
	if paths = slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, ".json") }); len(paths) == 0 {
		t.Skip("../shared/streams is not beside the repository")
	}
	calls := func(r stream.Reading) (all []string) {
		for _, c := range r.Calls {
			all = append(all, c.Name+strings.Join(strings.Fields(c.Arguments), ""))
		}
		return all
	}
	synctest.Test(t, func(t *testing.T) {
		for _, path := range paths {
			recording, _ := stream.Open(path)
			scenario, _ := replay.Open(path)
			want := recording.Reading()
			for _, endpoint := range endpoints {
				served, err := stream.Read(path, post(Handler(Options{Scenario: scenario}), endpoint+"?jitter=chaos&names=pieces", hello).Body)
				if err != nil {
					t.Fatal(err)
				}
				got := served.Reading()
				if strings.TrimSuffix(got.Text, scenarioOver) != want.Text || !reflect.DeepEqual(calls(got), calls(want)) {
					t.Errorf("%s through %s: got %+v\nwant %+v", path, endpoint, got, want)
				}
			}
		}
	})
}

func TestARecordingKeepsItsReasoningAndItsShortfall(t *testing.T) {
	scenario, err := replay.Parse("cut.jsonl", []byte(`{"choices":[{"delta":{"reasoning":"Hm."}}]}
{"choices":[{"delta":{"content":"Half"},"finish_reason":"length"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, endpoint := range endpoints {
		recording, err := stream.Read("", post(Handler(Options{Scenario: scenario}), endpoint+"?jitter=split", hello).Body)
		if err != nil {
			t.Fatal(err)
		}
		if got := recording.Reading(); got.Reasoning != "Hm." || got.Text != "Half" || got.Shortfall.Key != "stream.token_limit" {
			t.Errorf("%s: got %+v", endpoint, got)
		}
	}
}
