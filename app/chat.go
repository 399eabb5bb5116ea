// Package app is the yourcall chat as a go-app component.
//
//	import yourcall "github.com/yourcall/yourcall/app"
//
//	func (p *page) Render() app.UI {
//		return app.Main().Body(&yourcall.Chat{Server: "https://agent.example.com"})
//	}
//
// The chat fires the same DOM events as <yourcall-chat>, and they bubble, so a parent can listen
// with On("yourcall-transition", ...).
package app

import (
	"errors"
	"strings"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/widget"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Chat is the composer, the transcript and the approval dialog. Its fields may change at any time.
type Chat struct {
	ui.Compo

	// Server is the address of a yourcall server. Empty means the page's own origin.
	Server string
	// Conversation is the conversation to show. Empty means one of the chat's own, kept in
	// sessionStorage under Name. Two chats on one page need different names.
	Conversation, Name string
	Token              string
	AgentName          string
	// Speak is how prose is spoken: "sentences" (the default), "reply" or "off".
	Speak string
	// TypeAhead keeps the composer editable during a reply.
	TypeAhead bool
	// Notify turns on a sound, a mark in the tab's title and a system notification for a waiting
	// question. Like Speak, it gives way to what the person chooses under Settings.
	Notify bool
	// Context goes with each message, as a JSON object of at most 16 KB, to tell the agent where the person is.
	Context map[string]any
	// Suggestions are the first messages that an empty chat offers. Nil means the server's.
	Suggestions []string
	// Links are the paths, such as "/orders", under which a reply's relative links work.
	Links []string
	// Tools are those that this page runs itself.
	Tools []Tool
	// Messages replaces any of the catalogue's sentences. The others are in the language of the
	// page's lang attribute, if the server has it, or else in English.
	Messages map[string]words.Message
	// Ref, if set, is given the Chat to call its methods on. go-app keeps the first Chat
	// that a Render returns, and only copies the fields of later ones to it.
	Ref **Chat

	widget *widget.Widget
	live   bool
	// declared has each of Tools as JSON, as the widget was last given it.
	declared []string
}

// Render implements app.Composer.
func (c *Chat) Render() ui.UI {
	if c.widget == nil {
		c.widget = &widget.Widget{}
		c.widget.Model.Machine.State, c.widget.Model.Catalogue = machine.Idle, words.Catalogue{Messages: c.Messages}
	}
	return c.widget.Model.Render()
}

// OnMount implements app.Mounter.
func (c *Chat) OnMount(ctx ui.Context) {
	c.widget.Start(c.JSValue(), c.JSValue(), func(then func()) {
		// Deferred work sees the new DOM, but runs only once something has been dispatched.
		ctx.Dispatch(func(ctx ui.Context) { ctx.Defer(func(ui.Context) { then() }) })
	})
	c.widget.AdoptStyle()
	c.live = true
	c.OnUpdate(ctx)
}

// OnUpdate implements app.Updater.
func (c *Chat) OnUpdate(ctx ui.Context) {
	if c.Ref != nil {
		*c.Ref = c
	}
	if c.live {
		var context []byte
		if c.Context != nil {
			context = wire.Marshal(c.Context)
		}
		c.declareTools(ctx)
		c.widget.Configure(widget.Config{Server: c.Server, Conversation: c.Conversation, Name: c.Name, Token: c.Token,
			AgentName: c.AgentName, Speak: c.Speak, TypeAhead: c.TypeAhead, Notify: c.Notify, Context: string(context), Messages: c.Messages,
			Suggestions: c.Suggestions, Links: strings.Join(c.Links, " "),
			Translation: c.widget.FetchTranslation(c.Server, func() { ctx.Dispatch(c.OnUpdate) })})
	}
}

// OnDismount implements app.Dismounter.
func (c *Chat) OnDismount() {
	if c.live {
		c.widget.Close()
	}
	c.widget, c.live, c.declared = nil, false, nil
}

// Send sends a message, and retires a proposal that is waiting. Like Stop and Reset, it does
// nothing on a Chat that is nil or not mounted: see Ref.
func (c *Chat) Send(text string) {
	if c != nil && c.live {
		c.widget.Send(text)
	}
}

// Stop ends the turn.
func (c *Chat) Stop() {
	if c != nil && c.live {
		c.widget.Stop()
	}
}

// Reset starts a new conversation.
func (c *Chat) Reset() {
	if c != nil && c.live {
		c.widget.Reset()
	}
}

// Conversations calls done with the person's chats, the latest first, or with why they cannot be listed.
func (c *Chat) Conversations(done func([]wire.Conversation, error)) {
	if c == nil || !c.live {
		done(nil, errors.New("the chat is not mounted"))
		return
	}
	c.widget.Conversations(func(list []wire.Conversation, problem string) {
		if problem != "" {
			done(nil, errors.New(problem))
		} else {
			done(list, nil)
		}
	})
}
