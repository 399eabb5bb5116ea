package view

import _ "embed"

// Style is the widget's style sheet.
//
//go:embed style.css
var Style string
