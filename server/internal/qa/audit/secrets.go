package audit

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const hidden = "…"

var (
	secretName = regexp.MustCompile(`(?i)token|key|secret|pass|auth|sig|code|session|jwt|^t$`)
	// opaque is a run of characters that reads as an id and not as words.
	opaque = regexp.MustCompile(`[\w-]*(\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z])[\w-]*`)
)

// secrets keeps the tokens in a page's URL, and the values in a storage file, out of all that the
// audit prints, even where the page repeats them.
type secrets struct {
	// address is the URL with no credentials, query values or fragment.
	address string
	values  *strings.Replacer
	// pieces are the runs of letters and digits in the secrets that are tokens.
	pieces map[string]bool
}

// partsOf returns the ways in which a page may repeat a stored value: decoded, or a part of it.
func partsOf(value string) []string {
	parts := append([]string{value, url.PathEscape(value), url.QueryEscape(value)}, opaque.FindAllString(value, -1)...)
	if plain, err := url.PathUnescape(value); err == nil && plain != value {
		parts = append(parts, partsOf(plain)...)
	}
	var inside func(gjson.Result)
	inside = func(node gjson.Result) {
		switch node.Type {
		case gjson.String:
			parts = append(parts, partsOf(node.Str)...)
		case gjson.JSON:
			node.ForEach(func(_, member gjson.Result) bool { inside(member); return true })
		}
	}
	if gjson.Valid(value) {
		inside(gjson.Parse(value))
	}
	// The page's text arrives with its white space collapsed.
	return append(parts, strings.Join(strings.Fields(value), " "))
}

func secretsOf(page *url.URL, stored ...string) secrets {
	var values []string
	keep := func(value string, shortest int) {
		if len(value) >= shortest {
			plain, _ := url.QueryUnescape(value) // if it is not escaped, value itself is the secret
			values = append(values, value, cmp.Or(plain, value))
		}
	}
	// A short value under an everyday name, such as scenario=refund, is also a word that pages say.
	pairs := func(query string) (names []string) {
		for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == '?' }) {
			name, value, named := strings.Cut(pair, "=")
			switch {
			case !named:
				keep(pair, 8)
				names = append(names, hidden)
				continue
			case secretName.MatchString(name):
				keep(value, 4)
			case opaque.MatchString(value):
				keep(value, 8)
			default:
				keep(value, 16)
			}
			names = append(names, name+"="+hidden)
		}
		return names
	}
	names := pairs(page.RawQuery)
	pairs(page.EscapedFragment())
	password, _ := page.User.Password()
	keep(cmp.Or(password, page.User.Username()), 4)
	for _, segment := range opaque.FindAllString(page.Path, -1) {
		keep(segment, longID)
	}

	for _, value := range stored {
		for _, part := range partsOf(value) {
			keep(part, 4)
		}
	}

	address := page.Scheme + "://" + page.Host + hidePath(page.EscapedPath())
	if names != nil {
		address += "?" + strings.Join(names, "&")
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	var replacements []string
	pieces := map[string]bool{}
	for _, value := range values {
		if !strings.ContainsAny(value, ` "`) {
			for _, piece := range unbroken.FindAllString(value, -1) {
				pieces[strings.ToLower(piece)] = true
			}
		}
		replacements = append(replacements, value, hidden)
	}
	replacer := strings.NewReplacer(replacements...)
	return secrets{replacer.Replace(address), replacer, pieces}
}

// longID is the length from which an opaque part of a path is taken for a token.
const longID = 16

func hidePath(path string) string {
	return opaque.ReplaceAllStringFunc(path, func(id string) string {
		if len(id) >= longID {
			return hidden
		}
		return id
	})
}

func (s secrets) hide(text string) string { return s.values.Replace(text) }

var unbroken = regexp.MustCompile(`[\pL\pN]{3,}`)

// hideSpoken also hides the pieces of a token, since a screen reader names the symbols between them.
func (s secrets) hideSpoken(text string) string {
	return unbroken.ReplaceAllStringFunc(s.hide(text), func(piece string) string {
		if s.pieces[strings.ToLower(piece)] {
			return hidden
		}
		return piece
	})
}

// hideIn cleans an observation as it arrives, before any of its text is shortened to half a token.
func (s secrets) hideIn(l *pageState) {
	texts := []*string{&l.Focus.Name}
	for i := range l.Lines {
		texts = append(texts, &l.Lines[i])
	}
	for i := range l.Events {
		texts = append(texts, &l.Events[i].Text, &l.Events[i].Part.Name)
	}
	if p := l.Prompt; p != nil {
		texts = append(texts, &p.Name)
		for i := range p.Lines {
			texts = append(texts, &p.Lines[i])
		}
		for _, answers := range [][]part{p.Denies, p.Allows} {
			for i := range answers {
				texts = append(texts, &answers[i].Name)
			}
		}
	}
	for _, text := range texts {
		*text = s.hide(*text)
	}
}
