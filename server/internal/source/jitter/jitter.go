// Package jitter adds the delays and odd cuts that real streams have. A seed makes them repeatable.
// It changes when text arrives and where it is cut, never what it says.
package jitter

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Profile is a pattern of delays and cuts. The zero value is the same as None.
type Profile string

// The profiles.
const (
	None  Profile = "none"
	Slow  Profile = "slow"  // every chunk waits
	Burst Profile = "burst" // silence, then many chunks; all calls at once
	Stall Profile = "stall" // one long silence in the prose, and one in the calls
	Split Profile = "split" // prose, names and arguments are cut at odd places
	Late  Profile = "late"  // the last call's last argument comes seconds late
	Chaos Profile = "chaos" // all of them, in under 10 s a turn
)

// Profiles lists every profile.
func Profiles() []Profile { return []Profile{None, Slow, Burst, Stall, Split, Late, Chaos} }

// Parse returns the profile with a name. An empty name is None.
func Parse(name string) (Profile, error) {
	if name == "" {
		return None, nil
	}
	if p := Profile(strings.ToLower(name)); slices.Contains(Profiles(), p) {
		return p, nil
	}
	return None, fmt.Errorf("%q is not a jitter profile; use none, slow, burst, stall, split, late or chaos", name)
}

// Cuts reports whether the profile cuts chunks, besides delaying them.
func (p Profile) Cuts() bool { return p == Split || p == Chaos }

// Part says what a chunk holds.
type Part int

// The parts.
const (
	Other     Part = iota // never delayed
	Prose                 // some of the reply
	Name                  // a tool's name, or the start of it
	NameRest              // more of a name that was cut
	Arguments             // some of a call's arguments
	Final                 // the end of the arguments of a step's last call
)

const ms = time.Millisecond

// What chaos may add to each of a turn's first two steps. The third gets 0.4 of it and each later
// one half as much as the one before, so a turn of any length gets under 2.8 × 3.2 s.
const (
	chaosProse = 900 * ms
	chaosCalls = 700 * ms
	chaosLate  = 1600 * ms
)

// Plan is the jitter of one step. The same profile, seed, step and chunks give the same plan.
type Plan struct {
	profile Profile
	random  *rand.Rand

	chunksUntilPause int // chunks of prose
	stalled          bool
	calling          bool
	prose, calls     time.Duration // how much delay Chaos may still add
	late             time.Duration
}

// NewPlan returns the plan for a turn's step, which counts from 0.
func NewPlan(p Profile, seed int64, step int) *Plan {
	share := 1.0
	if step > 1 {
		share = 0.4 / math.Pow(2, float64(step-2))
	}
	of := func(d time.Duration) time.Duration { return time.Duration(float64(d) * share) }
	plan := &Plan{
		profile: p, random: rand.New(rand.NewPCG(uint64(seed), uint64(step))),
		prose: of(chaosProse), calls: of(chaosCalls), late: of(chaosLate),
	}
	plan.chunksUntilPause = plan.random.IntN(4)
	return plan
}

// Piece is a part of a chunk that arrives by itself.
type Piece struct {
	Text string
	Part Part
	// Delay is how much later it arrives than it would with no jitter.
	Delay time.Duration
}

// Pieces cuts a chunk's text and gives each piece its delay. partOf says what a piece holds, given
// whether it is the chunk's first and its last.
func (p *Plan) Pieces(text string, partOf func(first, last bool) Part) []Piece {
	texts := p.Cut(text)
	pieces := make([]Piece, len(texts))
	for i, text := range texts {
		part := partOf(i == 0, i == len(texts)-1)
		pieces[i] = Piece{Text: text, Part: part, Delay: p.Delay(part)}
	}
	return pieces
}

// Cut returns the pieces in which a chunk's text arrives: one, or a few of whole characters.
func (p *Plan) Cut(text string) []string {
	if !p.profile.Cuts() {
		return []string{text}
	}
	var pieces []string
	for range 1 + p.random.IntN(2) {
		if len(text) < 2 {
			break
		}
		at := 1 + p.random.IntN(len(text)-1)
		for at < len(text) && !utf8.RuneStart(text[at]) {
			at++
		}
		if at < len(text) {
			pieces, text = append(pieces, text[:at]), text[at:]
		}
	}
	return append(pieces, text)
}

// Delay returns how much longer the next chunk takes.
func (p *Plan) Delay(part Part) time.Duration {
	if part == Other {
		return 0
	}
	switch p.profile {
	case Slow:
		return p.between(40*ms, 120*ms)
	case Burst:
		return p.burst(part)
	case Stall:
		return p.stall(part)
	case Split:
		if part == NameRest {
			return p.between(80*ms, 200*ms)
		}
		return p.between(1*ms, 5*ms)
	case Late:
		if part == Final {
			return p.between(2900*ms, 3200*ms)
		}
	case Chaos:
		return p.chaos(part)
	}
	return 0
}

func (p *Plan) between(low, high time.Duration) time.Duration {
	return low + time.Duration(p.random.Int64N(int64(high-low)))
}

// isPauseDue counts a chunk of prose, and reports whether it is the one that waits.
func (p *Plan) isPauseDue() bool {
	p.chunksUntilPause--
	return p.chunksUntilPause == -1
}

func (p *Plan) burst(part Part) time.Duration {
	if part == Prose && p.isPauseDue() || part != Prose && !p.calling {
		p.chunksUntilPause, p.calling = 10+p.random.IntN(30), p.calling || part != Prose
		return p.between(250*ms, 600*ms)
	}
	return 0
}

func (p *Plan) stall(part Part) time.Duration {
	if part == Prose && p.isPauseDue() || part >= Arguments && !p.stalled {
		p.stalled = p.stalled || part != Prose
		return p.between(1500*ms, 2500*ms)
	}
	return 0
}

func (p *Plan) chaos(part Part) time.Duration {
	var delay time.Duration
	left := &p.calls
	switch {
	case part == Final:
		delay, left = p.between(chaosLate-300*ms, chaosLate), &p.late
	case part == NameRest:
		delay = p.between(30*ms, 120*ms)
	case part == Prose && p.isPauseDue():
		delay = p.between(300*ms, 600*ms)
	case p.random.IntN(6) == 0:
		delay = p.between(5*ms, 60*ms)
	}
	if part == Prose {
		left = &p.prose
	}
	delay = min(delay, *left)
	*left -= delay
	return delay
}
