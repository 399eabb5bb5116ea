package machine

import (
	"slices"
	"time"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// shortPayload is the length, in characters, under which a payload is its Allow's description.
const shortPayload = 300

// Question is what the dialog asks: a proposal, or consent as a proposal of one call.
type Question struct {
	ID, Digest string
	Complete   bool
	Items      []Item
	Warning    *words.Phrase
	Consent    *wire.Consent
	// Editing is the ID of the call whose arguments are being changed.
	Editing string
	// Values, if set, are what Edit's fields start with, and EditError is why it was last not saved.
	Values    []string
	EditError words.Phrase
	// Settled is false while Allow is still ignoring presses.
	Settled bool

	shown          bool
	shownAt        time.Duration
	extendedAt     time.Duration // when typing last asked for more time
	allowID        string        // the answer that is on its way
	editID         string        // the edit that is on its way
	fetchID        string        // the request for a part of a payload
	reportedDigest string        // the digest of the last yourcall-proposal event
	reason         string
}

// Item is a call with what the person has done about it.
type Item struct {
	wire.Call
	Verdict  Verdict
	Remember wire.Scope
	// Folded means that the call has been answered, and is drawn as one line.
	Folded bool

	reading
}

// reading is what a person has been shown of a call.
type reading struct {
	focused      bool // the payload has had focus
	heading, end bool // these have been on screen
}

// Verdict is the answer so far to one of several calls.
type Verdict int

// The verdicts.
const (
	Unanswered Verdict = iota
	No
	Yes
)

// Allowable reports whether the call has an Allow.
func (i Item) Allowable() bool { return !i.NoAnswer && !i.Arriving && i.Problem == nil }

// Visited reports whether the payload has had focus.
func (i Item) Visited() bool { return i.focused }

// Whole reports whether all of the payload is here.
func (i Item) Whole() bool { return len(i.Payload) >= i.Pieces }

// Short reports whether the payload is brief enough to be spoken with its Allow.
func (i Item) Short() bool {
	length := 0
	for _, piece := range i.Payload {
		if piece.Kind != wire.Raw {
			length += utf8.RuneCountInString(piece.Label) + utf8.RuneCountInString(piece.Text)
		}
		if length >= shortPayload {
			return false
		}
	}
	return i.Whole()
}

// Asking returns the calls that need an answer.
func (q Question) Asking() []Item {
	return slices.DeleteFunc(slices.Clone(q.Items), func(i Item) bool { return i.NoAnswer })
}

// Ready reports whether everything that an Allow would cover is here.
func (q Question) Ready() bool {
	return q.Complete && !slices.ContainsFunc(q.Items, func(i Item) bool { return !i.Whole() })
}

// Item returns the call with an ID, or the zero Item.
func (q Question) Item(id string) Item {
	if n := q.index(id); n >= 0 {
		return q.Items[n]
	}
	return Item{}
}

func (q Question) index(id string) int {
	return slices.IndexFunc(q.Items, func(i Item) bool { return i.ID == id })
}

// change edits a copy of the call with an ID.
func (q *Question) change(id string, edit func(*Item)) {
	if n := q.index(id); n >= 0 {
		q.Items = slices.Clone(q.Items)
		edit(&q.Items[n])
	}
}

func questionOf(state wire.State) (Question, bool) {
	switch p, c := state.Proposal, state.Consent; {
	case state.Phase == wire.AwaitingConfirm && p != nil:
		q := Question{ID: p.ID, Digest: p.Digest, Complete: p.Complete, Warning: p.Warning}
		for _, call := range p.Calls {
			q.Items = append(q.Items, Item{Call: call})
		}
		return q, true
	case state.Phase == wire.AwaitingConsent && c != nil:
		fields := []describe.Field{{Name: "host", Value: c.Host}, {Name: "message", Value: c.Text}}
		if c.Text == "" { // Retry has no new message
			fields = fields[:1]
		}
		arguments, _ := describe.Join(fields)
		payload := slices.DeleteFunc(describe.Payload(arguments), func(p wire.Piece) bool { return p.Kind == wire.Raw })
		call := wire.Call{ID: c.ID, Digest: c.Digest, Fixed: true, Payload: payload, Pieces: len(payload),
			Sentence: words.New("consent.sentence", "host", c.Host)}
		return Question{ID: c.ID, Digest: c.Digest, Complete: true, Consent: c, Items: []Item{{Call: call}}}, true
	}
	return Question{}, false
}

// ask shows a new question, or updates the open one.
func (s *step) ask(next Question, reason wire.Reason, r delivery) {
	s.dropProse()
	old := s.Question
	if old.ID == next.ID {
		s.revise(next, r)
	} else {
		if old.ID != "" {
			// Only a snapshot replaces a question directly. Nothing of the old dialog may carry over.
			s.enter(Planning, reason)
		}
		s.Question, old = next, Question{}
		switch {
		case next.Consent != nil:
			s.enter(AwaitingConsent, reason)
		case r.typing:
			s.enter(AwaitingReview, reason)
		default:
			s.enter(AwaitingConfirm, reason)
		}
	}
	if next.Complete && !old.Complete {
		s.announce()
	}
	if next.Warning != nil && old.Warning == nil {
		s.sayTransient(*next.Warning)
	} else if next.Warning == nil && old.Warning != nil {
		s.sayTransient(words.New("status.extended"))
	}
	s.fetchPayload()
}

// revise takes a new version of the open question. A call that is unchanged keeps what the person
// did about it; any other starts again as unanswered and unread.
func (s *step) revise(next Question, r delivery) {
	q := &s.Question
	changed := len(next.Items) != len(q.Items) || next.Digest != q.Digest
	for n, item := range next.Items {
		if was := q.Item(item.ID); was.Digest == item.Digest && was.Arriving == item.Arriving && was.ID != "" {
			if len(was.Payload) > len(item.Payload) {
				item.Payload = was.Payload
			}
			was.Call = item.Call
			next.Items[n] = was
		} else {
			changed = true
		}
	}
	edited := q.Complete && next.Digest != q.Digest
	q.Digest, q.Complete, q.Items, q.Warning = next.Digest, next.Complete, next.Items, next.Warning
	if changed && s.State.Modal() {
		s.startSettling()
	}
	switch {
	case q.editID != "" && r.by == q.editID:
		q.change(q.Editing, func(i *Item) { i.reading = reading{} })
		s.leaveEdit()
		s.sayTransient(words.New("status.edited"))
	case edited:
		s.sayTransient(words.New("status.changed"))
	}
}

// announce says how many calls wait.
func (s *step) announce() {
	switch asking := s.Question.Asking(); {
	case s.State == AwaitingConsent:
		s.sayTransient(words.New("status.consent", "host", s.Question.Consent.Host))
	case s.State == AwaitingReview:
		s.sayTransient(words.Counted("status.review", len(asking)))
	case len(asking) == 1 && asking[0].Problem != nil:
		s.sayTransient(*asking[0].Problem)
		s.sayTransient(words.New("status.deny_only"))
	default:
		s.sayTransient(words.Counted("status.proposed", len(asking)))
	}
}

func (ReviewAsked) apply(s *step) {
	if s.State == AwaitingReview {
		s.enter(AwaitingConfirm, Reviewed)
		if s.Question.Complete {
			s.announce()
		}
	}
}

func (TimeAsked) apply(s *step) {
	if s.Question.Warning != nil && s.requireOnline() {
		s.request(wire.Request{Type: wire.Extend, Proposal: s.Question.ID})
	}
}

// fetchPayload asks for the next missing part of a payload, and tells the host when none is missing.
// One part at a time keeps Deny responsive.
func (s *step) fetchPayload() {
	q := &s.Question
	if q.Ready() && q.reportedDigest != q.Digest && q.Consent == nil {
		q.reportedDigest = q.Digest
		s.do(Proposed{Proposal: q.ID, Items: q.Items})
	}
	if n := slices.IndexFunc(q.Items, func(i Item) bool { return !i.Whole() }); n >= 0 && q.fetchID == "" {
		q.fetchID = s.request(wire.Request{Type: wire.WantPayload, Call: q.Items[n].ID, From: len(q.Items[n].Payload)})
	}
}

func (refetch) apply(s *step) { s.fetchPayload() }

func (s *step) appendPayload(part wire.Part) {
	q := &s.Question
	item := q.Item(part.Call)
	if item.ID == "" || len(part.Pieces) == 0 {
		return
	}
	q.fetchID = ""
	if item.Digest == part.Digest && len(item.Payload) == part.From {
		q.change(item.ID, func(i *Item) { i.Payload = slices.Concat(i.Payload, part.Pieces) })
		if s.State.Modal() {
			s.startSettling()
		}
	}
	s.fetchPayload()
}
