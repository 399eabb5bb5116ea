// Package widget joins the machine to a page: it turns DOM and socket events into the machine's,
// has the view drawn, and carries out the effects.
package widget

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/view"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Config is what a host sets.
type Config struct {
	Server, Conversation, Token string
	// Name tells this widget's conversation and draft from others' in sessionStorage.
	Name      string
	AgentName string
	Speak     string
	TypeAhead bool
	Messages  map[string]words.Message
}

// link is where requests go: a socket, or the dialog's own stand-in for a server.
type link interface {
	send(wire.Request)
	// redial replaces a connection that may be dead.
	redial()
	close()
}

// Widget is one chat, or one dialog used alone.
type Widget struct {
	Model view.Model

	page
	config       Config
	conversation string
	link         link
	stage        stage
	log          log
	keys         keys
	gesture      gesture
	draft        ui.Value
	// sights watches headings and the ends of payloads, and sizes the dialog's content.
	sights, sizes ui.Value

	draw           func(then func())
	drawing, dirty bool
	effects        []machine.Effect
	drawnStamp     int
	rehearsed      bool
}

// Start brings a drawn Model to life. Events are fired at host. Draw must bring the DOM up to date
// with the Model, at once or later, and then call its argument.
func (w *Widget) Start(root, host ui.Value, draw func(then func())) {
	w.page, w.draw = newPage(root, host), draw
	w.Model.Prefix = "yc" + w.random(4) + "-"
	w.Model.Machine = machine.New(w.random(12), machine.Options{})
	w.adopt(view.Style)
	host.Call("setAttribute", "data-state", string(machine.Idle))
	w.setStage()
	w.listenToGestures()
	w.listenToControls()
	w.listenToDialog()
	w.listenToFields()
	if w.Model.Alone {
		w.link = &alone{w: w}
		w.post(machine.Received{Event: wire.Event{Type: wire.Snapshot, State: &wire.State{Phase: wire.Idle}}})
		return
	}
	w.listenToComposer()
	w.watchLog()
}

// Configure applies the host's settings. It connects the first time, and again if it must.
func (w *Widget) Configure(c Config) {
	old := w.config
	w.config = c
	if lang := w.language(); !reflect.DeepEqual(c.Messages, old.Messages) || c.AgentName != old.AgentName || lang != w.lang || w.Model.Edition == 0 {
		w.lang = lang
		w.Model.Catalogue, w.Model.AgentName = w.catalogue(c.Messages), c.AgentName
		w.Model.Edition++
	} else if reflect.DeepEqual(c, old) {
		return
	}
	w.post(machine.Configured{Options: machine.Options{TypeAhead: c.TypeAhead, Speak: machine.Speech(c.Speak)}})
	switch {
	case w.Model.Alone:
	case w.link == nil:
		w.restoreRefusals()
		w.switchTo(w.chosenConversation())
		w.restoreDraft(w.recall("draft"))
	case c.Server != old.Server:
		w.restoreRefusals()
		w.switchTo(w.chosenConversation())
	case c.Conversation != old.Conversation && c.Conversation != w.conversation:
		w.switchTo(w.chosenConversation())
	case c.Token != old.Token:
		w.post(machine.Reconnecting{})
		w.open(w.conversation)
	}
}

// catalogue lays the host's messages over English. Another language does not get English's number
// words or plural rules: a message that it lacks comes out as the phrase's own English text.
func (w *Widget) catalogue(messages map[string]words.Message) words.Catalogue {
	if len(messages) == 0 {
		return words.English()
	}
	if w.lang == "" || w.lang == "en" || strings.HasPrefix(w.lang, "en-") {
		merged := maps.Clone(words.English().Messages)
		maps.Copy(merged, messages)
		return words.Catalogue{Messages: merged}
	}
	c := words.Catalogue{Messages: messages}
	attempt(func() {
		rules := w.window.Get("Intl").Get("PluralRules").New(w.lang)
		c.Plural = func(count int) string { return rules.Call("select", count).String() }
	})
	return c
}

// Send sends a message for the host, and leaves the person's draft alone.
func (w *Widget) Send(text string) { w.post(machine.Posted{Text: text}) }

// Stop ends the turn. It can withdraw a question but never answers one with yes.
func (w *Widget) Stop() { w.post(machine.Stopped{}) }

// Reset starts a new conversation. The old one is stopped, and stays in the journal.
func (w *Widget) Reset() {
	w.post(machine.Abandoned{})
	id := w.random(16)
	if w.config.Conversation == "" {
		w.remember("conversation", id)
	}
	w.switchTo(id)
}

// Close lets go of everything in the page. An open question stays open on the server.
func (w *Widget) Close() {
	if w.link != nil {
		w.link.close()
	}
	if !w.Model.Alone {
		w.saveDraft()
	}
	w.leaveStage()
	w.release()
}

func (w *Widget) chosenConversation() string {
	if w.config.Conversation != "" {
		return w.config.Conversation
	}
	id := w.recall("conversation")
	if id == "" {
		id = w.random(16)
		w.remember("conversation", id)
	}
	return id
}

func (w *Widget) switchTo(conversation string) {
	w.Model.Transcript.Apply(wire.Event{Type: wire.Snapshot})
	w.Model.Panel, w.Model.Paged = "", false
	w.post(machine.Switched{Conversation: conversation})
	w.open(conversation)
}

func (w *Widget) open(conversation string) {
	if w.link != nil {
		w.link.close()
	}
	changed := conversation != w.conversation
	s := &socket{w: w}
	w.link, w.conversation = s, conversation
	s.dial()
	if changed {
		w.fire("conversation", map[string]any{"id": conversation})
	}
}

// receive takes an event from the server.
func (w *Widget) receive(event wire.Event) {
	m := &w.Model
	m.Transcript.Apply(event)
	switch event.Type {
	case wire.Alive:
		return
	case wire.Snapshot:
		m.Permissions, m.Suggestions, m.Paged = event.Permissions, event.Suggestions, false
	case wire.PermissionsChanged:
		m.Permissions = event.Permissions
	case wire.EntriesChanged:
		w.trimLog(event.Entries)
	case wire.Payload:
		if event.Part != nil && len(event.Part.Pieces) > 0 {
			w.fetchStep(event.Part.Call)
		}
	}
	asks := event.State != nil && event.State.Phase == wire.AwaitingConfirm || event.Type == wire.Rejected
	w.post(machine.Received{Event: event, Typing: asks && !m.Alone && w.typing()})
	if !w.rehearsed && m.Machine.State == machine.Streaming {
		// The wait for a model's first token is time to spare.
		w.rehearsed = true
		w.after(0, m.Rehearse)
	}
}

// post runs an event through the machine. Requests leave at once; other effects wait for the view.
func (w *Widget) post(event machine.Event) {
	var effects []machine.Effect
	w.Model.Machine, effects = w.Model.Machine.Update(event)
	for _, effect := range effects {
		switch effect := effect.(type) {
		case machine.Request:
			w.link.send(effect.Request)
		case machine.Redial:
			w.link.redial()
		case machine.Keep:
			w.keepRefusals(effect)
		case machine.ClearDraft:
			w.setDraft("") // before the next key can land in it
		default:
			w.effects = append(w.effects, effect)
		}
	}
	switch event := event.(type) {
	case machine.Spoken, machine.Shown, machine.Typed: // nothing on screen changes
		if !w.drawing {
			w.perform()
			return
		}
	case machine.Received:
		if event.Type == wire.TextAdded && (event.Text == nil || event.Text.Unfinished == nil) {
			w.redraw()
			return
		}
	}
	w.changed()
}

// changed has everything drawn again but the transcript's unchanged entries.
func (w *Widget) changed() {
	w.Model.Stamp++
	w.redraw()
}

func (w *Widget) redraw() {
	if w.dirty = true; w.drawing || w.released {
		return
	}
	w.drawing, w.dirty = true, false
	focused := w.focused()
	inPanel := focused.Truthy() && w.Model.Panel == "permissions" && data(focused, "do") == "revoke"
	w.noteScroll()
	w.draw(func() {
		if w.released {
			return
		}
		w.followReason(focused)
		if focused.Truthy() && !focused.Get("isConnected").Bool() && !w.anyFocus() && !slices.ContainsFunc(w.effects, movesFocus) {
			w.post(machine.ControlGone{InPermissions: inPanel})
		}
		if focused.Truthy() && !focused.Get("isConnected").Bool() {
			w.holdStatus(quiet, true) // focus is about to move, which would cut the status short
		}
		w.perform()
		changed := w.drawnStamp != w.Model.Stamp
		if w.drawnStamp = w.Model.Stamp; changed {
			w.watchDialog()
			w.keepProgress()
		}
		if w.followLog(); changed {
			w.notePointed()
		}
		if w.drawing = false; w.dirty {
			w.redraw()
		}
	})
}

func movesFocus(effect machine.Effect) bool {
	switch effect.(type) {
	case machine.Focus, machine.OpenDialog, machine.CloseDialog:
		return true
	}
	return false
}
