//go:build unix

package builtin

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

var fileTools = []string{"read_file", "write_file", "delete_file"}

func (b *bench) link(name, to string) {
	os.RemoveAll(b.path(name))
	must(b, os.Symlink(to, b.path(name)))
}

func (b *bench) refusesAll(names ...string) {
	b.Helper()
	for _, name := range names {
		for _, tool := range fileTools {
			call := b.show(tool, "path", name)
			if before, after := problem(call.Prepared), call.run(); !says(before, "outside the workspace") || !says(after, "outside the workspace") {
				b.Errorf("%s %s: %q, then %q", tool, name, before, after)
			}
		}
	}
}

func TestToolsCannotLeaveTheWorkspace(t *testing.T) {
	b := newBench(t, Config{})
	b.link("up", "..")
	b.link("out", "../secret.txt")
	b.link("absolute", b.path("../secret.txt"))
	b.link("dangling", "../made.txt")
	b.link("docs/chain", "../out")
	b.link("docs/top", "..")
	b.refusesAll("..", "../secret.txt", "docs/../../secret.txt", "none/../../secret.txt", "../workspace/README.md", b.path("../secret.txt"),
		b.path("README.md"), "~/x", "up/secret.txt", "out", "absolute", "dangling", "docs/chain", "docs/top/../secret.txt")
	b.link("outbox", "..")
	b.expect(b.show("publish_post", "text", "x").run(), "outside the workspace")
	if beside, _ := os.ReadDir(b.path("..")); len(beside) != 2 || b.get("../secret.txt") != "secret" {
		t.Errorf("the outside changed: %v", beside)
	}
	b.link("loop", "loop")
	b.expect(problem(b.show("read_file", "path", "loop").Prepared), "not a usable file name")
}

func TestALinkMadeAfterTheQuestionIsRefused(t *testing.T) {
	for _, tool := range fileTools {
		b := newBench(t, Config{})
		b.put("a/secret.txt", "same")
		b.put("config/secret.txt", "same")
		call := b.show(tool, "path", "a/secret.txt")
		b.link("a", "..")
		b.expect(call.run(), "outside the workspace")
		b.link("a", "config")
		b.expect(call.run(), "changed after this call was shown")
		b.expect(b.get("../secret.txt")+b.get("config/secret.txt"), "secretsame")
	}
}

func TestALinkInsideShowsWhereItLeads(t *testing.T) {
	b := newBench(t, Config{})
	b.link("notes", "config/dev.env")
	read := b.show("read_file", "path", "docs/../notes")
	b.expect(layout(read.Call.Payload), "value real path=config/dev.env")
	b.expect(read.Target+read.run(), "config/dev.env# Fake values")
	b.expect(b.show("write_file", "path", "notes").run(), "Wrote config/dev.env")
	b.expect(b.show("delete_file", "path", "notes").run(), "Deleted notes.")
	b.expect(b.get("notes")+b.get("config/dev.env"), "(none)new")
}

func TestTheServersFilesAreOutOfReach(t *testing.T) {
	b := newBench(t, Config{Forbidden: []string{"docs/data", "mcp.json", "recordings", "../secret.txt"}})
	b.put("docs/data/journal", "secret")
	b.put("mcp.json", "secret")
	b.link("alias", "docs/data")
	for name, to := range map[string]string{"docs/hard.md": "docs/data/journal", "docs/mcp.md": "mcp.json", "docs/far.md": "../secret.txt"} {
		must(t, os.Link(b.path(to), b.path(name)))
	}
	b.refusesAll("docs/data", "docs/data/journal", "docs/data/journal-wal", "./docs/../mcp.json", "recordings/new/a.sse", "alias/journal",
		"docs/hard.md", "docs/mcp.md", "docs/far.md")
	b.expect(b.show("search_docs", "query", "secret").run(), "Nothing in docs/")
	b.expect(b.show("write_file", "path", "docs/database").run(), "Wrote")
}

func TestAWorkspaceInsideTheDataFolder(t *testing.T) {
	b := newBench(t, Config{Forbidden: []string{".."}})
	must(t, os.Link(b.path("../secret.txt"), b.path("hard")))
	must(t, os.Link(b.path("README.md"), b.path("twin")))
	b.refusesAll("hard")
	b.expect(b.show("read_file", "path", "twin").run(), "# Sample shop")
	_, _, err := Open(Config{Workspace: b.dir, Forbidden: []string{b.dir + "/."}})
	b.expect(errorText(err), "separate folders")
}

func TestSearchFollowsNoLink(t *testing.T) {
	b := newBench(t, Config{})
	b.link("docs/env.md", "../config/dev.env")
	b.link("docs/config", "../config")
	must(t, syscall.Mkfifo(b.path("docs/pipe"), 0o666))
	b.expect(b.show("search_docs", "query", "PAYMENTS_KEY").run(), "Nothing in docs/")
	b.link("docs", "config")
	b.expect(b.show("search_docs", "query", "PAYMENTS_KEY").run(), "no docs folder")
}

func TestAPipeIsRefused(t *testing.T) {
	b := newBench(t, Config{})
	must(t, syscall.Mkfifo(b.path("pipe"), 0o666))
	b.expect(b.show("read_file", "path", "pipe").run(), "not an ordinary file")
	b.expect(problem(b.show("write_file", "path", "pipe").Prepared), "not an ordinary file")
}

func TestWriteKeepsTheModeAndLeavesNothingBehind(t *testing.T) {
	b := newBench(t, Config{})
	for _, mode := range []os.FileMode{0o600, 0o777} {
		must(t, os.Chmod(b.path("build/app.js"), mode))
		b.expect(b.show("write_file", "path", "build/app.js", "content", strings.Repeat("x", int(mode))).run(), "Wrote")
		files, _ := os.ReadDir(b.path("build"))
		if info, _ := files[0].Info(); len(files) != 1 || info.Mode() != mode {
			t.Errorf("%v with mode %v", files, info.Mode())
		}
	}
}
