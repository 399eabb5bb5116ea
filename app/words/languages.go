package words

import (
	"embed"
	"path"
)

// The linker leaves these files out of a program that does not call Translation, such as the wasm.
//
//go:embed languages/*.json
var translations embed.FS

// Languages returns the codes of the languages that are shipped beside English.
func Languages() []string { return []string{"ar", "de", "es", "ja"} }

// Translation returns a shipped language's messages as JSON, or nil if there is no such language.
func Translation(code string) []byte {
	text, _ := translations.ReadFile(path.Join("languages", code+".json"))
	return text
}

// TranslationFile is the name under which a language is served, beside the loader.
func TranslationFile(code string) string { return "yourcall-" + code + ".json" }
