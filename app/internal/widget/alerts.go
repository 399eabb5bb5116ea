package widget

import (
	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// alerts tells a person who may be elsewhere that a question waits.
type alerts struct {
	*env
	presence *presence
	chime    chime
	title    titleMark

	alerted      string   // the ID of the last question that got its sound and notification
	notification ui.Value // the one that is showing, or nil
	onClick      ui.Func
}

func newAlerts(e *env, presence *presence) *alerts {
	a := &alerts{env: e, presence: presence, chime: chime{page: e.page}, title: titleMark{page: e.page}}
	presence.returned = a.closeNotification
	a.onClick = e.callback(func(ui.Value) { e.window.Call("focus") })
	// A browser lets a page start audio only during a gesture, such as the one that sends a message.
	for _, name := range []string{"keydown", "click"} {
		e.onCapture(e.root, name, func(event ui.Value) {
			if e.model.Settings.Sound && (name == "click" || activates(event)) {
				a.chime.unlock()
			}
		})
	}
	e.cleanups = append(e.cleanups, a.closeNotification, a.chime.close, func() { a.title.set("") })
	// A notification would outlast the page, and with it any way to take it back.
	e.on(e.window, "pagehide", func(ui.Value) { a.closeNotification() })
	return a
}

// sync brings the alerts in line with the question.
func (a *alerts) sync() {
	on, question := a.model.Settings, a.model.Machine.WaitingQuestion()
	if question != "" && on.Title {
		a.title.set(a.model.Say("notify.title"))
	} else {
		a.title.set("")
	}
	if question != a.alerted {
		a.closeNotification()
	}
	if question == "" || question == a.alerted {
		return
	}
	a.alerted = question
	away := a.presence.away()
	// Consent is asked as the person presses Send, so it needs no sound to be noticed.
	if on.Sound && (away || a.model.Machine.State != machine.AwaitingConsent) {
		a.chime.play()
	}
	if on.Notification && away {
		a.notify(question)
	}
}

func mayNotify(window ui.Value) bool {
	api := window.Get("Notification")
	return api.Truthy() && api.Get("permission").String() == "granted"
}

// notify names nothing of the call: a notification is seen on a locked screen, and kept by the system.
func (a *alerts) notify(question string) {
	heading := a.model.Say("notify.heading", "agent", a.model.AgentSubject())
	// It throws on Android, where only a service worker may notify. The tag merges those of several tabs.
	attempt(func() {
		a.notification = a.window.Get("Notification").New(heading, map[string]any{"tag": "yourcall:" + question})
		a.notification.Set("onclick", a.onClick)
	})
}

func (a *alerts) closeNotification() {
	if a.notification != nil {
		a.notification.Set("onclick", nil)
		a.notification.Call("close")
		a.notification = nil
	}
}
