package runner

import (
	"cmp"
	"errors"
	"regexp"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/tool/page"
)

var conversationID = regexp.MustCompile(`^[A-Za-z0-9._~-]{1,128}$`)

// ErrUnavailable marks a failure to join that may pass, so that the widget should try again.
var ErrUnavailable = errors.New("the conversation is unavailable")

// Tab is one widget's view of a conversation.
type Tab struct {
	runner  *runner
	user    string
	deliver func(frame []byte)
	inPages bool
	// page runs the tools that the tab has registered. The runner's lock guards the rest.
	page     *page.Tab
	tools    *gate.PageTools
	hasTools bool
}

// Join opens a conversation for its owner, who is whoever opens it first. deliver gets a
// Snapshot and then every event, as JSON; it must neither block nor change the frame.
// origin is that of the tab's page. The error is a words.Phrase or ErrUnavailable.
func (p *Pool) Join(user, origin, conversation string, deliver func(frame []byte), options ...Option) (*Tab, error) {
	return p.join(user, origin, conversation, deliver, func(t *Tab) error {
		for _, option := range options {
			option(t)
		}
		r := t.runner
		snapshot, err := r.snapshot()
		if err == nil {
			snapshot.Seq = r.seq
			deliver(t.frame(snapshot))
		}
		return err
	})
}

// join calls greet once the user is known to be the owner, and before any event is delivered.
func (p *Pool) join(user, origin, conversation string, deliver func(frame []byte), greet func(*Tab) error) (*Tab, error) {
	if !conversationID.MatchString(conversation) {
		return nil, words.New("gate.bad_conversation")
	}
	if p.isClosed() {
		return nil, ErrUnavailable
	}
	r := p.hold(conversation)
	tab := &Tab{runner: r, user: user, deliver: deliver, page: page.NewTab(origin, deliver), tools: &gate.PageTools{}}
	if p.shared != nil {
		r.mu.Lock()
		r.loaded = r.loaded && !errors.Is(r.checkVersion(r.version.Load()), errBehind)
		r.mu.Unlock()
	}
	err := r.locked(func() error {
		if r.state.Owner() != user && !r.state.Begun() && len(r.tabs) == 0 {
			if err := r.load(user); err != nil {
				return err
			}
		}
		if r.state.Owner() != user {
			return words.New("gate.not_yours")
		}
		_, _ = r.apply(gate.Tick{}) // if the store is full, the conversation can still be read
		if err := greet(tab); err != nil {
			return err
		}
		r.tabs = append(r.tabs, tab)
		return nil
	})
	if err != nil {
		p.release(r)
		return nil, err
	}
	return tab, nil
}

// Leave closes the tab, which answers nothing. It must be the tab's last use.
func (t *Tab) Leave() {
	r := t.runner
	t.page.Close()
	r.mu.Lock()
	r.tabs = slices.DeleteFunc(r.tabs, func(tab *Tab) bool { return tab == t })
	r.mu.Unlock()
	r.pool.release(r)
}

// Handle carries a request out, or answers it with Rejected.
func (t *Tab) Handle(request wire.Request) { t.answer(gate.Request{Request: request}) }

// HandleHeld is Handle for a Deny, after which the agent goes on only if GoOn follows. That never
// happens in another conversation than the tab's.
func (t *Tab) HandleHeld(request wire.Request) { t.answer(gate.Request{Request: request, Held: true}) }

// GoOn lets the agent go on after the held Deny with an ID.
func (t *Tab) GoOn(request string) { t.runner.tell(gate.GoOn{Request: request}) }

func (t *Tab) answer(request gate.Request) {
	handle := t.handle
	if request.SaysNo() && request.Conversation != "" && request.Conversation != t.runner.id {
		handle = t.handleElsewhere
	}
	switch err := t.runner.pool.guard(func() error { return handle(request) }); {
	case errors.Is(err, gate.ErrNoEvent):
		t.deliver(wire.Marshal(wire.Event{Type: wire.Acknowledged, By: request.ID}))
	case errors.Is(err, errPanicked):
		t.deliver(Rejection(request.ID, gate.Panicked))
	case err != nil:
		t.deliver(Rejection(request.ID, gate.PhraseOf(err)))
	}
}

// Rejection is the frame which says that a request changed nothing.
func Rejection(by string, problem words.Phrase) []byte {
	return wire.Marshal(wire.Event{Type: wire.Rejected, By: by, Problem: &problem})
}

// handleElsewhere takes a no to another of the user's conversations.
func (t *Tab) handleElsewhere(request gate.Request) error {
	other, err := t.runner.pool.join(t.user, "", request.Conversation, func([]byte) {}, func(*Tab) error { return nil })
	if errors.Is(err, ErrUnavailable) {
		return words.New("gate.closing")
	} else if err != nil {
		return err
	}
	defer other.Leave()
	return cmp.Or(other.handle(request), gate.ErrNoEvent)
}

// locked is the runner's, for a tab whose conversation is still its user's.
func (t *Tab) locked(do func() error) error {
	return t.runner.locked(func() error {
		if t.runner.state.Owner() != t.user {
			return words.New("gate.not_yours")
		}
		return do()
	})
}

func (t *Tab) handle(request gate.Request) error {
	r := t.runner
	switch request.Type {
	case wire.WantEarlier, wire.WantPayload:
		return t.locked(func() error { return t.reply(request.Request) })
	case wire.WantConversations:
		return t.listChats(request.Request)
	case wire.Register:
		return t.register(request.Tools)
	case wire.Result:
		if !t.page.Finish(request.Request) {
			return words.New("gate.not_found")
		}
		return gate.ErrNoEvent
	}
	var slow []gate.Effect
	err := t.locked(func() (err error) {
		if begins := request.Type == wire.Send || request.Type == wire.Retry; r.pool.isClosed() || begins && r.pool.isDraining() {
			return words.New("gate.closing")
		}
		request.Page = t.tools
		slow, err = t.apply(func() (gate.Command, error) { return r.command(request) })
		return err
	})
	for _, effect := range slow {
		command := r.finish(effect, t.user)
		err = t.locked(func() error {
			_, err := t.apply(func() (gate.Command, error) { return command, nil })
			return err
		})
	}
	return err
}

// apply is the runner's applyLatest. Between two attempts, the chat may turn out to be someone else's.
func (t *Tab) apply(build func() (gate.Command, error)) ([]gate.Effect, error) {
	mine := true
	slow, err := t.runner.applyLatest(func() (gate.Command, error) {
		if mine = t.runner.state.Owner() == t.user; !mine {
			return gate.Tick{}, nil
		}
		return build()
	})
	if !mine {
		return nil, words.New("gate.not_yours")
	}
	return slow, err
}

// Needed reports whether the turn that is under way may call on the tools of the tab's page.
func (t *Tab) Needed() bool {
	t.runner.mu.Lock()
	defer t.runner.mu.Unlock()
	return t.hasTools && t.runner.state.Needs(t.tools)
}

// register replaces the tools of the tab's page. What is wrong with one is for its developer to read.
func (t *Tab) register(declarations []wire.PageTool) error {
	declared, err := t.page.Declare(declarations)
	if err != nil {
		return words.Plain(err.Error())
	}
	tools, err := t.runner.pool.rules.Load().NewPageTools(declared)
	if err != nil {
		return words.Plain(err.Error())
	}
	return t.locked(func() error {
		t.page.Offer(declared)
		_, _ = t.runner.apply(gate.PageChanged{From: t.tools, To: tools}) // it stores nothing
		t.tools, t.hasTools = tools, len(declared) > 0
		return gate.ErrNoEvent
	})
}

// command adds to a request what the gate needs to know from the store.
func (r *runner) command(request gate.Request) (gate.Command, error) {
	from := r.pool.store
	var err error
	switch request.Type {
	case wire.Send:
		request.Taken, err = from.Took(r.id, request.ID)
	case wire.Stop: // no failure may hold it up, and taking its turn for unknown does no harm
		request.Taken, _ = from.Took(r.id, request.Turn)
	case wire.Revoke: // it may be for a permission that another chat has just granted
		_ = r.readPermissions("")
	case wire.Undo:
		undo := gate.UndoAsked{Request: request.ID}
		if undo.Call, err = r.readCall(request.Call); errors.Is(err, store.ErrNotFound) {
			return gate.UndoAsked{Request: request.ID}, nil
		} else if err == nil && undo.Call.Call.Undoable {
			undo.Payload, err = from.Payload(r.id, undo.Call.Call.Call.Digest)
		}
		return undo, err
	}
	return request, err
}

// reply answers a request that only reads.
func (t *Tab) reply(request wire.Request) (err error) {
	r, event := t.runner, wire.Event{Type: wire.Earlier, By: request.ID}
	if request.Type == wire.WantEarlier {
		event.Entries, err = r.page(request.Before)
	} else {
		event.Type = wire.Payload
		event.Part, err = r.part(request.Call, request.From)
	}
	if errors.Is(err, store.ErrNotFound) {
		return words.New("gate.not_found")
	} else if err != nil {
		return r.report(err)
	}
	t.deliver(t.frame(event))
	return nil
}

func (r *runner) part(call string, from int) (*wire.Part, error) {
	record, err := r.pool.store.Call(r.id, call)
	if err != nil {
		return nil, err
	}
	pieces, err := r.pool.store.Pieces(r.id, record.Call.Digest, from)
	return &wire.Part{Call: call, Digest: record.Call.Digest, From: from, Pieces: pieces}, err
}
