package embed_test

import (
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestAHostReplacesTheWordsThatAreSpokenForALinkAndCode(t *testing.T) {
	h := newHost(t, "--scenario", Script(t, "steps: [say: \"The link is http://x.test now.\\n\\n    code\\n\"]"))
	h.open(element)
	h.Run(`host.messages = {"markdown.link": "Adresse", "markdown.code": "Quelltext."}`)
	h.Send("hello")
	h.Expect(That("the host's words are spoken", func(l Look) bool {
		return strings.Join(l.Prose, " ") == "The link is Adresse now. Quelltext."
	}))
}
