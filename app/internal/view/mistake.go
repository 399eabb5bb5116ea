package view

import (
	"slices"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// tellAgent is the second way to deny a proposal that has nothing to allow. It lets the agent mend its call.
func (m *Model) tellAgent(asking []machine.Item) ui.UI {
	return when(m.mayTell(asking), func() ui.UI {
		return button("tell", m.Say("mistake.tell"), "part", "button deny")
	})
}

func (m *Model) mayTell(asking []machine.Item) bool {
	sound := func(item machine.Item) bool { return item.Problem == nil }
	return m.Machine.Question.Complete && !m.DialogOnly && len(asking) > 0 && !slices.ContainsFunc(asking, sound)
}

// retryReply follows the notice of a reply that was empty, refused or cut.
func (m *Model) retryReply() ui.UI {
	return when(m.Machine.FellShort(), func() ui.UI {
		return button("retry", m.Say("composer.retry"), "class", "yc-retry", "part", "button retry")
	})
}
