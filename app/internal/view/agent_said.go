package view

import (
	"slices"
	"strconv"
	"strings"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/wire"
)

// maxAgentSaid is how many characters of a reply the dialog repeats. All of them lie on the way to Allow.
const maxAgentSaid = 1500

// agentSaid repeats the reply that led up to a proposal, since the question cuts its speech short and
// the dialog covers it. It is plain text, so that the agent can put no link or heading of its own in
// the dialog, and it adds no stop for Tab.
func (m *Model) agentSaid() ui.UI {
	said, cut := tailOf(m.replyBeforeProposal(), maxAgentSaid)
	return when(said != "", func() ui.UI {
		return el("div", attrs{"class", "yc-said", "part", "agent-said"},
			text("h3", "", m.Say("dialog.said")),
			el("blockquote", attrs{"dir", "auto"}, marked(textIf(cut, "… ")+said)...),
			text("p", "yc-muted", m.Say("dialog.said.claim")))
	})
}

// replyBeforeProposal looks back as far as the person's last message or answer. Words from before
// that were about something else.
func (m *Model) replyBeforeProposal() []wire.Node {
	if m.Machine.Question.Consent != nil {
		return nil
	}
	first, end := m.Transcript.Bounds()
	for n := end - 1; n >= first; n-- {
		switch entry := m.Transcript.At(n); {
		case entry.Kind == wire.ReplyEntry && len(entry.Blocks)+entry.Pages > 0:
			return entry.LastBlocks()
		case entry.Kind == wire.UserEntry, entry.Step != nil && wasAsked(entry.Step):
			return nil
		}
	}
	return nil
}

func wasAsked(step *wire.Step) bool {
	return !slices.Contains([]wire.Authority{wire.NeedsNoAnswer, wire.ByPermission, wire.RanWithoutAsks}, step.Authority)
}

// tailOf returns the end of a reply as plain text, and whether more came before it.
func tailOf(blocks []wire.Node, limit int) (tail string, cut bool) {
	var runes []rune
	at := len(blocks)
	for ; at > 0 && len(runes) <= limit; at-- {
		block := blocks[at-1]
		runes = append([]rune(textIf(!continuesLine(block), "\n")+plainText(block)), runes...)
	}
	runes = []rune(strings.TrimSpace(string(runes)))
	extra := max(0, len(runes)-limit)
	return string(runes[extra:]), at > 0 || extra > 0
}

// continuesLine reports whether a block starts in the middle of a line. A later part of a list or a
// quotation may just as well start with a new item or paragraph.
func continuesLine(block wire.Node) bool {
	return block.Continues && (len(block.Children) == 0 || isInline(block.Children[0]) || continuesLine(block.Children[0]))
}

func isInline(node wire.Node) bool {
	return slices.Contains([]string{"", "em", "strong", "del", "code", "a", "link", "br", "ltr", "math", "mark", "image"}, node.Tag)
}

// plainText keeps a list's numbers and a table's rows, without which their words would run together.
func plainText(node wire.Node) string {
	number, err := strconv.Atoi(node.Attr)
	if err != nil {
		number = 1
	}
	all := node.Text + textIf(node.Tag == "br", "\n")
	for i, child := range node.Children {
		switch {
		case child.Tag == "thead" && node.Continues:
			continue // each part of a long table repeats the header, which the agent wrote once
		case child.Tag == "li":
			marker := "• "
			if written, err := strconv.Atoi(child.Attr); err == nil {
				number = written - i
			}
			if node.Tag == "ol" {
				marker = strconv.Itoa(number+i) + ". "
			}
			all += textIf(i > 0, "\n") + textIf(!child.Continues, marker)
		case child.Tag == "th", child.Tag == "td":
			all += textIf(i > 0, ", ")
		case !isInline(child):
			all += textIf(all != "", "\n")
		}
		struck := textIf(child.Tag == "del", "~~")
		all += struck + plainText(child) + struck + textIf(hidesAddress(child), " ("+child.Attr+")")
	}
	return all
}
