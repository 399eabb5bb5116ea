package stream

import (
	"regexp"
	"strings"

	"github.com/yourcall/yourcall/app/words"
)

// The ways in which a reply falls short, as keys of the catalogue.
const (
	refused    = "stream.refused"
	filtered   = "stream.filtered"
	tokenLimit = "stream.token_limit"
	endedEarly = "stream.ended_early"
)

// The reasons that the formats give for the end of a response.
var (
	limitReason  = regexp.MustCompile(`(?i)length|^max_|context_window`)
	filterReason = regexp.MustCompile(`(?i)filter|safety|sensitive|recitation|blocklist|prohibited|spii|guardrail|armor`)
)

// shortfall says why a reply that did not fail is still not a whole answer.
type shortfall struct{ key, explanation string }

// endedFor notes the reason for which a response ended, with the provider's explanation, if any.
// The first reason counts: a refusal is often followed by an ordinary stop.
func (d *Decoder) endedFor(reason, explanation string) {
	switch {
	case d.shortfall.key != "":
	case strings.EqualFold(reason, "refusal"):
		d.shortfall = shortfall{refused, explanation}
	case filterReason.MatchString(reason):
		d.shortfall = shortfall{filtered, explanation}
	case limitReason.MatchString(reason):
		d.shortfall = shortfall{key: tokenLimit}
	case d.stop == stopEarly && reason != "":
		d.shortfall = shortfall{endedEarly, strings.TrimSpace(reason + " " + explanation)}
	}
}

// AtTokenLimit reports whether the response ended because the model could write no more.
func (d *Decoder) AtTokenLimit() bool { return d.shortfall.key == tokenLimit }

// Shortfall is the sentence which says that the reply was refused, filtered or cut short. It is zero
// for a whole reply and for a stream that failed. hide, unless nil, takes secrets out of the explanation.
func (d *Decoder) Shortfall(hide func(string) string) words.Phrase {
	explanation := d.shortfall.explanation
	if hide != nil {
		explanation = hide(explanation)
	}
	switch explanation = OneLine(explanation); {
	case d.shortfall.key == "" || d.err != nil:
		return words.Phrase{}
	case explanation == "":
		return words.New(d.shortfall.key)
	}
	return words.New(d.shortfall.key+".because", "cause", explanation)
}
