// Package widget joins the machine to a page: it turns DOM and socket events into the machine's,
// has the view drawn, and performs the machine's effects.
//
// Widget only connects the parts. Each part is a type in a file of its own, with its own state: it
// embeds *env, listens to its elements, and names the controls that it handles with controls.handle.
// A new part is made in Start, and gets its effects in Widget.perform.
package widget

import (
	"cmp"
	"reflect"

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
	Notify    bool
	// Context is a JSON object, as text, that goes with each message.
	Context string
	// Suggestions, unless it is nil, takes the place of the server's.
	Suggestions []string
	// Links has the paths that a reply's relative links may lead under, with spaces between them.
	Links    string
	Messages map[string]words.Message
	// Translation is a shipped language's messages as JSON. Messages take their place, key by key.
	Translation string
}

// link is where requests go: a socket, or the stand-in for a server that ask() uses.
type link interface {
	send(wire.Request)
	// redial replaces a connection that may be dead.
	redial()
	close()
}

// env is what every part works with.
type env struct {
	*page
	model *view.Model
	// post runs an event through the machine.
	post func(machine.Event)
	// changed has the view drawn again, after a part has changed the model itself.
	changed func()
	// socket is the one that had the latest snapshot.
	socket *socket
}

// announce has the status say a sentence that holds only in the present state.
func (e *env) announce(key string) { e.post(machine.Announced{Phrase: words.New(key)}) }

// Widget is one chat, or one dialog used alone.
type Widget struct {
	Model view.Model
	// MountAside, if set, makes the elements of a view without putting them in the page.
	MountAside func(ui.UI)

	// early is the socket that DialEarly opened, until the first connection takes it.
	early ui.Value

	page      *page
	env       *env
	config    Config
	language  string
	user      string // as the server last named them
	link      link
	drawing   drawing
	warmedUp  bool
	countdown int // the timer of the latest machine.Countdown
	// translations has what FetchTranslation has asked for, by address.
	translations map[string]string

	storage  *storage
	status   *status
	prose    *prose
	events   *hostEvents
	gestures *gestures
	focus    *focus
	fields   *fields
	dialog   *dialog
	composer *composer
	scroller *scroller
	pages    *pages
	copier   *copier
	settings *settings
	alerts   *alerts
	chats    *chats
	tools    pageTools
	results  results
}

// Start makes a Model that has been drawn respond to input. Events are fired at host. Draw must bring
// the DOM up to date with the Model, at once or later, and then call its argument.
func (w *Widget) Start(root, host ui.Value, draw func(then func())) {
	w.page, w.drawing.draw = newPage(root, host), draw
	w.translations = map[string]string{}
	w.Model.Prefix = "yc" + randomID(4) + "-"
	w.Model.Machine = machine.New(randomID(12), machine.Options{})
	host.Call("setAttribute", "data-state", string(machine.Idle))

	e := &env{page: w.page, model: &w.Model, post: w.post, changed: w.changed}
	w.env = e
	focusMoving := func() bool { return w.focus.detour != nil }
	w.storage = &storage{window: w.page.window}
	w.prose = &prose{page: w.page}
	w.status = newStatus(e, w.prose, focusMoving)
	w.events = &hostEvents{env: e, blocked: focusMoving}
	w.gestures = newGestures(e, func() bool { return w.dialog.isOpen }, focusMoving)
	w.focus = newFocus(e, w.status, w.events, w.gestures)
	controls := newControls(e)
	handleSpelling(e, controls)
	w.fields = newFields(e, controls, w.storage)
	w.dialog = newDialog(e, controls, w.fields, w.focus, w.status, w.prose)
	w.composer = &composer{env: e, storage: w.storage}
	w.scroller = &scroller{env: e, send: func(r wire.Request) { w.link.send(r) }}
	w.pages = &pages{env: e, scroller: w.scroller, status: w.status, redraw: w.redraw}
	w.copier = &copier{env: e, prose: w.prose}
	w.alerts = newAlerts(e, newPresence(e, w.status))
	w.settings = &settings{env: e, alerts: w.alerts}
	w.chats = &chats{env: e, storage: w.storage}
	if w.Model.DialogOnly {
		w.link = &standIn{page: w.page, receive: w.receive}
		w.post(machine.Received{Event: wire.Event{Type: wire.Snapshot, State: &wire.State{Phase: wire.Idle}}})
		return
	}
	watchForTranslator(e)
	w.composer.listen(controls)
	w.scroller.listen(controls)
	w.pages.listen(controls)
	w.copier.listen(controls)
	w.settings.listen()
	handleHeader(e, controls, w.settings, w.chats, w.open)
	handleLinks(e, w.events, func() string { return w.config.Links })
	handleEntries(e, controls)
}

// DialEarly opens a socket before Start, so that its handshake and the first draw take place together.
// Configure must follow in the same task, with the same server.
func (w *Widget) DialEarly(document ui.Value, server string) { w.early = openSocket(document, server) }

// AdoptStyle adds the widget's style sheet to the page, until Close. In the element, the loader does
// that instead.
func (w *Widget) AdoptStyle() { w.page.adoptStyle(view.Style()) }

// Configure applies the host's settings. It connects the first time, and again if it must.
func (w *Widget) Configure(c Config) {
	old := w.config
	w.config = c
	w.storage.server, w.storage.name = c.Server, c.Name
	if lang := w.page.language(); !reflect.DeepEqual(c.Messages, old.Messages) || c.Translation != old.Translation ||
		c.AgentName != old.AgentName || lang != w.language || w.Model.WordingVersion == 0 {
		w.language = lang
		w.Model.Catalogue, w.Model.AgentName = catalogue(w.page, lang, overTranslation(c.Translation, c.Messages)), c.AgentName
		w.Model.WordingVersion++
	} else if reflect.DeepEqual(c, old) {
		return
	}
	if w.Model.HostSuggestions = c.Suggestions; c.Links != old.Links {
		w.Model.WordingVersion++
	}
	w.settings.configure(c)
	switch {
	case w.Model.DialogOnly:
	case w.link == nil:
		w.chats.restore()
		w.post(w.storage.refusals())
		w.switchTo(w.chosenConversation())
		w.composer.restore(w.storage.get(draftKey))
	case c.Server != old.Server:
		w.chats.restore()
		w.post(w.storage.refusals())
		w.switchTo(w.chosenConversation())
	case c.Conversation != old.Conversation && c.Conversation != w.Model.Conversation:
		w.switchTo(w.chosenConversation())
	case c.Token != old.Token:
		w.post(machine.Reconnecting{})
		w.connect(w.Model.Conversation)
	}
}

// Send sends a message for the host, and leaves the person's draft alone.
func (w *Widget) Send(text string) { w.post(machine.Posted{Text: text}) }

// Stop ends the turn. It can withdraw a question but never answers one with yes.
func (w *Widget) Stop() { w.post(machine.Stopped{}) }

// Reset starts a new conversation. The old one is stopped, and stays in the journal.
func (w *Widget) Reset() { w.open(view.Chat{}) }

// SetTools replaces the tools that the page runs itself.
func (w *Widget) SetTools(tools []Tool) { w.tools.set(tools) }

// Conversations calls done with the person's chats, the latest first, or with why they cannot be listed.
func (w *Widget) Conversations(done func(list []wire.Conversation, problem string)) {
	w.chats.list(func(list []wire.Conversation, problem *words.Phrase) {
		if problem != nil {
			done(nil, w.Model.Catalogue.Say(*problem))
		} else {
			done(list, "")
		}
	})
}

// open stops the conversation's turn, and leaves it for an earlier chat or, with no ID, a new one.
func (w *Widget) open(chat view.Chat) {
	w.post(machine.ChatLeft{For: chat.Title})
	w.startConversation(cmp.Or(chat.ID, randomID(16)))
}

func (w *Widget) startConversation(id string) {
	if w.config.Conversation == "" {
		w.storage.set(conversationKey, id)
	}
	w.switchTo(id)
}

// Ask opens the dialog. Done gets a verdict for each call, in order, once the dialog has closed.
func (w *Widget) Ask(calls []Call, done func(verdicts []any)) { w.link.(*standIn).ask(calls, done) }

// Close removes the widget's listeners, timers and socket. An open question stays open on the server.
func (w *Widget) Close() {
	if w.link != nil {
		w.link.close()
	}
	if !w.Model.DialogOnly {
		w.composer.save()
	}
	w.dialog.remove()
	w.page.release()
	w.chats.lost()
}

func (w *Widget) chosenConversation() string {
	if w.config.Conversation != "" {
		return w.config.Conversation
	}
	id := w.storage.get(conversationKey)
	if id == "" {
		id = randomID(16)
		w.storage.set(conversationKey, id)
	}
	return id
}

func (w *Widget) switchTo(conversation string) {
	w.Model.Transcript.Apply(wire.Event{Type: wire.Snapshot})
	w.Model.Panel, w.Model.EarlierAsked, w.results = "", false, results{}
	w.post(machine.Switched{Conversation: conversation})
	w.connect(conversation)
}

func (w *Widget) connect(conversation string) {
	if w.link != nil {
		w.link.close()
	}
	changed := conversation != w.Model.Conversation
	s := &socket{
		page: w.page, server: w.config.Server, token: w.config.Token, conversation: conversation, conn: w.early, onHello: w.warmUp,
		noteUser: w.noteUser, deliver: w.receive, post: w.post, onConnect: w.connected, onDisconnect: w.tools.disconnected,
	}
	w.link, w.Model.Conversation, w.early = s, conversation, nil
	s.dial()
	if changed {
		w.events.fire("conversation", map[string]any{"id": conversation})
	}
}
