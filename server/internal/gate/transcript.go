package gate

import (
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Snapshot is what a widget starts from. entries is the last page of the transcript.
func (s State) Snapshot(entries []wire.Entry, now time.Time) wire.Event {
	snapshot := wire.Event{
		Type: wire.Snapshot, State: s.shownState(now), Entries: entries, Permissions: s.permissions.list(), Answered: s.head.Answered,
		User: s.owner,
	}
	snapshot.Text = s.latestSentences(entries)
	if s.head.Entries == 0 {
		snapshot.Suggestions = s.rules.Suggestions
	}
	return snapshot
}

// Entries counts the transcript.
func (s State) Entries() int { return s.head.Entries }

// ArrivingReply returns the entry of the reply that is arriving, which the store does not have yet.
func (s State) ArrivingReply() (entry PutEntry, arriving bool) {
	if s.head.Reply == nil {
		return PutEntry{}, false
	}
	return s.head.Reply.entry(nil), true
}

func (s State) shownState(now time.Time) *wire.State {
	h := s.head
	state := &wire.State{Phase: h.Phase, Reason: h.Reason, Detail: h.Detail, Consent: h.Consent}
	if h.Reason != "" {
		state.Turn = s.turnName()
	}
	if h.Phase == wire.AwaitingConfirm {
		state.Proposal = h.Step.proposal(now)
	}
	return state
}

// putEntries stores and announces entries, each new or replacing the one with its N.
func (u *update) putEntries(entries ...wire.Entry) {
	if len(entries) == 0 {
		return
	}
	u.flushText()
	for _, entry := range entries {
		u.write(PutEntry{entry.N, wire.Marshal(entry)})
	}
	u.emit(wire.Event{Type: wire.EntriesChanged, Entries: slices.Clone(entries)})
}

func (u *update) nextEntry() int {
	u.head.Entries++
	return u.head.Entries - 1
}

func (u *update) notice(sentence words.Phrase) {
	u.putEntries(wire.Entry{N: u.nextEntry(), Kind: wire.NoticeEntry, Notice: &sentence})
}

// announce adds a notice that is spoken too.
func (u *update) announce(sentence words.Phrase) {
	u.putEntries(wire.Entry{N: u.nextEntry(), Kind: wire.NoticeEntry, Notice: &sentence, Announce: true})
}

func (u *update) putCall(k *Call) {
	u.history.changed(k.Message)
	u.write(PutCall{*k})
}

// showCalls stores calls, and adds or updates their lines in the transcript.
func (u *update) showCalls(calls ...*Call) {
	var entries []wire.Entry
	for _, k := range calls {
		if k.Entry == noEntry {
			k.Entry = u.nextEntry()
		}
		u.putCall(k)
		line := k.Step
		line.Call = k.view(wire.PieceBytes) // a line is folded; the rest comes when it is opened
		line.Call.Arriving = false
		entries = append(entries, wire.Entry{N: k.Entry, Kind: wire.CallEntry, Step: &line})
	}
	u.putEntries(entries...)
}

// erase starts the conversation afresh. Work that outlives it finds no record, and so leaves no trace.
func (u *update) erase() {
	u.endWork()
	kept := slices.DeleteFunc(slices.Clone(u.permissions), func(p Permission) bool { return p.scope() == wire.ThisChat })
	u.State = State{
		head: Head{Phase: wire.Idle}, rules: u.rules, id: u.id, owner: u.owner, permissions: kept, seed: u.seed, idsMade: u.idsMade,
	}
	u.write(Erase{})
	u.log(Record{Kind: Deleted})
	u.erased, u.out.Writes.Durable = true, true
	u.emit(u.Snapshot(nil, u.now))
}
