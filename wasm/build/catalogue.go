package main

import (
	"encoding/json"

	"github.com/yourcall/yourcall/app/words"
)

// catalogue returns every English sentence, in the form that the messages property takes.
func catalogue() ([]byte, error) {
	all := map[string]any{}
	for key, message := range words.English().Messages {
		if all[key] = message; len(message) == 1 {
			all[key] = message["other"]
		}
	}
	text, err := json.MarshalIndent(all, "", "  ")
	return append(text, '\n'), err
}
