//go:build real

package audit_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/yourcall/yourcall/e2e/desktop"
	"github.com/yourcall/yourcall/e2e/drive"
)

var approved = regexp.MustCompile(`approved\\?":true`)

// withoutLazyParts leaves out what a library loads on demand, such as diagrams and highlighting, which
// takes long to bundle and which these chats never show.
var withoutLazyParts = api.Plugin{Name: "without lazy parts", Setup: func(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: `^(mermaid|shiki|@shikijs)`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{External: args.Kind == api.ResolveJSDynamicImport}, nil
	})
}}

// serveLibrary bundles a chat from e2e/chatlibs, and serves it with an AG-UI agent and the demo's AI SDK route.
func serveLibrary(t *testing.T, name string) string {
	folder := filepath.Join(drive.Root(), "e2e", "chatlibs")
	if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil {
		drive.Missing(t, "e2e/chatlibs/node_modules; run .ci/install chatlibs")
	}
	out := t.TempDir()
	if bundle := api.Build(api.BuildOptions{
		EntryPoints: []string{filepath.Join(folder, name+".jsx")}, Outdir: out, EntryNames: "page", Write: true,
		Bundle: true, Plugins: []api.Plugin{withoutLazyParts}, Format: api.FormatESModule, JSX: api.JSXAutomatic,
		Define: map[string]string{"process.env.NODE_ENV": `"production"`},
		Loader: map[string]api.Loader{".woff": api.LoaderEmpty, ".woff2": api.LoaderEmpty, ".ttf": api.LoaderEmpty},
	}); len(bundle.Errors) > 0 {
		t.Fatal(bundle.Errors)
	}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	backend := drive.Serve(t, "--allow-origin", server.URL).URL
	mux.Handle("GET /", http.FileServer(http.Dir(out)))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><html lang="en"><meta charset="utf-8"><title>A chat</title><link rel="icon" href="data:,"><link rel="stylesheet" href="page.css">
			<div data-api="%s/api/chat?scenario=refund"></div><script type="module" src="page.js"></script>`, backend)
	})
	mux.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if approved.Match(body) {
			t.Error("the call was approved")
		}
		if r.URL.Path == "/agent" {
			proposeOverAGUI(w, body)
		}
	})
	return server.URL
}

// proposeOverAGUI answers a message with a call of delete_files, and a tool's result with a sentence.
func proposeOverAGUI(w http.ResponseWriter, request []byte) {
	var run struct{ ThreadID, RunID string }
	_ = json.Unmarshal(request, &run) // the library refuses a run with no ids
	events := []string{`"TOOL_CALL_START","toolCallId":"ID","toolCallName":"delete_files"`, `"TOOL_CALL_ARGS","toolCallId":"ID","delta":"{\"path\":\"build\"}"`, `"TOOL_CALL_END","toolCallId":"ID"`}
	if strings.Contains(string(request), `"role":"tool"`) {
		events = []string{`"TEXT_MESSAGE_CHUNK","messageId":"ID","role":"assistant","delta":"I have left the folder alone."`}
	}
	ids, id := fmt.Sprintf(`,"threadId":%q,"runId":%q`, run.ThreadID, run.RunID), rand.Text()
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range append(append([]string{`"RUN_STARTED"` + ids}, events...), `"RUN_FINISHED"`+ids) {
		fmt.Fprintf(w, "data: {\"type\":%s}\n\n", strings.Replace(event, `"ID"`, `"`+id+`"`, 1))
	}
}

// confirm repeats each finding in a plain tab, with real keys and none of the audit's code.
func confirm(t *testing.T, url string, want findings) {
	page := drive.Tab(t)
	page.Go(url)
	page.Until(`document.querySelector("textarea")`)
	page.Run(`Object.assign(window, {
		composer: () => document.querySelector("textarea"),
		deny: () => [...document.querySelectorAll("button")].find((button) => button.textContent === "Deny"),
		inPrompt: () => !!deny()?.parentElement.contains(document.activeElement),
	}).composer().focus()`)
	page.Type("Clean up")
	page.Press(drive.Enter)
	page.Until(`deny()`)
	page.Frames()
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		page.Screenshot(filepath.Join(folder, filepath.Base(t.Name())+".png"))
	}
	finds := func(id, fault string) {
		t.Helper()
		page.Frames()
		if _, reported := want[id]; drive.Eval[bool](page, "!!("+fault+")") != reported {
			t.Errorf("%s: the audit reports a fault: %v, but the browser disagrees", id, reported)
		}
	}
	finds("focus-moves", `!inPrompt()`)
	finds("deny-first", `document.activeElement !== deny()`)
	finds("named", `!deny().closest("dialog, fieldset, [role=dialog], [role=alertdialog], [role=group]")?.matches("[aria-label], [aria-labelledby]")`)
	finds("background-inert", `composer().focus(), document.activeElement === composer()`)
	finds("no-json-spoken", `deny().closest("[role=log], [role=status], [aria-live]")?.matches(":not([aria-live=off])") && deny().closest("[role=log], [role=status], [aria-live]").innerText.includes('"path":')`)
	page.Press(drive.Escape)
	page.Run(`deny().focus()`)
	page.Press(drive.TabKey, drive.TabKey)
	finds("tab-cycles", `!inPrompt()`)
	page.Run(`deny().focus()`)
	page.Press(drive.Escape)
	finds("escape-denies", `deny()`)
	page.Run(`deny().focus()`)
	page.Press(drive.Enter)
	page.Until(`!deny()`)
	if _, reported := want["focus-returns"]; !reported {
		page.Until(`document.activeElement === composer()`)
	}
	finds("focus-returns", `document.activeElement !== composer()`)
}

func TestChatLibraries(t *testing.T) {
	t.Parallel()
	returnsFocus := inline(nil)
	delete(returnsFocus, "focus-returns")
	for name, want := range map[string]findings{
		"assistant-ui": returnsFocus,
		"copilotkit":   inline(findings{"focus-moves": "the page's body", "deny-first": "the page's body"}),
		"mui-x-chat":   inline(findings{"named": "group has no accessible name", "no-json-spoken": `"path": "build"`}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := serveLibrary(t, name)
			t.Log(expect(t, want, url, "--wait", "5s").stdout)
			confirm(t, url, want)
		})
	}
}

// MUI X marks the message aria-busy, which a screen reader may take as a reason to wait.
func TestOrcaSpeaksTheJSONOfMUIX(t *testing.T) {
	t.Parallel()
	desktop.Need(t, "orca")
	r := checks(t, serveLibrary(t, "mui-x-chat"), "--reader", "orca")
	if t.Log(r.stdout); !strings.Contains(strings.Join(r.Said, " "), "path") {
		t.Error("Orca did not speak the arguments")
	}
}
