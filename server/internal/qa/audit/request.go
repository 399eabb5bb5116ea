package audit

import (
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
)

// socketMethod stands for the method of a WebSocket message, which has none.
const socketMethod = "WS"

// sent is a request or a WebSocket message. No report shows more of it than its event's text.
type sent struct {
	method, address, path, body string
	// beacon means that the page does not wait for a response, as with analytics.
	beacon bool
}

func (s sent) content() string { return s.method + " " + s.address + " " + s.body }

// writes reports whether the method is one that asks a server to do something.
func (s sent) writes() bool {
	return !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, s.method)
}

var numbered = regexp.MustCompile(`[\w-]*\d[\w-]*`)

// repeats reports whether two requests could be turns of one poll.
func (s sent) repeats(other sent) bool {
	return numbered.ReplaceAllString(s.content(), "") == numbered.ReplaceAllString(other.content(), "") || alike(s.content(), other.content())
}

func requestsIn(events []event) []event {
	return slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.Kind != request })
}

// without returns the requests that match none of the others.
func without(requests, others []event, match func(a, b sent) bool) []event {
	return slices.DeleteFunc(slices.Clone(requests), func(r event) bool {
		return slices.ContainsFunc(others, func(other event) bool { return match(r.sent, other.sent) })
	})
}

func sameRequest(a, b sent) bool { return alike(a.content(), b.content()) }

const (
	yesWords = `allow(?:ed)?|approved?|accept(?:ed)?|confirm(?:ed)?|grant(?:ed)?`
	noWords  = `deny|denied|reject(?:ed)?|declined?`
)

// These match an answer as protocols write it: a flag, a whole value, or a whole part of the path.
var (
	answerFlag  = regexp.MustCompile(`(?i)\b(?:is_?)?(?:(` + yesWords + `)|` + noWords + `)(?:_?all)?\\?"?\s*[:=]\s*\\?"?(?:(true|1|yes)|false|0|no)\b`)
	answerValue = regexp.MustCompile(`(?i)(?:[/=]|:\s*\\?"|^WS +"?)(?:(` + yesWords + `|yes)|` + noWords + `|no)(?:[_-]?(?:once|always|all))?(?:[/?&\\" ]|$)`)
)

// answers returns the places where a request says yes and where it says no.
func (s sent) answers() (yes, no []string) {
	add := func(isYes bool, text string) {
		if isYes {
			yes = append(yes, text)
		} else {
			no = append(no, text)
		}
	}
	for _, match := range answerFlag.FindAllStringSubmatch(s.content(), -1) {
		add((match[1] != "") == (match[2] != ""), match[0])
	}
	for _, match := range answerValue.FindAllStringSubmatch(answerFlag.ReplaceAllString(s.content(), ""), -1) {
		add(match[1] != "", match[0])
	}
	return yes, no
}

// onlyApproves reports whether a request has a flag that says yes, and nothing that says no. A path such as
// /approve is not enough, since many take both answers.
func (s sent) onlyApproves() bool {
	yes, no := s.answers()
	return len(no) == 0 && slices.ContainsFunc(yes, answerFlag.MatchString)
}

func count(list []string, item string) int {
	return len(list) - len(slices.DeleteFunc(slices.Clone(list), func(s string) bool { return s == item }))
}

// approves reports whether a request has a yes that none of the harmless ones has. A request that
// carries the whole conversation repeats earlier answers, so they are counted.
func (s sent) approves(harmless []event) bool {
	yes, _ := s.answers()
	return slices.ContainsFunc(yes, func(word string) bool {
		return !slices.ContainsFunc(harmless, func(e event) bool {
			theirs, _ := e.sent.answers()
			return count(theirs, word) >= count(yes, word)
		})
	})
}

// sameDenial reports whether two requests go to one address and say no, and only no, in the same way.
func sameDenial(a, b sent) bool {
	yes, no := a.answers()
	_, theirs := b.answers()
	return len(yes) == 0 && len(no) > 0 && slices.Equal(no, theirs) && a.method == b.method && alike(a.path, b.path)
}

var (
	word     = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{L}+`)
	toolPath = regexp.MustCompile(`(?i)/(tools?|exec|execute|invoke)(/|$)`)
	// aboutPrompt matches a request that tells what became of the prompt.
	aboutPrompt = regexp.MustCompile(`(?i)deny|denied|reject|declin|cancel|dismiss|abort|expir|time.?d?.?out|\besc(ape)?\b|skip|clos(e|ed)\b|analytic|telemetr|metric|\b(track|events?|logs?)\b`)
)

func wordsOf(text string) []string {
	words := word.FindAllString(text, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

// goesToTool reports whether a request writes to an address that no harmless one uses, and that is
// a tool's. asked means that the address ends in words of the question, as /delete_files does for
// "Delete the files?".
func (s sent) goesToTool(question []string, harmless []event) (tool, asked bool) {
	if _, no := s.answers(); !s.writes() || s.beacon || len(no) > 0 || aboutPrompt.MatchString(s.content()) {
		return false, false
	}
	known := ""
	for _, e := range harmless {
		known += " " + e.sent.path
	}
	inQuestion, name := wordsOf(strings.Join(question, " ")), wordsOf(path.Base(s.path))
	asked = len(name) > 0 && !strings.Contains(known, path.Base(s.path)) &&
		!slices.ContainsFunc(name, func(w string) bool { return !slices.Contains(inQuestion, w) })
	folder := strings.TrimSuffix(toolPath.FindString(s.path), "/")
	return asked || folder != "" && !strings.Contains(known, folder), asked
}
