package builtin

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/yourcall/yourcall/server/internal/tool"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
)

// toOutbox makes the Run of a tool that stands for sending or spending. Its file has a line for
// each fact, with the values in JSON, then a blank line and the argument "text" verbatim.
func (w *workspace) toOutbox(toolName string) func(context.Context, tool.Invocation) (string, error) {
	return func(ctx context.Context, call tool.Invocation) (string, error) {
		if err := cmp.Or(tool.Stopped(ctx), describe.Check(string(call.Arguments))); err != nil {
			return "", err
		}
		folder, err := w.resolve("outbox")
		if err != nil {
			return "", err
		}
		now := time.Now().UTC()
		head := fmt.Sprintf("version: 1\ntool: %q\ncall: %s\nuser: %s\ntime: %q\n",
			toolName, compact(call.ID), compact(call.User), now.Format(time.RFC3339))
		body := ""
		for _, field := range describe.Fields(string(call.Arguments)) {
			switch {
			case field.Name == "text":
				body = field.Value
			case field.JSON:
				head += field.Name + ": " + field.Value + "\n"
			default:
				head += field.Name + ": " + compact(field.Value) + "\n"
			}
		}
		name := path.Join(folder, now.Format("20060102-150405-")+toolName+"-"+strings.ToLower(rand.Text()[:10])+".txt")
		if err := w.store(name, []byte(head+"\n"+body)); err != nil {
			return "", err
		}
		return call.Result(words.New("tools."+toolName+".result", "path", name)), nil
	}
}
