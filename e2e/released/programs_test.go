package released_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestItsWidgetWorksWithTodaysServer(t *testing.T) {
	t.Parallel()
	Chromium(t)
	built := t.TempDir()
	run(t, sources(t), "go", "run", "./wasm/build", "-quick", "-out", built)
	site := httptest.NewServer(http.FileServer(http.Dir(built)))
	t.Cleanup(site.Close)
	server := Serve(t, "--allow-origin", site.URL)
	check(t, os.WriteFile(filepath.Join(built, "index.html"), []byte(`<!doctype html><html lang="en"><title>A host</title>
		<script type="module" src="yourcall.js"></script><yourcall-chat server="`+server.URL+`"></yourcall-chat>`), 0o600))
	sent := func(want int) {
		t.Helper()
		if got := server.Outbox(); len(got) != want {
			t.Fatalf("the outbox holds %q, want %d files", got, want)
		}
	}

	chat := Open(t, site.URL)
	chat.TabTo("Message")
	chat.Send("refund")
	chat.Expect(FocusOn("Deny"), Titled("Refund 49.99 USD for order A-1042?"), InDialog("A-1042"), Said("One tool proposed. Deny or allow."))
	chat.Press(Enter)
	chat.Expect(State("cancelled"), FocusOn("Message"), Said("Tools denied."), InTranscript("Tool skipped"))
	sent(0)

	chat.Send("refund")
	chat.Expect(FocusOn("Deny"))
	chat.Reload()
	chat.Expect(FocusOn("Deny"), InTranscript("Tool skipped"))
	chat.Allow("Allow")
	chat.Expect(State("idle"), Said("Tools finished."), InTranscript("Allowed once"))
	sent(1)

	chat.TabTo("Message")
	chat.Send("three-tools")
	chat.Expect(FocusOn("Deny all"), InDialog("rm -rf build"), Armed)
	chat.Run(`host.stop()`)
	chat.Expect(State("cancelled"), Closed)
}

func TestItsExamplesWorkWithTodaysModule(t *testing.T) {
	t.Parallel()
	module := filepath.Join(sources(t, "examples/go-server", "examples/go-app"), "examples")
	// Today's requirements are in the module cache already, so nothing is downloaded.
	for _, name := range []string{"go.mod", "go.sum"} {
		check(t, os.WriteFile(filepath.Join(module, name), must(os.ReadFile(filepath.Join(Root(), name))), 0o600))
	}
	const yourcall = "github.com/yourcall/yourcall"
	run(t, module, "go", "mod", "edit", "-module=examples", "-require="+yourcall+"@v0.0.0", "-replace="+yourcall+"="+Root())
	run(t, module, "go", "test", "./go-server")
	run(t, module, "go", "build", "-o", os.DevNull, "./go-app")
	run(t, module, "GOOS=js", "GOARCH=wasm", "go", "build", "-trimpath", "-o", os.DevNull, "./go-app")
}
