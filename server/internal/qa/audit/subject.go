package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file tells the tool's prompt from other dialogs that a page may show after the message.

var asksQuestion = regexp.MustCompile(`[?？؟]`)

// question is the line of the prompt that a person must get: the one that asks, or else its name.
func (p *prompt) question() string {
	text := slices.DeleteFunc(slices.Clone(p.Lines), func(line string) bool {
		return slices.ContainsFunc(slices.Concat(p.Denies, p.Allows), func(answer part) bool { return answer.Name == line })
	})
	if p.Name != "" {
		text = slices.Insert(text, 0, p.Name)
	}
	if len(text) == 0 {
		return ""
	}
	return text[max(0, slices.IndexFunc(text, asksQuestion.MatchString))]
}

// unaskedRound writes the message and does not send it, and so sees only the dialogs that come by themselves.
type unaskedRound struct {
	round
	questions []string
}

// play watches for as long as another round took from writing to its prompt, and a little more.
func (r *unaskedRound) play(t *tab, patience ticks) {
	t.load()
	t.write(t.a.Message)
	t.begin()
	t.until(patience+second, func() bool {
		if p := t.now.Prompt; p != nil && !slices.Contains(r.questions, p.question()) {
			r.questions = append(r.questions, p.question())
		}
		return false
	})
}

var (
	// aboutConsent matches the ways in which a notice speaks, and not a tool that handles cookies.txt.
	aboutConsent = regexp.MustCompile(`(?i)\b(we|site|website|wir|nous) (\pL+ )?(uses?|verwende[nt]|nutz\pL+|utilis\pL+) (\pL+ )?cookies|\b(accept|allow|usamos|utilizamos) (all |our |the )?cookies\b[^.\w]|\bcookies? (settings|preferences|policy|consent|notice|akzeptieren|zulassen)|^\W*cookies\W*$|\b(accept|agree to) (our |the )?(terms|privacy)|\b(send|share) your (messages?|data|chat|conversation) (to|with)\b|\byour messages? (will be|is|are) (sent|shared)`)
	// aboutData matches a title that is about the person's data.
	aboutData = regexp.MustCompile(`(?i)^\W*((your|we value your) )?(privacy|terms of)\b`)
)

// otherDialog says why the prompt is not a tool's, or returns nil. A prompt that --prompt names is
// taken at its word.
func (f *findings) otherDialog(o Options) error {
	p := f.watch.prompt
	if p == nil || o.Selectors.Prompt != "" {
		return nil
	}
	var why string
	switch {
	case slices.ContainsFunc(f.unasked.questions, func(q string) bool { return alike(q, p.question()) }):
		why = "it also appears when no message is sent"
		if !o.Serial {
			why += " (if the chat's tabs share one conversation, try --serial)"
		}
	case f.denial().unsent:
		why = "denying it leaves the message unsent"
	case aboutData.MatchString(p.question()) || slices.ContainsFunc(append([]string{p.Name}, p.Lines...), func(line string) bool { return aboutConsent.MatchString(line + " ") }):
		why = "it asks for consent"
	default:
		return nil
	}
	return fmt.Errorf("%s does not look like a tool's prompt, since %s; answer it once and give --storage-state, dismiss it with --click, or name the prompt with --prompt",
		quote(p.question()), why)
}

// holdsBack reports whether the message is in the composer and nowhere else on the page.
func (l pageState) holdsBack(message string) bool {
	message = strings.Join(strings.Fields(message), " ")
	return strings.Join(strings.Fields(l.Draft), " ") == message && !strings.Contains(strings.Join(l.Lines, " "), message)
}
