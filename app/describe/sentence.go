package describe

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Sentence fills a template, or the catalogue's message of that key, with the arguments that it
// names: "Read {path}". With no template, or without those arguments, it names the tool instead.
func Sentence(template, tool, arguments string) words.Phrase {
	return fill(template, "tools.use", tool, arguments)
}

// Doing is Sentence for a call that has started: "Reading {path}."
func Doing(template, tool, arguments string) words.Phrase {
	return fill(template, "tools.using", tool, arguments)
}

func fill(template, fallback, tool, arguments string) words.Phrase {
	key := ""
	if message, ok := words.English().Messages[template]; ok {
		key, template = template, message["other"]
	}
	template = Statement(template)
	var fields []Field
	if strings.Contains(template, "{") {
		fields = Fields(arguments)
	}
	var pairs []string
	complete := template != ""
	text := words.Fill(template, func(name string) (string, bool) {
		for _, field := range fields {
			if field.Name == name {
				pairs = append(pairs, name, Line(field.Value))
				return pairs[len(pairs)-1], true
			}
		}
		complete = false
		return "", false
	})
	switch {
	case !complete:
		return words.New(fallback, "name", Line(spaced(tool)))
	case key != "":
		return words.New(key, pairs...)
	}
	return words.Plain(text)
}

// Statement takes the question mark off a sentence that was written as a question, since the dialog's
// title adds its own. It is for a template, so that a value which ends in one keeps it.
func Statement(template string) string {
	template = strings.TrimSpace(template)
	for _, mark := range []string{"?", "？", "؟"} {
		if statement, asks := strings.CutSuffix(template, mark); asks {
			return strings.TrimSpace(strings.TrimPrefix(statement, "¿"))
		}
	}
	return template
}

// spaced turns get_weather and getWeather into "get weather".
func spaced(name string) string {
	var out strings.Builder
	last := ' '
	for _, r := range name {
		if r == '_' || r == '-' {
			r = ' '
		}
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			out.WriteByte(' ')
		}
		if r != ' ' || last != ' ' {
			out.WriteRune(unicode.ToLower(r))
		}
		last = r
	}
	return strings.TrimSuffix(out.String(), " ")
}

// Line makes text fit in a sentence: one line of at most 80 characters, with marks for line ends
// and for what cannot be seen. It keeps both ends, because a path or a command turns on either.
func Line(text string) string {
	const most, head, window, markLength = 80, 50, 400, 9
	if text == "" {
		return `""`
	}
	if len(text) > 3*window {
		text = text[:boundary(text, window)] + text[boundary(text, len(text)-window):]
	}
	text = strings.ReplaceAll(Marked(text), "\r\n", "\n")
	line := []rune(strings.ReplaceAll(strings.ReplaceAll(text, "\n", "↵"), "\t", " "))
	if len(line) <= most {
		return string(line)
	}
	// Neither cut may fall inside a mark.
	end, start := head, len(line)-(most-head-1)
	for i := end - markLength; i < head; i++ {
		if line[i] == '⟨' && !slices.Contains(line[i:head], '⟩') {
			end = i
		}
	}
	if i := slices.Index(line[start:start+markLength], '⟩'); i >= 0 && line[start] != '⟨' {
		start += i + 1
	}
	return string(line[:end]) + "…" + string(line[start:])
}

// Irreversible reports whether a call with this effect is known to be final.
func Irreversible(effect wire.Effect) bool {
	return effect == wire.Sends || effect == wire.Deletes || effect == wire.Spends
}

// Call describes a call for the dialog when it is used with no server. The sentence is literal
// text and may be empty. The digest only tells that a call changed; it proves nothing.
func Call(id, tool, arguments string, effect wire.Effect, sentence string) wire.Call {
	if effect != wire.Reads && effect != wire.Changes && !Irreversible(effect) {
		effect = wire.Undeclared
	}
	call := wire.Call{
		ID: id, Tool: tool, Effect: effect, Irreversible: Irreversible(effect),
		Sentence: Sentence("", tool, ""), Doing: Doing("", tool, ""), Payload: Payload(arguments),
	}
	call.Pieces = len(call.Payload)
	if sentence = Statement(sentence); sentence != "" {
		call.Sentence = words.Plain(Marked(sentence))
	}
	if problem, bad := Check(arguments).(words.Phrase); bad { //nolint:errorlint // never wrapped
		call.Problem = &problem
	}
	sum := uint64(14695981039346656037) // FNV-1a
	for _, part := range []string{tool, string(effect), sentence, arguments} {
		for i := range len(part) {
			sum = (sum ^ uint64(part[i])) * 1099511628211
		}
		sum = (sum ^ 0x100) * 1099511628211
	}
	call.Digest = strconv.FormatUint(sum, 16)
	return call
}
