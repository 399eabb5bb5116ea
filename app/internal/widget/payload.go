package widget

import ui "github.com/maxence-charriere/go-app/v10/pkg/app"

// handleSpelling handles the button that spells a call's values.
func handleSpelling(e *env, c *controls) {
	e.model.SpellPresses = map[string]int{}
	c.handle("spell", func(p press) {
		e.model.SpellPresses[p.id]++
		e.changed()
	})
}

// watchForTranslator tells the view when a page translator has rewritten a reply. Chrome's puts
// font elements in place of text nodes, and the view never draws one.
func watchForTranslator(e *env) {
	var observer ui.Value
	observer = e.window.Get("MutationObserver").New(e.callback(func(ui.Value) {
		if e.find(".yc-block font").Truthy() {
			e.model.Translated = true
			observer.Call("disconnect")
		}
	}))
	observer.Call("observe", e.find(".yc-log"), map[string]any{"childList": true, "subtree": true})
	e.cleanups = append(e.cleanups, func() { observer.Call("disconnect") })
}
