package widget

import (
	"cmp"
	"encoding/json"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/view"
)

// choices is what the person has set. What they have not set follows the host's attributes.
type choices struct {
	// Alerts is by the name in a checkbox's data-setting.
	Alerts map[string]bool `json:"alerts,omitempty"`
	Speak  string          `json:"speak,omitempty"`
}

// settings handles the Settings panel, and joins the person's choices with the host's.
type settings struct {
	*env
	alerts *alerts

	config Config
	chosen choices
	stored string // what storage held when it was last read or written
}

func (s *settings) listen() {
	s.on(s.find(".yc-header"), "change", func(event ui.Value) {
		input := event.Get("target")
		switch name, on := data(input, "setting"), input.Get("checked").Truthy(); {
		case name == "":
		case name == "speak":
			s.choose(func() { s.chosen.Speak = data(input, "id") })
		case name == "notification" && on && !mayNotify(s.window):
			input.Set("checked", false) // until the browser agrees
			s.askToNotify()
		default:
			s.chooseAlert(name, on)
			if name == "sound" && on {
				s.alerts.chime.play()
			}
		}
	})
}

// askToNotify is the only place that asks for the permission, so its prompt never competes with a question.
func (s *settings) askToNotify() {
	api := s.window.Get("Notification")
	if !api.Truthy() {
		s.post(machine.Told{Key: "settings.notification.missing"})
		return
	}
	s.await(api.Call("requestPermission"), func(ui.Value, bool) {
		if mayNotify(s.window) {
			s.chooseAlert("notification", true)
		} else {
			s.post(machine.Told{Key: "settings.notification.refused"})
		}
	})
}

func (s *settings) chooseAlert(name string, on bool) {
	s.choose(func() {
		if s.chosen.Alerts == nil {
			s.chosen.Alerts = map[string]bool{}
		}
		s.chosen.Alerts[name] = on
	})
}

func (s *settings) choose(change func()) {
	s.read()
	change()
	text, _ := json.Marshal(s.chosen) // plain data
	saved := storeSettings(s.window, string(text))
	s.stored = storedSettings(s.window)
	if s.apply(); !saved {
		s.post(machine.Told{Key: "settings.unsaved"})
	}
}

func (s *settings) configure(c Config) {
	s.config = c
	s.read()
	s.apply()
}

// load takes up what the person has since chosen in another chat or tab, or in the browser's settings.
func (s *settings) load() {
	if s.read() || s.alertsOn() != s.model.Settings {
		s.apply()
	}
}

// read reports whether storage has changed. A choice that could not be stored stays until it does.
func (s *settings) read() bool {
	if s.model.DialogOnly { // which has no panel to turn an alert off in
		return false
	}
	text := storedSettings(s.window)
	if text == s.stored {
		return false
	}
	s.stored, s.chosen = text, choices{}
	_ = json.Unmarshal([]byte(text), &s.chosen) // what cannot be read follows the host
	return true
}

func (s *settings) alertsOn() view.Settings {
	on := func(name string) bool {
		wanted, chosen := s.chosen.Alerts[name]
		return wanted || !chosen && s.config.Notify
	}
	return view.Settings{Sound: on("sound"), Title: on("title"), Notification: on("notification") && mayNotify(s.window)}
}

func (s *settings) apply() {
	s.model.Settings = s.alertsOn()
	s.post(machine.Configured{Options: machine.Options{
		TypeAhead: s.config.TypeAhead, Speak: machine.Speech(cmp.Or(s.chosen.Speak, s.config.Speak)), Context: s.config.Context,
	}})
}
