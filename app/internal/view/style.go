package view

import (
	"embed"
	"strings"
)

//go:embed style/*.css
var styleFiles embed.FS

// styleOrder lists the files in style/. Where two rules are equally specific, the later one wins.
var styleOrder = []string{"base", "controls", "icons", "header", "settings", "transcript", "markdown", "pages", "step", "composer", "payload", "dialog", "call", "media"}

// shellOrder is the part of styleOrder that an empty chat needs.
var shellOrder = []string{"base", "controls", "icons", "header", "transcript", "composer", "media"}

// Style returns the widget's style sheet.
func Style() string { return joinStyles(styleOrder) }

// ShellStyle returns the part of the style sheet that the loader carries.
func ShellStyle() string { return joinStyles(shellOrder) }

func joinStyles(names []string) string {
	var sheet strings.Builder
	for _, name := range names {
		text, _ := styleFiles.ReadFile("style/" + name + ".css") // a test checks the list
		sheet.Write(text)
	}
	return sheet.String()
}
