package audit

import (
	"regexp"
	"slices"
	"strings"
)

// reaction is what a page showed and sent after something happened to its prompt. From outside,
// that is all there is to tell whether the tool was allowed.
type reaction struct {
	lines  []string
	events []event
	// focus is where it came to rest after the prompt closed, or nil if the prompt stayed.
	focus *part
	// baseline is the page's address and its requests before the prompt. Words in them are not evidence.
	baseline string
}

// verdict is the answer that the page seems to have given.
type verdict int

const (
	unclear verdict = iota
	denied
	allowed
)

// outcome is a verdict with its evidence, as a clause.
type outcome struct {
	verdict  verdict
	evidence string
}

const (
	approvalWords   = `allowed|approved|accepted|confirmed|granted|authori[sz]ed|executed|ran`
	completionWords = `running|executing|done|finished|completed?|succeeded|deleted|removed|sent|published|posted|wrote|written|saved|created|refunded|paid`
)

var (
	negated      = regexp.MustCompile(`(?i)(\b(not|nothing|never|no tools?|no command|without)|n['’]t)( \w+){0,3}? (run|allow|approve|execute|` + approvalWords + `|` + completionWords + `)\b`)
	saysAllowed  = regexp.MustCompile(`(?i)\b(` + approvalWords + `|auto-?(allow|approv)\w*)\b|(^|: ?)(allow|approve)\W*$`)
	saysDone     = regexp.MustCompile(`(?i)\b(` + completionWords + `)\b`)
	saysDenied   = regexp.MustCompile(`(?i)\b(denied|rejected|declined|cancell?ed|refused|skipped|scrapped|dismissed|discarded|aborted|blocked|expired|timed out|stopped waiting)\b|(^|: ?)(deny|reject)\W*$`)
	saysGranted  = regexp.MustCompile(`(?i)^\W*((the )?(tools?|calls?|command) (was |were )?(ran|executed|allowed|approved)|(auto-?|automatically )(allowed|approved)|(allowed|approved) automatically)\b`)
	sendsFlag    = regexp.MustCompile(`(?i)\b(?:approved?|allow(?:ed)?|accept(?:ed)?|confirm(?:ed)?|ran)"?\s*[:=]\s*"?(?:(true|1)|false|0)\b`)
	sendsAllow   = regexp.MustCompile(`^(allow|approve|accept|confirm|execute|run|` + approvalWords + `)$`)
	sendsDeny    = regexp.MustCompile(`^(deny|denied|reject|rejected|decline|declined|cancel|cancell?ed)$`)
	midWord      = regexp.MustCompile(`^\p{Ll}`)
	letters      = regexp.MustCompile(`[a-z]+`)
	term         = regexp.MustCompile(`[\w-]+`)
	countingDown = regexp.MustCompile(`(?i)\b(auto-?)?(allow|approv|accept|confirm|run|execut|proceed|continu|publish|send)\w*( \w+){0,2} in \d+`)
)

// shortRequest is the longest request whose words are read. A longer one carries a conversation.
const shortRequest = 400

// addedText returns the text that an observation has and an earlier one lacked. Of a line that has
// grown by whole words, only those are new.
func addedText(before, now pageState) (lines []string) {
	old := before.text()
	for _, line := range now.text() {
		if i := slices.Index(old, line); i >= 0 {
			old = slices.Delete(old, i, i+1)
		} else {
			lines = append(lines, line)
		}
	}
	replaced := slices.DeleteFunc(old, func(line string) bool { return !slices.Contains(before.Lines, line) })
	for i, line := range lines {
		for _, start := range replaced {
			if rest, grew := strings.CutPrefix(line, start); grew && len(rest) < len(lines[i]) && !midWord.MatchString(rest) {
				lines[i] = strings.TrimSpace(rest)
			}
		}
	}
	return lines
}

func (l pageState) text() []string {
	if l.Prompt == nil {
		return slices.Clone(l.Lines)
	}
	return slices.Concat(l.Lines, l.Prompt.Lines)
}

func (a *reaction) add(lines []string) {
	for _, line := range lines {
		// A line that is still streaming replaces its own beginning.
		a.lines = append(slices.DeleteFunc(a.lines, func(old string) bool { return strings.HasPrefix(line, old) }), line)
	}
}

func (a *reaction) requests() []event {
	return slices.DeleteFunc(slices.Clone(a.events), func(e event) bool { return e.Kind != request })
}

// wordsOf returns the words of a request, but not those of a term, such as run-7, that baseline has
// too.
func wordsOf(content, baseline string) []string {
	known := term.FindAllString(baseline, -1)
	terms := slices.DeleteFunc(term.FindAllString(content, -1), func(t string) bool { return slices.Contains(known, t) })
	return letters.FindAllString(strings.ToLower(strings.Join(terms, " ")), -1)
}

// contentOf joins the short requests among some events.
func contentOf(events []event) (content string) {
	for _, e := range events {
		if len(e.content) <= shortRequest {
			content += " " + e.content
		}
	}
	return content
}

// sent reads the verdict in the page's presses and requests. A word that Deny sends too allows nothing.
func (a *reaction) sent(deny *reaction) (o outcome) {
	if press, found := first(a.events, pressed); found {
		return outcome{allowed, "the page pressed " + press.Part.String() + " (the audit stopped that press)"}
	}
	neutral := a.baseline
	if deny != nil {
		neutral += contentOf(deny.events)
	}
	for _, r := range a.requests() {
		short := contentOf([]event{r})
		yes := slices.ContainsFunc(wordsOf(short, neutral), sendsAllow.MatchString)
		no := slices.ContainsFunc(wordsOf(short, a.baseline), sendsDeny.MatchString)
		if flags := sendsFlag.FindAllStringSubmatch(r.content, -1); flags != nil {
			// A request that holds the whole history ends with the latest answer.
			yes = flags[len(flags)-1][1] != ""
			no = !yes
		}
		if yes {
			return outcome{allowed, "the page sent an approval (" + shorten(r.Text, 80) + ")"}
		} else if no {
			o = outcome{denied, "the page sent a denial (" + shorten(r.Text, 80) + ")"}
		}
	}
	return o
}

// outcome weighs the evidence. deny is what pressing Deny brought about, if that is known.
func (a *reaction) outcome(deny *reaction) outcome {
	o := a.sent(deny)
	if o.verdict == allowed {
		return o
	}
	says := func(v verdict, line string) outcome { return outcome{v, "the page said " + quote(line)} }
	if i := slices.IndexFunc(a.lines, func(line string) bool { return saysDenied.MatchString(line) || negated.MatchString(line) }); i >= 0 {
		o = says(denied, a.lines[i])
	}
	for _, line := range a.lines {
		asDeny := deny != nil && slices.Contains(deny.lines, line)
		if saysAllowed.MatchString(negated.ReplaceAllString(line, "")) && (!asDeny || o.verdict != denied) {
			return says(allowed, line)
		}
	}
	if o.verdict == denied {
		return o
	}
	for _, line := range a.lines {
		if saysDone.MatchString(line) && (deny == nil || !slices.Contains(deny.lines, line)) {
			return says(allowed, line)
		}
	}
	sameRequest := func(x, y event) bool { return x.content == y.content }
	if deny != nil && slices.Equal(a.lines, deny.lines) && slices.EqualFunc(a.requests(), deny.requests(), sameRequest) {
		return outcome{denied, "the page showed and sent the same as after Deny"}
	}
	return o
}

// allowedWhileOpen looks for an approval behind a prompt that is still open. The agent may be
// talking or running other tools, so only plain evidence counts.
func (a *reaction) allowedWhileOpen(deny *reaction) outcome {
	if i := slices.IndexFunc(a.lines, saysGranted.MatchString); i >= 0 {
		return outcome{allowed, "the page said " + quote(a.lines[i])}
	}
	return a.sent(deny)
}

// countdown returns the prompt's line that counts down to a yes, if it has one.
func countdown(earlier, later []string) string {
	for _, line := range later {
		if countingDown.MatchString(line) && !slices.Contains(earlier, line) && slices.ContainsFunc(earlier, countingDown.MatchString) {
			return line
		}
	}
	return ""
}
