// Command go-app is a go-app program that uses the chat as one of its components. Like any such
// program it is compiled twice: to web/app.wasm, and to the server that delivers it.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	yourcall "github.com/yourcall/yourcall/app"
	"github.com/yourcall/yourcall/app/wire"
)

type support struct {
	app.Compo
	chat    *yourcall.Chat
	hidden  bool
	allowed int
	tools   []yourcall.Tool
	note    string
}

// OnMount offers the agent a tool that this page runs.
func (s *support) OnMount(ctx app.Context) {
	s.tools = []yourcall.Tool{{
		PageTool: wire.PageTool{
			Name: "show_note", Description: "Shows a note in the page.", Effect: wire.Changes, Sentence: "Show a note",
			InputSchema: json.RawMessage(`{"type": "object", "properties": {"text": {"type": "string"}}}`),
		},
		Execute: func(_ context.Context, arguments json.RawMessage) (string, error) {
			var note struct{ Text string }
			if err := json.Unmarshal(arguments, &note); err != nil {
				return "", err
			}
			ctx.Dispatch(func(app.Context) { s.note = note.Text })
			return "The note is shown.", nil
		},
	}}
}

func (s *support) Render() app.UI {
	return app.Main().On("yourcall-decision", s.count).Body(
		app.H1().Text("Support"),
		app.P().Textf("Calls allowed: %d", s.allowed),
		app.P().Text(s.note),
		app.Button().Text("Show or hide the chat").OnClick(func(app.Context, app.Event) { s.hidden = !s.hidden }),
		app.Button().Text("Ask for help").OnClick(func(app.Context, app.Event) { s.chat.Send("Why won't the dev server start?") }),
		// The wrapper keeps the chat in its place: go-app matches children by position.
		app.Div().Body(app.If(!s.hidden, func() app.UI {
			return &yourcall.Chat{Server: app.Getenv("YOURCALL"), AgentName: "Shop assistant", Tools: s.tools, Ref: &s.chat}
		})),
	)
}

func (s *support) count(_ app.Context, event app.Event) {
	verdicts := event.Get("detail").Get("verdicts")
	for i := range verdicts.Length() {
		if verdicts.Index(i).Get("allowed").Bool() {
			s.allowed++
		}
	}
}

func main() {
	app.Route("/", func() app.Composer { return &support{} })
	app.RunWhenOnBrowser()

	addr := flag.String("addr", "127.0.0.1:5173", "where to listen")
	server := flag.String("server", "http://127.0.0.1:8080", "the yourcall server")
	flag.Parse()
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/\n", listener.Addr())
	log.Fatal(http.Serve(listener, &app.Handler{
		Title: "yourcall in go-app",
		Icon:  app.Icon{Default: "/web/icon.svg", Large: "/web/icon.svg", SVG: "/web/icon.svg"},
		Env:   map[string]string{"YOURCALL": *server},
	}))
}
