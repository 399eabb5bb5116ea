package widget

import (
	"slices"
	"strings"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/words"
)

// FetchTranslation returns a value for Config.Translation, for a host that has no loader to supply one.
// It is empty until the server has sent the page's language, and arrived is called when it has.
func (w *Widget) FetchTranslation(server string, arrived func()) string {
	code, _, _ := strings.Cut(strings.ToLower(w.page.language()), "-")
	if !slices.Contains(words.Languages(), code) {
		return ""
	}
	address := strings.TrimSuffix(server, "/") + "/" + words.TranslationFile(code)
	text, asked := w.translations[address]
	if !asked {
		w.translations[address] = ""
		w.page.await(w.page.window.Call("fetch", address), func(response ui.Value, ok bool) {
			if !ok || !response.Get("ok").Bool() {
				return
			}
			w.page.await(response.Call("text"), func(body ui.Value, ok bool) {
				if ok {
					w.translations[address] = body.String()
					arrived()
				}
			})
		})
	}
	return text
}
