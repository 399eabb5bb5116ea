package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
)

// server is a running `yourcall serve`.
type server struct {
	url     string
	command *exec.Cmd
}

func conversationOf(earlier int) string { return "earlier-" + strconv.Itoa(earlier) }

func (b *bench) serve(data string, args ...string) (*server, error) {
	return startServer(exec.Command(b.binary, append([]string{"serve", "--data", data}, args...)...))
}

// restart kills the server and starts it again, at the same address.
func (s *server) restart() error {
	s.stop()
	again, err := startServer(exec.Command(s.command.Path, append(s.command.Args[1:], "--addr", strings.TrimPrefix(s.url, "http://"))...))
	if err == nil {
		*s = *again
	}
	return err
}

func startServer(command *exec.Cmd) (*server, error) {
	var log strings.Builder
	command.Stderr = &log
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run `make build` first", err)
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	s := &server{strings.TrimRight(line, "/\r\n"), command}
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("%s printed no URL: %w\n%s", command.Path, err, &log)
	}
	return s, nil
}

func (s *server) stop() {
	_ = s.command.Process.Kill() // it may have ended by itself
	_ = s.command.Wait()
}

// talk sends messages, each once the last turn is over or has asked, and consents to the source.
func (s *server) talk(conversation string, turns int) error {
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.url, "http")+"/ws", nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer response.Body.Close()
	err = conn.WriteJSON(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: conversation})
	for sent := 0; err == nil; {
		var event wire.Event
		err = errors.Join(conn.SetReadDeadline(time.Now().Add(patience)), conn.ReadJSON(&event))
		switch state := event.State; {
		case event.Problem != nil:
			return event.Problem
		case state == nil:
		case state.Phase == wire.Failed:
			return state.Detail
		case state.Consent != nil:
			err = conn.WriteJSON(wire.Request{Type: wire.AnswerHost, Proposal: state.Consent.ID, Digest: state.Consent.Digest, Allow: true})
		case state.Phase != wire.Idle && state.Phase != wire.AwaitingConfirm:
		case sent == turns:
			return nil
		default:
			time.Sleep(time.Millisecond) // a socket may make 1,000 requests a second
			err = conn.WriteJSON(wire.Request{Type: wire.Send, Text: earlierQuestion(sent)})
			sent++
		}
	}
	return err
}

// seed returns a data folder that holds a conversation, which it has with the real server once.
func (b *bench) seed(earlier int) (string, error) {
	data, script := filepath.Join(b.temp, conversationOf(earlier)), filepath.Join(b.temp, "earlier.yaml")
	if _, err := os.Stat(data); err == nil {
		return data, nil
	}
	if err := os.WriteFile(script, fmt.Appendf(nil, "{interval: 0s, steps: [{say: %q}]}", earlierReply), 0o600); err != nil {
		return "", err
	}
	s, err := b.serve(data, "--scenario", script)
	if err != nil {
		return "", err
	}
	defer s.stop()
	return data, s.talk(conversationOf(earlier), earlier/2)
}

// freshServer starts a server in front of the source, on its own copy of a conversation. It has had
// one turn in another, which gives the consent that is asked for only once.
func (b *bench) freshServer(earlier int) (*server, error) {
	seeded, err := b.seed(earlier)
	if err != nil {
		return nil, err
	}
	data := filepath.Join(b.temp, "data")
	if err := errors.Join(os.RemoveAll(data), os.CopyFS(data, os.DirFS(seeded))); err != nil {
		return nil, err
	}
	s, err := b.serve(data, "--provider", "ai-sdk", "--url", b.site+"/stream/ai-sdk", "--allow-origin", b.site)
	if err != nil {
		return nil, err
	}
	talked := make(chan error, 1)
	go func() { talked <- s.talk("first", 1) }()
	select {
	case r := <-b.source:
		r.begin()
		r.say(tokens(10), 0)
		r.call(shortArgument)
		err = <-talked
	case err = <-talked:
	}
	if err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}
