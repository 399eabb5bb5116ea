package gate

import (
	"strings"
	"unicode"
)

// textKind says what the text of a reply entry is.
type textKind string

const (
	answerText textKind = ""
	// taggedReasoning came between tags in the model's text, and so stays in its history.
	taggedReasoning textKind = "tagged"
	// ownReasoning came in a field of its own. A source that must send it back keeps it in its State.
	ownReasoning textKind = "own"
)

// reasoningTags are those between which models write their reasoning.
var reasoningTags = []string{"think", "thinking", "thought"}

// tagReader finds reasoning that a response opens with, however its text is cut into parts. A tag that
// comes after the answer has begun is only text, as when a model writes about such tags.
type tagReader struct {
	// held is the end of the text so far, if it may yet turn out to be a tag or the space around one.
	held string
	// closing is the tag that ends the reasoning, while the reader is inside it.
	closing string
	// afterTag means that white space is no part of what is shown.
	afterTag  bool
	answering bool
}

// textPart is a run of a response's text. Markup is a tag or the space after one, which nobody is shown.
type textPart struct {
	text   string
	kind   textKind
	markup bool
}

// read takes the next text, and returns the parts that are now certain.
func (r *tagReader) read(text string) (parts []textPart) {
	const longestWait = 256 // bytes of white space before a tag
	text, r.held = r.held+text, ""
	take := func(bytes int, kind textKind, markup bool) {
		if bytes > 0 {
			parts, text = append(parts, textPart{text[:bytes], kind, markup}), text[bytes:]
		}
	}
	for text != "" && !r.answering {
		rest := strings.TrimLeftFunc(text, unicode.IsSpace)
		if r.afterTag {
			take(len(text)-len(rest), answerText, true)
			r.afterTag = rest == ""
		}
		if r.closing != "" {
			end := strings.Index(text, r.closing)
			if end < 0 {
				take(len(text)-overlap(text, r.closing), taggedReasoning, false)
				r.held = text
				return parts
			}
			take(end, taggedReasoning, false)
			take(len(r.closing), answerText, true)
			r.closing, r.afterTag = "", true
			continue
		}
		name, mayBecomeTag := openingTag(rest)
		switch {
		case name != "":
			take(len(text)-len(rest)+len("<"+name+">"), answerText, true)
			r.closing, r.afterTag = "</"+name+">", true
		case mayBecomeTag && len(text)-len(rest) <= longestWait:
			r.held = text
			return parts
		default:
			r.answering = true
		}
	}
	take(len(text), answerText, false)
	return parts
}

// end returns what was held back, now that no more text can complete it.
func (r *tagReader) end() textPart {
	part := textPart{text: r.held, markup: strings.TrimSpace(r.held) == ""}
	if r.closing != "" {
		part.kind = taggedReasoning
	}
	*r = tagReader{answering: r.answering || r.closing == "" && !part.markup}
	return part
}

// openingTag returns the name of the reasoning tag that a text begins with, or else whether more text
// could still make it begin with one.
func openingTag(text string) (name string, mayBecomeTag bool) {
	for _, name := range reasoningTags {
		tag := "<" + name + ">"
		if strings.HasPrefix(text, tag) {
			return name, false
		}
		mayBecomeTag = mayBecomeTag || strings.HasPrefix(tag, text)
	}
	return "", mayBecomeTag
}

// overlap measures the longest end of a text that is the start of a tag.
func overlap(text, tag string) int {
	n := min(len(text), len(tag)-1)
	for n > 0 && !strings.HasSuffix(text, tag[:n]) {
		n--
	}
	return n
}

// hearText adds text from the response, as its answer or as its reasoning.
func (u *update) hearText(text string, ownField bool) {
	if u.work.textBytes += len(text); u.work.textBytes > MaxReplyBytes {
		u.fail(overLimit("gate.max_reply", MaxReplyBytes))
		return
	}
	if !ownField {
		for _, part := range u.work.tags.read(text) {
			u.addPart(part)
		}
	} else if r := u.head.Reply; r != nil && r.Kind == ownReasoning || strings.TrimSpace(text) != "" {
		u.addText(text, ownReasoning)
	}
}

func (u *update) addPart(part textPart) {
	switch {
	case part.text == "":
	case part.markup:
		u.closeReply(nil)
		u.head.Step.message.Text += part.text
	default:
		u.addText(part.text, part.kind)
	}
}

// endText closes the reply, because a call or the end of the response has come.
func (u *update) endText() {
	u.addPart(u.work.tags.end())
	u.closeReply(nil)
}
