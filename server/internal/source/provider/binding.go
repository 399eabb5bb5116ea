package provider

import (
	"strings"

	"github.com/yourcall/yourcall/server/internal/digest"
)

// prefix is a digest of all that a request holds up to some point.
//
// Claude binds a thinking block to the system prompt, the tools and every message before it, and
// refuses a request in which any of those has changed. So each block is stored with the prefix after
// which it was written, and goes back only where the request being built has that same prefix. No code
// that changes a history has to know of this.
type prefix string

// add extends the prefix by values, as they are sent.
func (p *prefix) add(values ...any) {
	*p = prefix(digest.Parts(string(*p), string(encode(values)))[:24])
}

func (p *part) isThinking() bool { return p.Kind == reasoningPart || p.Kind == otherPart }

// bind notes in each thinking block of a response what came before it: the request, and the
// response's own earlier parts.
func (s *state) bind(before prefix) {
	for _, p := range s.Layout {
		if p.isThinking() {
			p.Before = before
		}
		before.add(p.Kind, string(p.Text)+string(p.written), p.Extra)
	}
}

// withoutStaleThinking leaves out of a reply each thinking block whose prefix has changed. A block
// that was stored without one is left out too.
func withoutStaleThinking(parts []part, before prefix) []part {
	var kept []part
	for _, p := range parts {
		if p.isThinking() && p.Before != before {
			continue
		}
		content := string(p.Text)
		if p.call != nil {
			content = callContent(p.call.id, p.call.Name, string(p.call.input))
		}
		before.add(p.Kind, content, p.Extra)
		kept = append(kept, p)
	}
	return kept
}

func callContent(id, name, arguments string) string {
	return digest.Parts(id, name, strings.TrimSpace(arguments))
}
