// Command go-server mounts yourcall in an ordinary net/http server, with one tool and two users.
//
//	go run ./examples/go-server
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"html/template"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/yourcall/yourcall/server"
)

type invitation struct {
	Email string `json:"email" jsonschema:"who is invited"`
	Note  string `json:"note,omitempty" jsonschema:"a few words for them"`
}

// invite runs only after the user has seen the invitation and allowed it.
func invite(_ context.Context, call server.Call, in invitation) (string, error) {
	log.Printf("%s invites %q: %q", call.User, in.Email, in.Note)
	return "The invitation is in the server's log; this example sends no mail.", nil
}

var page = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Team</title>
<script type="module" src="/chat/yourcall.js"></script>
<main>
  <h1>Signed in as {{.User}}</h1>
  <yourcall-chat server="/chat" token="{{.Token}}"></yourcall-chat>
</main>
</html>`))

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "where to listen")
	script := flag.String("script", "examples/go-server/invite.yaml", "the agent's script")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, *addr, *script, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, addr, script string, out io.Writer) error {
	// For a real model: server.Live(server.Provider{Kind: "openai", Model: "..."}).
	agent, err := server.Replay(script)
	if err != nil {
		return err
	}
	tool := server.NewTool("invite", "Invite someone to the team.", server.Sends, invite)
	tool.Sentence, tool.Doing, tool.Target = "Invite {email}", "Inviting {email}.", "email"

	// These stand in for your own sessions, and for a folder that you keep.
	users := map[string]string{rand.Text(): "first", rand.Text(): "second"}
	data, err := os.MkdirTemp("", "yourcall-example")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)

	chat, err := server.New(server.Config{
		Data: data, Agent: agent, Tools: []server.Tool{tool},
		User: func(_ *http.Request, token string) (string, error) {
			if user, ok := users[token]; ok {
				return user, nil
			}
			return "", errors.New("not signed in")
		},
	})
	if err != nil {
		return err
	}
	defer chat.Close()

	mux := http.NewServeMux()
	mux.Handle("/chat/", http.StripPrefix("/chat", chat))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		token := r.URL.Query().Get("token")
		if users[token] == "" {
			http.Error(w, "Open one of the links that the server printed.", http.StatusUnauthorized)
			return
		}
		// A site that could frame the page could trick a click onto Allow.
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'self'")
		_ = page.Execute(w, map[string]string{"User": users[token], "Token": token})
	})

	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	for token, user := range users {
		fmt.Fprintf(out, "http://%s/?token=%s (the %s user)\n", listener.Addr(), token, user)
	}
	site := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = site.Close() })
	if err := site.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
