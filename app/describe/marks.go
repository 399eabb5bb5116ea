package describe

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Marks yields text in runs. A run with true stands for characters that cannot be seen or that
// change the direction of their neighbours, each written like ⟨U+202E⟩. Those that an emoji or a
// script needs, in the place where it needs them, are left alone.
func Marks(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		var marks []byte
		start, before := 0, ' '
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			if r == '🏴' {
				size += flagTags(text[at+size:])
			}
			invalid := r == utf8.RuneError && size == 1
			if invalid || unseen(r) && !needed(before, r, text[at+size:]) {
				if start < at && !yield(text[start:at], false) {
					return
				}
				hex := strings.ToUpper(strconv.FormatInt(int64(r), 16))
				marks = append(marks, "⟨U+"+"000"[min(3, len(hex)-1):]+hex+"⟩"...)
				start, r = at+size, ' '
			} else if len(marks) > 0 {
				if !yield(string(marks), true) {
					return
				}
				marks = marks[:0]
			}
			at, before = at+size, r
		}
		if len(marks) > 0 {
			yield(string(marks), true)
		} else if start < len(text) {
			yield(text[start:], false)
		}
	}
}

// Marked is the runs of Marks, joined.
func Marked(text string) string {
	var out strings.Builder
	for run := range Marks(text) {
		out.WriteString(run)
	}
	return out.String()
}

func unseen(r rune) bool {
	switch {
	case r <= 0xA0:
		return r < ' ' && r != '\t' && r != '\n' || r >= 0x7F
	case r == 0x2028, r == 0x2029, r == 0x2800, r == 0xFFFC, r == 0x1D159:
		return true // line and paragraph separators; blank Braille, object and note head
	}
	return unicode.In(r, unicode.Cf, unicode.Co, unicode.Zs, unicode.Variation_Selector,
		unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// needed reports whether an unseen character does its ordinary job between its neighbours.
func needed(before, r rune, rest string) bool {
	after, _ := utf8.DecodeRuneInString(rest)
	han := 0x3400 <= before && before <= 0x9FFF || 0x20000 <= before && before <= 0x323AF
	switch {
	case r == '\r':
		return after == '\n'
	case r == 0x200C, r == 0x200D: // the joiners
		inEmoji := r == 0x200D && (before == 0xFE0F || emoji(before)) && emoji(after)
		return inEmoji || joins(before)
	case r == 0xFE0E, r == 0xFE0F: // text or emoji style; U+20E3 makes a keycap
		return emoji(before) || after == 0x20E3 && strings.ContainsRune("0123456789#*", before)
	case 0xFE00 <= r && r <= 0xFE02, 0xE0100 <= r && r <= 0xE011F: // a form of an ideograph
		return han
	case 0x180B <= r && r <= 0x180F: // a form of a Mongolian letter
		return 0x1820 <= before && before <= 0x18AA
	case r == 0x3000: // the space of Chinese and Japanese
		return han || 0x3001 <= before && before <= 0x30FF
	}
	return false
}

func emoji(r rune) bool {
	return 0x1F000 <= r && r <= 0x1FAFF || 0x2190 <= r && r <= 0x2BFF && r != 0x2800 ||
		strings.ContainsRune("©®‼⁉™ℹ〰〽㊗㊙", r)
}

// joins covers the scripts that spell with joiners: Arabic to Sinhala, Myanmar, Khmer, Mongolian.
func joins(r rune) bool {
	return 0x620 <= r && r <= 0xDFF || 0x1000 <= r && r <= 0x109F || 0x1780 <= r && r <= 0x18AA && !unseen(r)
}

// flagTags measures the tag characters that make a black flag England's, Scotland's or Wales's.
// Any others would carry hidden text.
func flagTags(text string) int {
	for _, region := range []string{"gbeng\x7f", "gbsct\x7f", "gbwls\x7f"} {
		tags := strings.Map(func(r rune) rune { return 0xE0000 + r }, region)
		if strings.HasPrefix(text, tags) {
			return len(tags)
		}
	}
	return 0
}
