package builtin

import (
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/wordstest"
)

func TestAHostCanReplaceEveryResultAndError(t *testing.T) {
	b := newBench(t, Config{AllowShell: true})
	b.put("old.txt", "caf\xe9")
	b.put("gone.txt", "")
	for want, s := range map[string]shown{
		"WROTE a.txt (3 BYTES).":                  b.show("write_file", "path", "a.txt"),
		"DELETED gone.txt.":                       b.show("delete_file", "path", "gone.txt"),
		"none.txt DOES NOT EXIST.":                b.show("read_file", "path", "none.txt"),
		"caf\uFFFD\n[old.txt IS NOT IN UTF-8, SO": b.show("read_file", "path", "old.txt"),
		"NOTHING IN DOCS/ MATCHES.":               b.show("search_docs", "query", "zzzz"),
		"THE COMMAND FINISHED WITH NO OUTPUT.":    b.show("run_command", "cmd", "exit 0"),
		"EXIT STATUS 3\noutput":                   b.show("run_command", "cmd", "echo output&& exit 3"),
		"WROTE THE MESSAGE TO outbox/":            b.show("send_message", "to", "a", "text", "b"),
		"WROTE THE POST TO outbox/":               b.show("publish_post", "text", "b"),
		"WROTE THE REFUND TO outbox/":             b.show("refund", "order", "a", "amount", 1, "currency", "EUR"),
	} {
		var said words.Phrase
		s.call.Say = func(p words.Phrase) { said = p }
		text, err := s.tool.Run(t.Context(), s.call)
		if err != nil {
			said, text = words.Of(err), err.Error()
		}
		if got := wordstest.Capitals(said); !strings.HasPrefix(got, want) || text != said.Text {
			t.Errorf("the person gets %q and the model %q, want %q", got, text, want)
		}
	}
}

func TestAHostCanReplaceWhatAPreviewAdds(t *testing.T) {
	b := newBench(t, Config{})
	b.put("a.txt", "old\n")
	for _, piece := range b.show("write_file", "path", "a.txt").Call.Payload {
		if piece.Said != nil && wordstest.Capitals(*piece.LabelSaid)+": "+wordstest.Capitals(*piece.Said) == "ALSO CHANGES: THE FILE WILL NO LONGER END WITH A LINE BREAK." {
			return
		}
	}
	t.Error("no piece has the change as a phrase")
}
