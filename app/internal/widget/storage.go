package widget

import (
	"encoding/json"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// What a widget stores. A tab that is reloaded after an upgrade still has these keys. The loader writes
// draftKey too, if the page goes before the program has started.
const (
	conversationKey = "conversation"
	draftKey        = "draft"
	openedKey       = "opened"
	progressKey     = "progress"
	refusalsKey     = "refusals"
	userKey         = "user"
	// begunKey is there if the conversation has entries. The loader reads it, and refusalsKey, to learn
	// that a hidden chat must load.
	begunKey = "begun"
	// settingsKey is a whole key. A person's settings hold for every chat and tab of a site.
	settingsKey = "yourcall:settings"
)

// storage keeps what must survive a reload, in sessionStorage. A browser may deny a page that, and
// then the widget starts afresh on each load.
type storage struct {
	window ui.Value
	// server and name tell this widget's keys from those of others in the page.
	server, name string
}

func (s *storage) fullKey(key string) string {
	return "yourcall:" + s.server + ":" + s.name + ":" + key
}

// set stores a value, or removes the key if the value is empty.
func (s *storage) set(key, value string) {
	attempt(func() {
		if session := storageArea(s.window, "sessionStorage"); value == "" {
			session.Call("removeItem", s.fullKey(key))
		} else {
			session.Call("setItem", s.fullKey(key), value)
		}
	})
}

func (s *storage) get(key string) (value string) {
	attempt(func() {
		if stored := storageArea(s.window, "sessionStorage").Call("getItem", s.fullKey(key)); stored.Truthy() {
			value = stored.String()
		}
	})
	return value
}

// noteBegun keeps begunKey up to date with an event from the server.
func (s *storage) noteBegun(event wire.Event) {
	if len(event.Entries) > 0 {
		s.set(begunKey, "1")
	} else if event.Type == wire.Snapshot {
		s.set(begunKey, "")
	}
}

// setRefusals stores each Deny, Stop and Revoke that the server has not acknowledged, and the turns
// that a Stop just after a reload must name.
func (s *storage) setRefusals(kept machine.StoreRefusals) {
	var text []byte
	if len(kept.Refusals)+len(kept.UnconfirmedAllows)+len(kept.Open.Turns) > 0 {
		text, _ = json.Marshal(kept) // plain data
	}
	s.set(refusalsKey, string(text))
}

func (s *storage) refusals() (kept machine.RefusalsRestored) {
	_ = json.Unmarshal([]byte(s.get(refusalsKey)), &kept) // usually there are none
	return kept
}

// storeSettings uses sessionStorage only where localStorage is refused, and reports whether either took them.
func storeSettings(window ui.Value, text string) bool {
	if !attempt(func() { storageArea(window, "localStorage").Call("setItem", settingsKey, text) }) {
		return attempt(func() { storageArea(window, "sessionStorage").Call("setItem", settingsKey, text) })
	}
	attempt(func() { storageArea(window, "sessionStorage").Call("removeItem", settingsKey) })
	return true
}

func storedSettings(window ui.Value) (text string) {
	for _, area := range []string{"localStorage", "sessionStorage"} {
		attempt(func() {
			if stored := storageArea(window, area).Call("getItem", settingsKey); stored.Truthy() {
				text = stored.String()
			}
		})
	}
	return text
}

// storageArea panics where the browser blocks storage. Get would let the getter's exception end the
// program, since Go catches only those of a call.
func storageArea(window ui.Value, name string) ui.Value {
	return window.Get("Reflect").Call("get", window, name)
}
