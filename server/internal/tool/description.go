package tool

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Description is what an operator says about a tool, whoever runs it. A zero field changes nothing.
// server.ToolDescription has the same fields, and explains them.
type Description struct {
	Effect                   *wire.Effect
	RequiresConfirmation     *bool
	Target, Amount, Currency string
	Prose                    []string
	NeverRemember, Disabled  bool
	Sentence, Doing          map[string]string
	Labels                   map[string]map[string]string
}

// Described returns a copy of the tool with a description laid over its own declaration.
func (t *Tool) Described(d Description) *Tool {
	described := *t
	if d.Effect != nil {
		described.Effect = *d.Effect
	}
	if d.RequiresConfirmation != nil {
		described.RequiresConfirmation = *d.RequiresConfirmation
	}
	if d.Prose != nil {
		described.Prose = d.Prose
	}
	described.Target, described.Amount, described.Currency = cmp.Or(d.Target, t.Target), cmp.Or(d.Amount, t.Amount), cmp.Or(d.Currency, t.Currency)
	described.description = &d
	return &described
}

// reword gives a prepared call the operator's sentences and labels.
func (t *Tool) reword(p *Prepared, arguments string) {
	d := t.description
	if d == nil {
		return
	}
	if d.NeverRemember {
		p.Covers = words.Phrase{}
	}
	fields := map[string]string{}
	for _, field := range describe.Fields(arguments) {
		fields[field.Name] = field.Value
	}
	p.Call.Sentence = t.fill(d.Sentence, fields, p.Spend, p.Call.Sentence)
	// A permission writes its total as the sentence does, so that a dialog has one way to write money.
	if money, written := p.Call.Sentence.Parts[t.Amount]; written && !p.Covers.IsZero() {
		p.Covers = p.Covers.With("amount", money)
	}
	p.Call.Doing = t.fill(d.Doing, fields, p.Spend, p.Call.Doing)
	for i, piece := range p.Call.Payload {
		if label, ok := d.Labels[piece.Label]; ok && piece.Kind == wire.Value && piece.LabelSaid == nil {
			p.Call.Payload[i].LabelSaid = &words.Phrase{Text: inEnglish(label), In: label}
		}
	}
}

// fill makes a sentence from its templates by language. If any of them names an argument that the call
// lacks, the sentence is otherwise, since half of one could mislead.
func (t *Tool) fill(templates, fields map[string]string, spend string, otherwise words.Phrase) words.Phrase {
	if len(templates) == 0 {
		return otherwise
	}
	sentence, complete := words.Phrase{In: map[string]string{}, Args: map[string]string{}}, true
	for language, template := range templates {
		sentence.In[language] = describe.Statement(template)
		words.Fill(template, func(name string) (string, bool) {
			value, given := fields[name]
			sentence.Args[name], complete = describe.Line(value), complete && given
			return "", true
		})
	}
	if !complete {
		return otherwise
	}
	// A sentence that names the currency itself has said how money is to be written.
	_, namesAmount := sentence.Args[t.Amount]
	if _, namesCurrency := sentence.Args[t.Currency]; spend != "" && namesAmount && !namesCurrency && fields[t.Currency] != "" {
		currency := describe.Line(fields[t.Currency])
		sentence.Parts = map[string]words.Phrase{t.Amount: words.Money(spend, currency)}
		sentence.Args[t.Amount] = sentence.Parts[t.Amount].Text
	}
	sentence.Text = words.Fill(inEnglish(sentence.In), func(name string) (string, bool) { return sentence.Args[name], true })
	return sentence
}

// inEnglish picks the text for the log, and for a page whose language has none.
func inEnglish(texts map[string]string) string {
	languages := slices.Sorted(maps.Keys(texts))
	if i := slices.IndexFunc(languages, func(tag string) bool { return tag == "en" || strings.HasPrefix(tag, "en-") }); i >= 0 {
		return texts[languages[i]]
	}
	if len(languages) == 0 {
		return ""
	}
	return texts[languages[0]]
}
