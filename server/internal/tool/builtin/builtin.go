// Package builtin holds the tools that come with the server. They work in one folder, the workspace.
package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/yourcall/yourcall/server/internal/tool"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// BuiltinServer is the Server of the built-in tools.
const BuiltinServer = "yourcall"

// Names are the names that the built-in tools take.
var Names = []string{
	"search_docs", "read_file", "write_file", "delete_file", "run_command", "send_message", "publish_post", "refund",
}

// Config says where the built-in tools act.
type Config struct {
	// Workspace is a folder that exists.
	Workspace string
	// AllowShell lets run_command run. A command is not confined to the workspace.
	AllowShell bool
	// Forbidden lists files and folders that stay out of reach even inside the workspace. They
	// need not exist yet.
	Forbidden []string
}

// Open returns the built-in tools, and what to close when they are no longer needed.
func Open(config Config) ([]*tool.Tool, io.Closer, error) {
	w, err := openWorkspace(config)
	if err != nil {
		return nil, nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	w.stopSweep = stop
	w.sweeping.Go(func() { w.removeLeftovers(ctx) })
	command, noShell := withoutShell, words.New("tools.no_shell")
	if config.AllowShell {
		command, noShell = w.command, words.Phrase{}
	}
	outboxOnly := words.New("tools.outbox")
	filePath := text("path", "A path inside the workspace, relative to it.")
	return []*tool.Tool{
		builtin(tool.Tool{
			Name: "search_docs", Effect: wire.Reads, Run: typedRun(w.search),
			Description: "Find the lines in the workspace's docs folder that best match some words.",
		}, text("query", "The words to look for.")),
		builtin(tool.Tool{
			Name: "read_file", Effect: wire.Reads, RequiresConfirmation: true, Target: "path",
			Look: lookAtPath(w.resolve), Run: typedRun(w.read),
			Description: "Read a text file in the workspace.",
		}, filePath),
		builtin(tool.Tool{
			Name: "write_file", Effect: wire.Changes, Target: "path",
			Look: typedLook(w.lookAtWrite), Run: typedRun(w.write), Undo: w.undoWrite,
			Description: "Create or replace a text file in the workspace. Missing folders are made.",
		}, filePath, property{"content", `{"type":"string","description":"The file's whole new content."}`}),
		builtin(tool.Tool{
			Name: "delete_file", Effect: wire.Deletes, Target: "path",
			Look: lookAtPath(w.resolveEntry), Run: typedRun(w.remove),
			Description: "Delete one file in the workspace, for good.",
		}, filePath),
		builtin(tool.Tool{
			Name: "run_command", Target: "cmd", Look: typedLook(w.lookAtCommand), Run: typedRun(command), Unavailable: noShell,
			Description: "Run a shell command in the workspace folder, and return its output.",
		}, text("cmd", "The command line.")),
		builtin(tool.Tool{
			Name: "send_message", Effect: wire.Sends, Target: "to", Prose: []string{"text"}, Run: w.toOutbox("send_message"), Note: outboxOnly,
			Description: "Send a message, by putting it in the workspace's outbox folder.",
		}, text("to", "The recipient."), text("text", "The whole message.")),
		builtin(tool.Tool{
			Name: "publish_post", Effect: wire.Sends, Prose: []string{"text"}, Run: w.toOutbox("publish_post"), Note: outboxOnly,
			Buttons: wire.Buttons{
				Allow: words.New("tools.button.publish"), Edit: words.New("tools.button.edit"), Deny: words.New("tools.button.scrap"),
			},
			Description: "Publish a post, by putting it in the workspace's outbox folder.",
		}, text("text", "The whole post.")),
		builtin(tool.Tool{
			Name: "refund", Effect: wire.Spends, Target: "order", Amount: "amount", Currency: "currency",
			Run: w.toOutbox("refund"), Note: outboxOnly,
			Description: "Refund an order, by putting the refund in the workspace's outbox folder.",
		}, text("order", "The order's number."),
			property{"amount", `{"type":"number","exclusiveMinimum":0,"description":"How much, such as 12.50."}`},
			text("currency", "The currency's code, such as EUR.")),
	}, w, nil
}

func openWorkspace(config Config) (*workspace, error) {
	root, err := os.OpenRoot(config.Workspace)
	if err != nil {
		return nil, fmt.Errorf("the workspace cannot be opened: %w", err)
	}
	w := &workspace{root: root}
	if err := w.resolvePaths(config); err != nil {
		_ = root.Close()
		return nil, err
	}
	return w, nil
}

func (w *workspace) resolvePaths(config Config) error {
	dir, err := filepath.Abs(config.Workspace)
	if err != nil {
		return err
	}
	w.dir = withoutLinks(dir)
	for _, name := range config.Forbidden {
		if name == "" {
			continue
		}
		if name, err = filepath.Abs(name); err != nil {
			return err
		}
		if withoutLinks(name) == w.dir {
			return fmt.Errorf("%s is both the workspace and a folder of the server's own files; give them separate folders", name)
		}
		w.forbidden = append(w.forbidden, name)
	}
	return nil
}

type property struct{ name, schema string }

func text(name, description string) property {
	return property{name, `{"type":"string","minLength":1,"description":` + compact(description) + `}`}
}

// builtin gives a tool its words, and a schema in which every property is required. The schema
// is written as text because models fill in arguments in the order of its properties.
func builtin(t tool.Tool, properties ...property) *tool.Tool {
	t.Server = BuiltinServer
	t.Sentence, t.Doing = "tools."+t.Name, "tools."+t.Name+".doing"
	if key := t.Sentence + ".covers"; words.English().Messages[key] != nil {
		t.CoversKey = key
	}
	var members, effect string
	var required []string
	for _, p := range properties {
		members += "," + compact(p.name) + ":" + p.schema
		required = append(required, p.name)
	}
	if t.Effect != wire.Undeclared {
		effect = `"effect":` + compact(t.Effect) + ","
	}
	t.RequiresConfirmation = t.RequiresConfirmation || t.Effect != wire.Reads
	t.Schema = fmt.Appendf(nil,
		`{"type":"object",%s"requires_confirmation":%t,"properties":{%s},"required":%s,"additionalProperties":false}`,
		effect, t.RequiresConfirmation, members[1:], compact(required))
	return &t
}

// typedLook adapts a Look that takes its arguments as a struct.
func typedLook[A any](look func(A) (tool.Preview, error)) func(context.Context, json.RawMessage) (tool.Preview, error) {
	return func(_ context.Context, arguments json.RawMessage) (tool.Preview, error) {
		var a A
		if err := json.Unmarshal(arguments, &a); err != nil {
			return tool.Preview{}, err
		}
		return look(a)
	}
}

// typedRun adapts a Run that takes its arguments as a struct. A call that was stopped does not start.
func typedRun[A any](run func(context.Context, tool.Invocation, A) (string, error)) func(context.Context, tool.Invocation) (string, error) {
	return func(ctx context.Context, call tool.Invocation) (string, error) {
		var a A
		if err := json.Unmarshal(call.Arguments, &a); err != nil {
			return "", err
		}
		if err := tool.Stopped(ctx); err != nil {
			return "", err
		}
		return run(ctx, call, a)
	}
}

func compact(value any) string { return string(wire.Marshal(value)) }
