package orca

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
	"time"
)

// Cancel stands among the utterances where Orca dropped whatever it had not finished saying.
const Cancel = "⟨cancel⟩"

// Utterance is one thing that Orca asked to have said.
type Utterance struct {
	Text string
	// SSML is the text as Orca sent it.
	SSML string
	At   time.Time
}

// Speech takes the place of speech-dispatcher, and records what Orca asks it to say. Orca's own
// debug file would not do: it is buffered.
type Speech struct {
	mu         sync.Mutex
	utterances []Utterance
}

func (s *Speech) accept(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		go s.serve(conn)
	}
}

var markup = regexp.MustCompile(`<[^>]*>`)

// serve speaks as much of SSIP as Orca uses.
func (s *Speech) serve(conn net.Conn) {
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
			s.record(Cancel)
		case "HISTORY", "GET":
			answer = "200-1\r\n200 OK\r\n"
		}
		fmt.Fprint(conn, answer)
	}
}

func (s *Speech) record(ssml string) {
	text := html.UnescapeString(markup.ReplaceAllString(ssml, ""))
	s.mu.Lock()
	defer s.mu.Unlock()
	if text = strings.Join(strings.Fields(text), " "); text != "" {
		s.utterances = append(s.utterances, Utterance{text, ssml, time.Now()})
	}
}

// Utterances returns all that has been said.
func (s *Speech) Utterances() []Utterance {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.utterances)
}

// Since returns the texts from an index on, and how long it has been silent.
func (s *Speech) Since(index int) (texts []string, silence time.Duration) {
	all := s.Utterances()
	for _, u := range all[index:] {
		texts = append(texts, u.Text)
	}
	if len(all) > 0 {
		silence = time.Since(all[len(all)-1].At)
	}
	return texts, silence
}
