package view

import (
	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// Settings is what the Settings panel shows: the person's choices, or else the host's.
type Settings struct {
	Sound, Title, Notification bool
}

func (m *Model) settings() ui.UI {
	choice := func(label string, on bool, input ...string) ui.UI {
		return el("label", attrs{"class", "yc-check"}, el("input", append(input, "checked", boolean(on))), ui.Text(label))
	}
	box := func(name string, on bool) ui.UI {
		return choice(m.Say("settings."+name), on, "type", "checkbox", "data-setting", name)
	}
	speak := m.Machine.Speak
	if speak != machine.WholeReply && speak != machine.Silent {
		speak = machine.BySentence
	}
	radio := func(how machine.Speech) ui.UI {
		return choice(m.Say("settings.speak."+string(how)), how == speak, "type", "radio", "name", m.id("speak"), "data-setting", "speak", "data-id", string(how))
	}
	group := func(legend string, choices ...ui.UI) ui.UI {
		return el("fieldset", nil, text("legend", "yc-label", legend), div("yc-choices", choices...))
	}
	s := m.Settings
	return el("div", attrs{"class", "yc-panel yc-settings", "role", "group", "aria-label", m.Say("settings")},
		group(m.Say("settings.notify"), box("sound", s.Sound), box("title", s.Title), box("notification", s.Notification)),
		group(m.Say("settings.speak"), radio(machine.BySentence), radio(machine.WholeReply), radio(machine.Silent)),
	)
}
