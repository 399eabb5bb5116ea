package examples_test

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestPlainHTML(t *testing.T) {
	t.Parallel()
	chat, server := behind(t, func(server string) string {
		site := NewSite(t)
		site.Put("/", strings.ReplaceAll(read(Root(), "examples/html/index.html"), "http://127.0.0.1:8080", server))
		return site.URL
	})
	denyThenAllow(t, chat, server.Workspace)
}

// nodeExample installs an example with just the packages that its package.json names.
func nodeExample(t *testing.T, name string) string {
	t.Helper()
	type manifest struct{ Dependencies, DevDependencies map[string]string }
	var example, root manifest
	check(t, json.Unmarshal([]byte(read(Root(), "examples", name, "package.json")), &example))
	check(t, json.Unmarshal([]byte(read(Root(), ".ci", "package.json")), &root))
	packages := example.Dependencies
	maps.Copy(packages, example.DevDependencies)
	if want := "file:../../dist/" + filepath.Base(released(t, "*.tgz")); packages["yourcall"] != want {
		t.Errorf("the example installs %s, want %s", packages["yourcall"], want)
	}
	delete(packages, "yourcall")
	for name, versions := range packages {
		if tested := root.DevDependencies[name]; versions != tested {
			t.Errorf("the example asks for %s %s, but %q is tested", name, versions, tested)
		}
	}
	return newApp(t, name, slices.Collect(maps.Keys(packages))...)
}

const vite = "node_modules/vite/bin/vite.js"

func TestReactWithNoBundlerConfiguration(t *testing.T) {
	t.Parallel()
	app := nodeExample(t, "react")
	if found := must(filepath.Glob(filepath.Join(app, "vite.config.*"))); found != nil {
		t.Fatalf("the example has %q", found)
	}
	for _, mode := range []string{"dev", "preview"} {
		t.Run(mode, func(t *testing.T) {
			chat, server := behind(t, func(server string) string {
				env := "VITE_YOURCALL=" + server
				if mode == "preview" {
					run(t, with(command(app, "node", vite, "build"), env))
				}
				return start(t, with(command(app, "node", vite, mode, "--host", "127.0.0.1", "--port", "0"), env))
			})
			chat.Expect(InTranscript("Ask about an order."))
			denyThenAllow(t, chat, server.Workspace)
			pageSays(chat, "Calls allowed: 1")
			chat.ChooseAbove("Start over")
			chat.Expect(InTranscript("Ask about an order."))
			chat.Run(`document.documentElement.lang = "es"`)
			chat.Until(`root.querySelector("[data-do=send]").textContent === "Enviar"`)
		})
	}
}

func TestGoApp(t *testing.T) {
	t.Parallel()
	dir, source := t.TempDir(), filepath.Join(Root(), "examples", "go-app")
	check(t, os.CopyFS(dir, os.DirFS(source)))
	run(t, with(command(source, "go", "build", "-trimpath", "-buildvcs=false", "-o", filepath.Join(dir, "web", "app.wasm")), "GOOS=js", "GOARCH=wasm"))
	run(t, command(source, "go", "build", "-buildvcs=false", "-o", filepath.Join(dir, "serve")))
	page := func(server string) string {
		return start(t, command(dir, "./serve", "-addr", "127.0.0.1:0", "-server", server))
	}
	chat, server := behind(t, page)
	denyThenAllow(t, chat, server.Workspace)
	pageSays(chat, "Calls allowed: 1")

	chat.Type("unsent")
	chat.ChooseAbove("Show or hide the chat")
	chat.Until(`!host && document.adoptedStyleSheets.length === 0`)
	chat.Press(Enter)
	chat.Expect(InTranscript("Allowed once · refund"), Draft("unsent"))

	chat.Choose("Ask for help")
	chat.Expect(FocusOn("Deny"), Titled("Read config/dev.env?"))
	chat.Press(Escape)
	chat.Expect(State("cancelled"), FocusOn("Ask for help"), Draft("unsent"))

	chat.Run(`document.documentElement.lang = "de"`)
	chat.ChooseAbove("Show or hide the chat")
	chat.Until(`!host`)
	chat.Press(Enter)
	chat.Expect(InTranscript("Einmal erlaubt · refund"))

	chat, _ = behind(t, page, "--scenario", Script(t, "steps: [{calls: [{tool: show_note, arguments: {text: Back at noon.}}]}]"))
	chat.TabTo("Message")
	chat.Send("go")
	chat.Expect(Titled("Show a note?"))
	chat.Allow("Allow")
	chat.Expect(State("idle"), InTranscript("The note is shown."))
	chat.Until(`document.querySelectorAll("main > p")[1].textContent === "Back at noon."`)
}

func TestUseChatAddsAtMostTenLines(t *testing.T) {
	source := read(Root(), "examples/use-chat/main.jsx")
	marked := regexp.MustCompile(`(?s) *// yourcall: begin\n(.*?) *// yourcall: end\n`)
	var added string
	for _, match := range marked.FindAllStringSubmatch(source, -1) {
		added += match[1]
	}
	if lines := strings.Count(added, "\n"); lines == 0 || lines > 10 {
		t.Errorf("the dialog takes %d lines:\n%s", lines, added)
	}
	if rest := marked.ReplaceAllString(source, ""); regexp.MustCompile(`(?i)yourcall|\bask\b|approv`).MatchString(rest) {
		t.Errorf("some of the dialog is outside the markers:\n%s", rest)
	}
	manual := read(Root(), "docs/ask.md")
	for line := range strings.Lines(added) {
		if !strings.Contains(manual, strings.TrimSpace(line)) {
			t.Errorf("docs/ask.md lacks the line %s", line)
		}
	}
}

func TestUseChat(t *testing.T) {
	t.Parallel()
	app := nodeExample(t, "use-chat")
	run(t, command(app, "node", vite, "build"))
	address := start(t, command(app, "node", "server.js", "0"))
	saved := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(filepath.Join(app, "notes.txt")); string(got) != want {
			t.Fatalf("the notes are %q, want %q", got, want)
		}
	}
	chat := Tab(t)
	chat.Go(address)
	pageSays(chat, "Notes")
	chat.Run(`void (window.posts = [], fetch = (real => (url, init) => (init?.body && posts.push(init.body), real(url, init)))(fetch))`)
	chat.TabTo("Note")
	chat.Send("Sell the car")
	chat.Expect(FocusOn("Deny"), Titled("Run the save note tool?"), InDialog("Sell the car"))
	chat.Press(Enter)
	chat.Expect(FocusOn("Note"), Said("Tools denied."))
	pageSays(chat, "I did not save it.")
	saved("")
	chat.Send("Buy milk")
	chat.Expect(FocusOn("Deny"), InDialog("Buy milk"))
	chat.Allow("Allow")
	chat.Expect(FocusOn("Note"), Said("Tools allowed."))
	pageSays(chat, "Saved.")
	saved("Buy milk\n")

	// The backend, not the page, is what keeps a call from running twice or with other arguments.
	post := func(body string) (int, string) {
		response, err := http.Post(address+"/api/chat", "application/json", strings.NewReader(body))
		check(t, err)
		defer response.Body.Close()
		return response.StatusCode, string(must(io.ReadAll(response.Body)))
	}
	posts := Eval[[]string](chat, `posts`)
	for _, body := range []string{posts[3], strings.Replace(posts[1], `"approved":false`, `"approved":true`, 1)} {
		if status, reply := post(body); status != http.StatusConflict {
			t.Errorf("a second answer got %d %s", status, reply)
		}
	}
	chat.Run(`void (fetch = (real => (url, init) => real(url, {...init, body: init.body.replace('"input":{"text":"Rest"}', '"input":{"text":"Work"}')}))(fetch))`)
	chat.Send("Rest")
	chat.Expect(FocusOn("Deny"), InDialog("Rest"))
	chat.Allow("Allow")
	chat.Until(`document.querySelector("[role=alert]")`)
	saved("Buy milk\n")
}
