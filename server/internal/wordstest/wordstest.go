// Package wordstest lets a test see which words of a sentence a host can replace.
package wordstest

import (
	"regexp"
	"strings"

	"github.com/yourcall/yourcall/app/words"
)

var argument = regexp.MustCompile(`\{\w+\}`)

// Capitals says a phrase with every message of the catalogue replaced by the same in capitals.
// What is left in small letters is out of a host's reach.
func Capitals(p words.Phrase) string {
	messages := map[string]words.Message{}
	for key, forms := range words.English().Messages {
		messages[key] = words.Message{}
		for category, form := range forms {
			messages[key][category] = argument.ReplaceAllStringFunc(strings.ToUpper(form), strings.ToLower)
		}
	}
	return words.Catalogue{Messages: messages}.Say(p)
}
