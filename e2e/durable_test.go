package e2e

import (
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/yourcall/yourcall/e2e/drive"
)

const message = `{tool: send_message, arguments: {to: ann, text: The launch is at noon.}}`

func sentOnce(t *testing.T, server *Server, chat *Chat) {
	t.Helper()
	chat.Expect(State("idle"), InTranscript("Allowed once · send_message"))
	if sent := server.Outbox(); len(sent) != 1 || !strings.Contains(sent[0], "The launch is at noon.") {
		t.Fatalf("the outbox holds %q", sent)
	}
}

func TestAProposalSurvivesAReloadAndAKill(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, message)
	chat.Reload()
	chat.Moved("idle > awaiting_confirm: resumed", "Deny", oneTool)

	server.Kill()
	chat.Expect(Said("Offline. Reconnecting."), FocusOn("Deny"))
	chat.Until(`root.querySelector("[data-do=allow]").ariaDisabled === "true"`)
	server.Restart()
	chat.Expect(Said("Back online."), FocusOn("Deny"), InDialog("The launch is at noon."))
	wroteNothing(t, server)
	chat.Allow("Allow")
	sentOnce(t, server, chat)
}

func TestADenyWhileOfflineIsSentLater(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, message)
	chat.Expect(Armed)
	server.Kill()
	chat.Expect(Said("Offline. Reconnecting."))
	chat.Choose("Allow")
	chat.Expect(Said("That is unavailable while offline."), State("awaiting_confirm"))
	chat.Press(Escape)
	chat.Moved("awaiting_confirm > cancelled: denied", "Message", "Tools denied.")
	chat.Send("not lost")
	server.Restart()
	look := chat.Expect(InTranscript("Tool skipped: you denied it · send_message"), Draft("not lost"), Closed)
	if look.Opened != 1 {
		t.Errorf("the dialog opened %d times", look.Opened)
	}
	wroteNothing(t, server)
	chat.Reload()
	chat.Expect(Connected, State("cancelled"), Draft("not lost"))
}

func TestACallThatWasKilledIsNotRunAgain(t *testing.T) {
	t.Parallel()
	// The command ends by itself once the server, which holds the other end of its output, is gone.
	server, chat := asking(t, `{tool: run_command, arguments: {cmd: "echo ran >> runs; while echo .; do sleep 1; done"}}, `+write, "--allow-shell")
	chat.Allow("Allow listed tools")
	chat.Expect(That("the command to start", func(Look) bool { content, _ := server.File("runs"); return content != "" }))
	server.Restart()
	chat.Moved("executing > failed: resumed", "Message", "Nothing was run again.")
	chat.Expect(InTranscript("run_command outcome unknown"), InTranscript("write_file not run"))
	wrote(t, server, "runs", "ran\n")
	wroteNothing(t, server)
}

func TestOnlyTheFirstOfTwoTabsAnswers(t *testing.T) {
	t.Parallel()
	server := Serve(t, "--scenario", Script(t, "steps: [{calls: ["+message+"]}]"))
	first, second := Open(t, server.URL+"/?conversation=shared"), Open(t, server.URL+"/?conversation=shared")
	first.Send("go")
	second.Moved("planning > awaiting_confirm: proposed", "Deny", oneTool)
	first.Expect(FocusOn("Deny"))
	first.Allow("Allow")
	second.Moved("awaiting_confirm > executing: allowed", "Message", "Answered in another tab.")
	sentOnce(t, server, first)
	sentOnce(t, server, second)
}

// proxy forwards TCP on loopback, and closes a connection that carries nothing for a while.
type proxy struct {
	URL         string
	conns       sync.Map
	idled, sent atomic.Int64
}

func newProxy(t *testing.T, to string, idle time.Duration) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &proxy{URL: "http://" + listener.Addr().String()}
	t.Cleanup(func() { listener.Close(); p.cut() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", strings.TrimPrefix(to, "http://"))
			if err != nil {
				near.Close()
				continue
			}
			p.conns.Store(near, true)
			go func() { _, _ = io.Copy(far, near); far.Close() }()
			go p.forward(near, far, idle)
		}
	}()
	return p
}

func (p *proxy) forward(near, far net.Conn, idle time.Duration) {
	defer near.Close()
	buffer, socket := make([]byte, 64<<10), false
	for {
		_ = far.SetReadDeadline(time.Now().Add(idle))
		n, err := far.Read(buffer)
		if timeout, ok := err.(net.Error); ok && timeout.Timeout() && socket { //nolint:errorlint // Read returns it unwrapped
			p.idled.Add(1)
		}
		if err != nil {
			return
		}
		socket = socket || strings.HasPrefix(string(buffer[:n]), "HTTP/1.1 101")
		p.sent.Add(int64(strings.Count(string(buffer[:n]), `"alive"`)))
		if _, err := near.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (p *proxy) cut() {
	p.conns.Range(func(conn, _ any) bool { conn.(net.Conn).Close(); return true })
}

func TestAllowWorksAfterAWaitBehindAProxy(t *testing.T) {
	t.Parallel()
	for _, ping := range []string{"250ms", "1h"} {
		t.Run("ping "+ping, func(t *testing.T) {
			t.Parallel()
			server := Serve(t, "--ping", ping, "--scenario", Script(t, "steps: [{calls: ["+message+"]}]"))
			p := newProxy(t, server.URL, 6*time.Second)
			chat := Open(t, p.URL)
			chat.Send("go")
			chat.Expect(FocusOn("Deny"), Armed)
			chat.TabTo("Allow")
			if ping == "1h" {
				chat.Expect(Said("Back online."))
			} else {
				from := p.sent.Load()
				chat.Expect(That("longer than the proxy waits", func(Look) bool { return p.sent.Load() > from+26 }))
				if p.idled.Load() > 0 {
					t.Error("the pings did not keep the socket open")
				}
			}
			chat.Allow("Allow")
			sentOnce(t, server, chat)
		})
	}
}

func TestALostSocketNeitherDropsNorRepeatsText(t *testing.T) {
	t.Parallel()
	server := Serve(t, "--scenario", Script(t, "interval: 10ms\nsteps: [{say: ['a ', 'b ', 'c '], repeat: 100}]"))
	p := newProxy(t, server.URL, time.Hour)
	chat := Open(t, p.URL)
	chat.Send("go")
	chat.Expect(InTranscript("a b c"))
	p.cut()
	chat.Expect(Said("Offline. Reconnecting."))
	chat.Expect(State("idle"), InTranscript("Agent"+strings.TrimSpace(strings.Repeat("a b c ", 100))+"Copy"))
}

func TestARefusedTokenGetsOneMessageAndNoRetry(t *testing.T) {
	t.Parallel()
	server := Serve(t, "--token", "right-token")
	chat := Tab(t)
	chat.Go(server.URL + "/?token=wrong")
	chat.Expect(Said("The server did not accept the token."))
	chat.Send("kept")
	chat.Expect(Draft("kept"), State("idle"))
	chat.Run(`host.setAttribute("token", "right-token")`)
	chat.Expect(Connected, Said("Back online."))
}
