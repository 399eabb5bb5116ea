package view

import (
	"embed"
	"strings"
)

//go:embed style/*.css
var styleFiles embed.FS

// styleOrder lists the files in style/. Where two rules are equally specific, the later one wins.
var styleOrder = []string{"base", "controls", "icons", "header", "settings", "transcript", "markdown", "step", "composer", "payload", "dialog", "call", "media"}

// Style returns the widget's style sheet. The element's wasm never calls it, and so does not hold
// the text: its loader has a minified copy.
func Style() string {
	var sheet strings.Builder
	for _, name := range styleOrder {
		text, _ := styleFiles.ReadFile("style/" + name + ".css") // a test checks the list
		sheet.Write(text)
	}
	return sheet.String()
}
