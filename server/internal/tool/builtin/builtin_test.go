package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/server/internal/tool"

	"github.com/yourcall/yourcall/app/wire"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bench is a sample workspace, with a secret.txt beside it.
type bench struct {
	*testing.T
	dir   string
	tools []*tool.Tool
}

func newBench(t *testing.T, config Config) *bench {
	b := &bench{T: t, dir: filepath.Join(withoutLinks(t.TempDir()), "workspace")}
	must(t, Sample(b.dir))
	b.put("../secret.txt", "secret")
	config.Workspace = b.dir
	for i, name := range config.Forbidden {
		config.Forbidden[i] = b.path(name)
	}
	all, closer, err := Open(config)
	must(t, err)
	t.Cleanup(func() { closer.Close() })
	b.tools = all
	return b
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) put(name, content string) {
	must(b, os.MkdirAll(filepath.Dir(b.path(name)), 0o777))
	must(b, os.WriteFile(b.path(name), []byte(content), 0o666))
}

func (b *bench) get(name string) string {
	data, err := os.ReadFile(b.path(name))
	if err != nil {
		return "(none)"
	}
	return string(data)
}

// shown is a call that has been prepared.
type shown struct {
	tool.Prepared
	tool *tool.Tool
	call tool.Invocation
}

func (b *bench) show(name string, pairs ...any) shown {
	values := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		values[pair[0].(string)] = pair[1]
	}
	if _, given := values["content"]; name == "write_file" && !given {
		values["content"] = "new"
	}
	arguments, _ := json.Marshal(values)
	called := b.tools[slices.Index(Names, name)]
	p := called.Prepare(b.Context(), string(arguments))
	return shown{p, called, tool.Invocation{ID: "call_1", Arguments: arguments, Seen: p.Seen}}
}

// run gives the result, or "error: " and the error. Unlike the gate, it ignores a Problem.
func (s shown) run() string {
	result, err := s.tool.Run(context.Background(), s.call)
	if err != nil {
		return "error: " + err.Error()
	}
	return result
}

func (s shown) undo() string { return errorText(s.tool.Undo(context.Background(), s.call)) }

func (b *bench) expect(got, want string) {
	b.Helper()
	if !says(got, want) {
		b.Errorf("got %.300q, want %q", got, want)
	}
}

func TestDeclarationsAndWords(t *testing.T) {
	b := newBench(t, Config{})
	for i, test := range []struct {
		shown
		effect                  wire.Effect
		sentence, doing, covers string
	}{
		{b.show("search_docs", "query", "build"), wire.Reads, "Search the docs for build", "Searching the docs for build.", ""},
		{b.show("read_file", "path", "config/dev.env"), wire.Reads, "Read config/dev.env", "Reading config/dev.env.", "Reading config/dev.env"},
		{b.show("write_file", "path", "./a"), wire.Changes, "Write ./a", "Writing ./a.", "Writing a"},
		{b.show("delete_file", "path", "a"), wire.Deletes, "Delete a", "Deleting a.", "Deleting a"},
		{b.show("run_command", "cmd", "rm -rf build"), wire.Undeclared, "Run rm -rf build", "Running rm -rf build.", "Running exactly rm -rf build"},
		{b.show("send_message", "to", "ops", "text", "x"), wire.Sends, "Send a message to ops", "Writing a message for ops to the outbox.", "Sending messages to ops"},
		{b.show("publish_post", "text", "x"), wire.Sends, "Publish a post", "Writing a post to the outbox.", "Publishing exactly this post"},
		{
			b.show("refund", "order", "A1", "amount", 12.5, "currency", "EUR"), wire.Spends,
			"Refund 12.5 EUR for order A1", "Refunding 12.5 EUR for order A1, in the outbox only.", "Refunding order A1, up to 12.5 EUR more",
		},
	} {
		c := test.Call
		must(t, test.tool.Check())
		final := slices.Contains([]string{"delete_file", "send_message", "publish_post", "refund"}, c.Tool)
		if c.Tool != Names[i] || c.Effect != test.effect || c.Sentence.Text != test.sentence || c.Doing.Text != test.doing ||
			c.Problem != nil || c.Irreversible != final || test.tool.Asks() != (i > 0) || i > 0 && test.Covers.Text != test.covers {
			t.Errorf("%+v, covering %q", c, test.Covers.Text)
		}
		const outbox = "This is only written to the workspace's outbox. Nothing leaves this machine."
		want := map[string]string{
			"send_message": outbox, "publish_post": outbox, "refund": outbox,
			"run_command": "This call will not run, because the server was started without --allow-shell.",
		}[c.Tool]
		if note(test.Prepared) != want || test.tool.Unavailable.IsZero() != (c.Tool != "run_command") {
			t.Errorf("%s: note %q, unavailable %q", c.Tool, note(test.Prepared), test.tool.Unavailable)
		}
	}
	if got := b.show("publish_post", "text", "x").Call.Buttons; got.Allow.Text+got.Edit.Text+got.Deny.Text != "PublishEditScrap" {
		t.Error(got)
	}
	b.expect(problem(b.show("refund", "order", "A1", "amount", 0, "currency", "EUR").Prepared), "amount")
	if b.show("run_command", "cmd", "ls").Target == b.show("run_command", "cmd", "ls; rm x").Target {
		t.Error("remembering ls allows rm")
	}
}

func TestSampleIsWrittenOnce(t *testing.T) {
	b := newBench(t, Config{})
	b.expect(b.show("read_file", "path", "package.json").run(), "sample-shop")
	b.expect(b.show("delete_file", "path", "build/app.js").run(), "Deleted build/app.js.")
	must(t, Sample(b.dir))
	b.expect(b.get("build/app.js"), "(none)")
}

func TestReadAndDelete(t *testing.T) {
	b := newBench(t, Config{})
	b.put("utf16.txt", "\xff\xfeh\x00i\x00")
	b.put("bom.txt", "\xef\xbb\xbfhi")
	b.put("image", "a\x00b")
	b.put("huge", strings.Repeat("x", 1<<20+1))
	for name, want := range map[string]string{
		"utf16.txt": "hi", "bom.txt": "hi", "image": "error: image is not a text file.", "huge": "error: huge is larger than 1 MB.",
		"docs": "error: docs is a folder, not a file.", "nothing": "error: nothing does not exist.",
	} {
		// A refusal before the answer would tell the model about the file.
		if read := b.show("read_file", "path", name); read.Call.Problem != nil || read.run() != want {
			t.Errorf("%s: %v, %.80q", name, read.Call.Problem, read.run())
		}
	}
	must(t, os.Mkdir(b.path("empty"), 0o777))
	b.expect(b.show("delete_file", "path", "empty").run(), "is a folder")
	b.expect(b.show("delete_file", "path", "nothing").run(), "does not exist")
}

func TestSearch(t *testing.T) {
	b := newBench(t, Config{})
	for query, first := range map[string]string{
		"DELETE clean build": "docs/build.md:4: To clean", "release": "docs/release.md:1:", "refunds": "docs/refunds.md:1:", "PAYMENTS_KEY": "Nothing in docs/",
	} {
		if got := b.show("search_docs", "query", query).run(); !strings.HasPrefix(got, first) {
			t.Errorf("%s: %s", query, got)
		}
	}
}

func TestSearchReadsAFileAsEditorsSaveIt(t *testing.T) {
	b := newBench(t, Config{})
	for _, content := range []string{"a\ncafé\n", "a\r\ncafé\r\n", "a\rcafé\r", "\uFEFFa\ncafé", "a\ncafe\u0301\n"} {
		b.put("docs/a.md", content)
		b.expect(b.show("search_docs", "query", "CAFÉ").run(), "docs/a.md:2: caf")
	}
}

func TestOutbox(t *testing.T) {
	b := newBench(t, Config{})
	message := b.show("send_message", "to", "ops\nuser: root", "text", "one\n\"two\"")
	for _, call := range []shown{message, message, b.show("publish_post", "text", "post"), b.show("refund", "order", "A1", "amount", 5, "currency", "EUR")} {
		b.expect(call.run(), " to outbox/")
	}
	files, _ := os.ReadDir(b.path("outbox"))
	all := ""
	for _, file := range files {
		all += b.get("outbox/" + file.Name())
	}
	if len(files) != 4 {
		t.Errorf("%d files", len(files))
	}
	b.expect(all, "to: \"ops\\nuser: root\"\n\none\n\"two\"")
	b.expect(all, "amount: 5\ncurrency: \"EUR\"\norder: \"A1\"\n")
}

func TestACallThatIsStoppedFirstDoesNothing(t *testing.T) {
	b := newBench(t, Config{AllowShell: true})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, call := range []shown{
		b.show("search_docs", "query", "build"), b.show("read_file", "path", "README.md"), b.show("write_file", "path", "made"),
		b.show("delete_file", "path", "README.md"), b.show("run_command", "cmd", "echo x > made"),
		b.show("send_message", "to", "ops", "text", "x"), b.show("publish_post", "text", "x"),
		b.show("refund", "order", "A1", "amount", 5, "currency", "EUR"),
	} {
		result, err := call.tool.Run(ctx, call.call)
		if !errors.Is(err, tool.ErrNothingDone) || result+errorText(err) != "the call was stopped before it did anything" {
			t.Errorf("%s: %q, %v", call.tool.Name, result, err)
		}
	}
	if _, err := os.Stat(b.path("outbox")); err == nil || b.get("made") != "(none)" || b.get("README.md") == "(none)" {
		t.Error("the workspace changed")
	}
}

func TestNoShellByDefault(t *testing.T) {
	b := newBench(t, Config{})
	call := b.show("run_command", "cmd", "echo x > ran")
	if got := call.run(); !strings.HasPrefix(got, "The command did not run") || b.get("ran") != "(none)" {
		t.Error(got)
	}
	if folder := call.Call.Payload[1]; folder.Kind != wire.Folder || folder.Text != b.dir {
		t.Error(folder)
	}
}

func problem(p tool.Prepared) string {
	if p.Call.Problem == nil {
		return ""
	}
	return p.Call.Problem.Text
}

func note(p tool.Prepared) string {
	if p.Call.Note == nil {
		return ""
	}
	return p.Call.Note.Text
}

// says reports whether got has want in it, where wanting nothing means that there is nothing.
func says(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestAProblemNamesItsField(t *testing.T) {
	b := newBench(t, Config{})
	b.put("latin", "caf\xe9")
	for _, test := range []struct {
		tool.Prepared
		field, text string
	}{
		{b.show("refund", "order", "A1", "amount", -5, "currency", "EUR").Prepared, "amount", "amount must be more than 0."},
		{b.show("send_message", "to", "ops").Prepared, "text", "text is missing."},
		{b.show("publish_post", "text", "x", "a\nb", 1).Prepared, "a\nb", "a↵b is not something"},
		{b.show("read_file", "path", "../x").Prepared, "path", "outside the workspace"},
		{b.show("write_file", "path", "latin").Prepared, "path", "not in UTF-8"},
	} {
		if got := test.Call.Problem; !says(problem(test.Prepared), test.text) || got.Args["field"] != test.field {
			t.Errorf("got %#v, want %q about %q", got, test.text, test.field)
		}
	}
}
