package app

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/widget"
	"github.com/yourcall/yourcall/app/wire"
)

// Tool is a tool that the page runs itself, once the server's gate has allowed the call.
type Tool struct {
	wire.PageTool
	// Execute runs in a goroutine of its own. Its context ends when the turn is stopped or the socket is lost.
	Execute func(ctx context.Context, arguments json.RawMessage) (string, error)
	// Refused is told why the tool was dropped, such as that the server has one of that name. Without it,
	// the reason goes to the browser's console.
	Refused func(error)
}

// declareTools gives the widget the Chat's tools, if their declarations have changed.
func (c *Chat) declareTools(ctx ui.Context) {
	var declarations []string
	for _, tool := range c.Tools {
		declarations = append(declarations, string(wire.Marshal(tool.PageTool)))
	}
	if slices.Equal(declarations, c.declared) {
		return
	}
	c.declared = declarations
	var tools []widget.Tool
	for i, tool := range c.Tools {
		refuse := func(problem string) {
			if err := errors.New(`tool "` + tool.Name + `": ` + problem); tool.Refused != nil {
				ctx.Dispatch(func(ui.Context) { tool.Refused(err) })
			} else {
				ui.Log(err)
			}
		}
		if tool.Execute == nil {
			refuse("Execute is nil")
			continue
		}
		tools = append(tools, widget.Tool{
			Declaration: declarations[i],
			Checked: func(problem string) {
				if problem != "" {
					refuse(problem)
				}
			},
			// A later Render may have made Execute anew, for the same declaration.
			Run: func(arguments string, done func(string, bool)) func() { return c.Tools[i].run(ctx, arguments, done) },
		})
	}
	c.widget.SetTools(tools)
}

func (t Tool) run(ctx ui.Context, arguments string, done func(text string, failed bool)) (abort func()) {
	running, abort := context.WithCancel(ctx)
	go func() {
		defer abort()
		text, err := t.Execute(running, json.RawMessage(arguments))
		if err != nil {
			text = err.Error()
		}
		ctx.Dispatch(func(ui.Context) { done(text, err != nil) })
	}()
	return abort
}
