//go:build reader

package reader

import (
	"bufio"
	"fmt"
	"html"
	"net"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// cancel stands among the utterances where Orca dropped whatever it had not finished saying.
const cancel = "⟨cancel⟩"

// speech takes the place of speech-dispatcher, and records what Orca asks it to say. Orca's own
// debug file would not do: it is buffered.
type speech struct {
	mu         sync.Mutex
	utterances []string
	ssml       []string // each utterance as Orca sent it
	last       time.Time
}

func listenForSpeech(t *testing.T, socket string) *speech {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	s := &speech{}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(conn)
		}
	}()
	return s
}

var markup = regexp.MustCompile(`<[^>]*>`)

// serve speaks as much of SSIP as Orca uses.
func (s *speech) serve(conn net.Conn) {
	defer conn.Close()
	in := textproto.NewReader(bufio.NewReader(conn))
	for id := 1; ; id++ {
		line, err := in.ReadLine()
		if err != nil {
			return
		}
		answer := "200 OK\r\n"
		switch command, _, _ := strings.Cut(strings.ToUpper(line), " "); command {
		case "SPEAK":
			fmt.Fprint(conn, "230 OK RECEIVING DATA\r\n")
			ssml, _ := in.ReadDotBytes() // the next read reports a failure
			s.record(string(ssml))
			answer = fmt.Sprintf("225-%d\r\n225 OK MESSAGE QUEUED\r\n", id)
		case "CANCEL", "STOP":
			s.record(cancel)
		case "HISTORY", "GET":
			answer = "200-1\r\n200 OK\r\n"
		}
		fmt.Fprint(conn, answer)
	}
}

func (s *speech) record(ssml string) {
	text := html.UnescapeString(markup.ReplaceAllString(ssml, ""))
	s.mu.Lock()
	defer s.mu.Unlock()
	if text = strings.Join(strings.Fields(text), " "); text != "" {
		s.utterances, s.ssml, s.last = append(s.utterances, text), append(s.ssml, ssml), time.Now()
	}
}

// since returns the utterances from an index on, and how long it has been silent.
func (s *speech) since(index int) ([]string, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.utterances[index:]), time.Since(s.last)
}
