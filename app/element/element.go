// Package element is the Go half of <yourcall-chat> and of ask(). It serves the wasm entry and its
// build, and is not meant for other programs: they use package app.
package element

import (
	"encoding/json"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/view"
	"github.com/yourcall/yourcall/app/internal/widget"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

type root struct {
	ui.Compo
	model *view.Model
	ctx   ui.Context
}

func (r *root) Render() ui.UI          { return r.model.Render() }
func (r *root) OnMount(ctx ui.Context) { r.ctx = ctx }

// Run works in the private global scope that the loader has made for it. When the loader calls start
// there, it draws the widget and offers the element's API. It returns when the element is removed.
func Run() error {
	scope, w := ui.Window(), &widget.Widget{}
	started := make(chan struct{})
	scope.Set("start", ui.FuncOf(func(ui.Value, []ui.Value) any {
		close(started) // the call returns only when Run waits again
		return nil
	}))
	<-started
	w.Model.DialogOnly, w.Model.Machine.State = scope.Get("dialogOnly").Truthy(), machine.Idle
	if !w.Model.DialogOnly {
		w.DialEarly(scope.Get("host").Get("ownerDocument"), scope.Get("server").String())
	}
	w.MountAside = mountAside

	// go-app's own loop draws on a timer, about 10 ms after a change and 700 ms in a hidden tab.
	// The test engine is the same without that loop, so a change can be drawn in the task that made it.
	engine, component := ui.NewTestEngine(), &root{model: &w.Model}
	if err := engine.Load(component); err != nil {
		return err
	}
	engine.ConsumeAll()
	w.Start(component.JSValue(), scope.Get("host"), func(then func()) {
		if !w.Model.UpdateTail() {
			component.ctx.Update()
		}
		engine.ConsumeAll()
		then()
	})

	closed := make(chan struct{})
	api := map[string]any{}
	expose := func(name string, run func(args []ui.Value) error) {
		api[name] = ui.FuncOf(func(_ ui.Value, args []ui.Value) any {
			if err := run(args); err != nil {
				return err.Error()
			}
			return nil
		})
	}
	expose("configure", func(args []ui.Value) error {
		var config widget.Config
		err := json.Unmarshal([]byte(args[0].String()), &config)
		if err == nil {
			config.Translation = args[1].String()
			w.Configure(config)
		}
		return err
	})
	expose("ask", func(args []ui.Value) error {
		w.Ask(calls(args[0]), func(verdicts []any) { args[1].Invoke(verdicts) })
		return nil
	})
	expose("send", func(args []ui.Value) error { w.Send(args[0].String()); return nil })
	expose("stop", func([]ui.Value) error { w.Stop(); return nil })
	expose("reset", func([]ui.Value) error { w.Reset(); return nil })
	expose("tools", func(args []ui.Value) error { w.SetTools(tools(args[0])); return nil })
	expose("conversations", func(args []ui.Value) error {
		w.Conversations(func(list []wire.Conversation, problem string) {
			text, _ := json.Marshal(list) // plain data
			args[0].Invoke(problem, string(text))
		})
		return nil
	})
	expose("close", func([]ui.Value) error { w.Close(); close(closed); return nil })
	scope.Set("api", api)
	scope.Set("style", view.Style())
	<-closed
	return nil
}

// aside is a view that is not in the page.
type aside struct {
	ui.Compo
	view ui.UI
}

func (a *aside) Render() ui.UI { return a.view }

// mountAside has an engine of its own draw a view. An engine takes the body that it finds as it loads.
func mountAside(view ui.UI) {
	document := ui.Window().Get("document")
	shown, body := document.Get("body"), document.Call("createElement", "div")
	body.Call("append", document.Call("createElement", "div"))
	document.Set("body", body)
	_ = ui.NewTestEngine().Load(&aside{view: view}) // if it failed, less would be compiled
	document.Set("body", shown)
}

func calls(list ui.Value) []widget.Call {
	out := make([]widget.Call, list.Length())
	for i := range out {
		call := list.Index(i)
		field := func(name string) string { return call.Get(name).String() }
		out[i] = widget.Call{Name: field("name"), Arguments: field("arguments"), Sentence: field("sentence"),
			Effect: wire.Effect(field("effect")), Fixed: call.Get("fixed").Truthy()}
		for n, prose := 0, call.Get("prose"); prose.Truthy() && n < prose.Length(); n++ {
			out[i].Prose = append(out[i].Prose, prose.Index(n).String())
		}
	}
	return out
}

// tools reads a list of what wasm/src/tools.js calls a Registration.
func tools(list ui.Value) []widget.Tool {
	out := make([]widget.Tool, list.Length())
	for i := range out {
		tool := list.Index(i)
		out[i].Declaration = tool.Get("declaration").String()
		out[i].Checked = func(problem string) { tool.Call("checked", problem) }
		out[i].Run = func(arguments string, done func(string, bool)) func() {
			var callback ui.Func
			callback = ui.FuncOf(func(_ ui.Value, args []ui.Value) any {
				callback.Release()
				done(args[0].String(), args[1].Truthy())
				return nil
			})
			abort := tool.Call("run", arguments, callback)
			return func() { abort.Invoke() }
		}
	}
	return out
}

// Shell returns the idle chat as HTML, with each sentence as {{key}}, and its style sheet. The
// loader shows them until the wasm has arrived.
func Shell() (html, style string) {
	keys := map[string]words.Message{}
	for key := range words.English().Messages {
		keys[key] = words.Message{"other": "{{" + key + "}}"}
	}
	model := view.Model{Catalogue: words.Catalogue{Messages: keys}}
	model.Machine.State = machine.Idle
	return ui.HTMLString(model.Render()), view.ShellStyle()
}
