package main

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
)

func TestThePrintedLinkLeadsToAProposal(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := run(ctx, "127.0.0.1:0", "invite.yaml", out)
		_ = out.CloseWithError(err)
		ended <- err
	}()
	defer func() {
		stop()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}()
	var link string
	_, err := fmt.Fscan(printed, &link)
	_ = printed.Close()
	page, _ := url.Parse(link)
	if err != nil {
		t.Fatal(err)
	}

	conn, response, err := websocket.DefaultDialer.Dial("ws://"+page.Host+"/chat/ws", nil)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	_ = conn.WriteJSON(wire.Request{Type: wire.Hello, Version: 1, Conversation: "chat", Token: page.Query().Get("token")})
	_ = conn.WriteJSON(wire.Request{Type: wire.Send, Text: "Invite them."})
	var event wire.Event
	for event.State == nil || event.State.Proposal == nil || !event.State.Proposal.Complete {
		event = wire.Event{}
		if err := conn.ReadJSON(&event); err != nil {
			t.Fatal(err)
		}
	}
	if call := event.State.Proposal.Calls[0]; call.Sentence.Text != "Invite designer@example.com" || call.Problem != nil {
		t.Errorf("the call is %+v", call)
	}
}
