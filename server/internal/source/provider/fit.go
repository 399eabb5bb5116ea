package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// divisors has an entry for each time that a request may be sent again: how many times shorter
// its history gets, if the model has not said how much fits.
var divisors = []int{2, 3, 4, 3}

// lastTry is the most history that the last of those requests has, which suits the smallest models.
const lastTry = 2500 * unitsPerToken

// fit is how a conversation is made to fit its model's context. Each response's state passes it on,
// so that it outlasts a restart and the next request starts with the same bytes.
type fit struct {
	// Setting is the Config.ContextTokens under which the rest was found.
	Setting int `json:"setting,omitempty"`
	// Limit is the size of a request, in the units of weigh. Zero means none.
	Limit int `json:"limit,omitempty"`
	cuts
	// Told is the message in whose turn the person was last told of a cut.
	Told string `json:"told,omitempty"`
}

// attempt is one sending of a request.
type attempt struct {
	history []source.Message
	fit     fit
	// status and refusal are the answer's, if it failed before any output.
	status  int
	refusal []byte
}

// Step sends a request once, unless a model refuses it as too long. Its Reply may hold a State even
// beside an error.
func (s *live) Step(ctx context.Context, request source.Request, emit func(stream.Event)) (source.Reply, error) {
	if !s.isModel() || len(request.History) == 0 || hasApproval(request.History[len(request.History)-1]) {
		return s.send(ctx, request, &attempt{history: request.History}, emit)
	}
	tools, _ := s.usableTools(request)
	before, fixed := s.lastFit(request.History), s.weighFixed(tools)
	f := before
	if f.Limit > 0 {
		size := fixed + f.tighten(request.History, max(f.Limit-fixed, f.Limit/8))
		// A server that needs the setting would drop what does not fit, with no sign. Sizes are
		// estimated on the high side, so only a request that is far over is held back.
		if s.ContextTokens > 0 && size > 2*s.ContextTokens*unitsPerToken {
			return source.Reply{}, words.New("context.over_setting", "limit", strconv.Itoa(s.ContextTokens))
		}
	}
	for resent := 0; ; resent++ {
		a := &attempt{history: f.apply(request.History), fit: f}
		heard := false // reasoning counts: the person may have seen it
		reply, err := s.sendAndTell(ctx, request, a, f.noticeSince(before.cuts), func(event stream.Event) {
			heard = true
			emit(event)
		})
		o, refused := overflowIn(a.status, a.refusal)
		if !refused || heard || ctx.Err() != nil {
			return reply, err
		}
		if size := weighAll(a.history); resent < len(divisors) {
			room := s.roomAfter(o, fixed, size, resent)
			if shorter := f.tighten(request.History, room); shorter < size {
				f.Limit = fixed + max(room, shorter)
				continue
			}
		}
		// No state is kept: a size that was never accepted says nothing about the model.
		return source.Reply{}, s.detailed("context.full", messageOf(bytes.NewReader(a.refusal)))
	}
}

func hasApproval(m source.Message) bool {
	return slices.ContainsFunc(m.Calls, func(c source.Call) bool { return c.Outcome == source.Approved })
}

// noticeSince says what is new to the person: a kind of cut that there was not before, or a result
// that the model never gets whole. That more of the past has gone is not.
func (c *cuts) noticeSince(before cuts) words.Phrase {
	switch {
	case c.Dropped > 0 && before.Dropped == 0, c.Oversize > 0 && before.Oversize == 0 && before.Dropped == 0:
		return words.New("context.messages_cut")
	case *c != before && before == cuts{}, c.Clipped > before.Clipped && c.ClipTo > stub:
		return words.New("context.results_cut")
	}
	return words.Phrase{}
}

// sendAndTell gives the person a notice, if there is one, once the model has taken the request, at most once a turn.
func (s *live) sendAndTell(ctx context.Context, request source.Request, a *attempt, notice words.Phrase, emit func(stream.Event)) (source.Reply, error) {
	turn := request.History[lastFromUser(request.History)].ID
	if notice.IsZero() || a.fit.Told == turn || request.Notify == nil {
		return s.send(ctx, request, a, emit)
	}
	a.fit.Told = turn
	tell := sync.OnceFunc(func() { request.Notify(notice) })
	reply, err := s.send(ctx, request, a, func(event stream.Event) {
		tell()
		emit(event)
	})
	if _, refused := overflowIn(a.status, a.refusal); !refused && reply.State != nil {
		tell()
	}
	return reply, err
}

// lastFit is the fit of the last response, unless the model or the setting has changed since.
func (s *live) lastFit(history []source.Message) fit {
	for _, m := range slices.Backward(history) {
		if m.State == nil {
			continue
		}
		var kept state
		if json.Unmarshal(m.State, &kept) == nil && kept.Origin == s.origin && kept.Fit.Limit > 0 && kept.Fit.Setting == s.ContextTokens {
			return kept.Fit
		}
		break
	}
	return fit{Setting: s.ContextTokens, Limit: s.besideReply(s.ContextTokens) * unitsPerToken}
}

// besideReply is how much of a context a request may take, so that the reply fits too.
func (s *live) besideReply(tokens int) int {
	tokens = min(tokens, 1<<28)
	return tokens - max(tokens/4, min(s.MaxTokens, tokens/2))
}

// weighFixed is the size of what cannot be cut: the system prompt and the tools.
func (s *live) weighFixed(tools []source.Tool) int {
	size := weigh(s.System)
	for _, t := range tools {
		size += callOverhead + weigh(t.Name) + weigh(t.Description) + weigh(string(t.Schema))
	}
	return size
}

// roomAfter is how large a history to try after one of the given size was refused.
func (s *live) roomAfter(o overflow, fixed, size, resent int) int {
	room := size / divisors[resent]
	switch {
	case resent == len(divisors)-1:
		return min(room, lastTry)
	case o.allowed > 0 && o.sent > o.allowed:
		share := float64(s.besideReply(o.allowed)) / float64(o.sent)
		counted := int(share*float64(fixed+size)) - fixed
		if resent == 0 {
			return counted
		}
		return min(room, counted)
	case o.allowed > 0:
		return min(room, s.besideReply(o.allowed)*unitsPerToken-fixed)
	}
	return room
}
