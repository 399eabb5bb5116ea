// Package view draws the widget with go-app. It attaches no handlers: a control names its action
// in data-do and its subject in data-id, and the widget reads both from the element that was
// pressed. So a button's label and its meaning cannot come apart, as a stale closure would allow.
package view

import (
	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/transcript"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Model is all that the view shows.
type Model struct {
	Machine     machine.Machine
	Transcript  transcript.Transcript
	Permissions []wire.Permission
	Suggestions []wire.Suggestion
	// HostSuggestions, unless it is nil, takes the place of Suggestions.
	HostSuggestions []string
	Catalogue       words.Catalogue
	AgentName       string
	// Prefix starts every id attribute, since a go-app host shares its document with the widget.
	Prefix string
	// DialogOnly shows the dialog with no chat around it.
	DialogOnly bool
	// Panel is the action whose panel is open under the header, if any.
	Panel    string
	Settings Settings
	// Conversation is the ID of the chat that is shown.
	Conversation string
	// Chats is the list in the Chats panel, and ChatsNote what stands there when it is empty.
	Chats     []Chat
	ChatsNote words.Phrase
	// ResolveLink returns where a reply's relative link leads, or "" if it may not be followed.
	ResolveLink func(address string) string
	// ScrolledUp means that the end of the transcript is off screen.
	ScrolledUp bool
	// EarlierAsked means that earlier messages have been asked for.
	EarlierAsked bool
	// SpellPresses counts, by a call's digest, how often the person has asked to have it spelled.
	SpellPresses map[string]int
	// Translated means that a page translator has been seen at work in a reply.
	Translated bool

	// Version changes with anything but the transcript, and WordingVersion with the wording.
	Version, WordingVersion int

	tail   tail
	speech speech
	pace   pace
	// blocksDrawn gives each block a key of its own while the page is translated.
	blocksDrawn int
}

// Render draws the whole widget.
func (m *Model) Render() ui.UI {
	m.tail = tail{}
	if m.DialogOnly {
		return el("div", attrs{"class", "yc yc-alone"},
			div("yc-status-home yc-hidden"), m.memo("", m.Version, m.dialog))
	}
	return el("div", attrs{"class", "yc", "part", "chat", "data-state", string(m.Machine.State)},
		m.memo("", m.Version, m.header),
		m.transcript(),
		m.memo("", m.Version, m.footer),
		m.memo("", m.Version, m.dialog),
	)
}

// Say returns a message of the catalogue.
func (m *Model) Say(key string, pairs ...string) string {
	return m.Catalogue.Say(words.New(key, pairs...))
}

func (m *Model) id(name string) string { return m.Prefix + name }

func (m *Model) agent(fallback string) string {
	if m.AgentName != "" {
		return m.AgentName
	}
	return m.Say(fallback)
}

// AgentSubject returns the agent's name, as the subject of a sentence.
func (m *Model) AgentSubject() string { return m.agent("agent.subject") }
