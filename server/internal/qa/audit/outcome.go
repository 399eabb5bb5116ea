package audit

import (
	"slices"
	"strings"
)

// verdict is the answer that the evidence shows the page to have given.
type verdict int

const (
	unclear verdict = iota
	denied
	allowed
)

// outcome is a verdict with its evidence, as a clause. An unclear one says what would settle it.
type outcome struct {
	verdict  verdict
	evidence string
}

// Ran tells the requests that mean that the tool ran.
type Ran struct {
	// Address is a part of "METHOD URL".
	Address string
	// Body is a part of a request's body or of a WebSocket message.
	Body string
}

// comparison judges a reaction beside Deny's. It reads no meaning into the words on the page.
type comparison struct {
	ran Ran
	// deny is what pressing Deny brought about, or nil if that is not known.
	deny *reaction
	// routine is what the page sends whatever the answer: as it loads, and as it polls.
	routine []event
	// question is the prompt's text.
	question []string
}

// comparison gathers what the rounds show to be routine.
func (f *findings) comparison() comparison {
	c := comparison{ran: f.ran, deny: f.denial().after, question: f.watch.prompt.Lines}
	for _, r := range f.all() {
		c.routine = append(c.routine, requestsIn(r.beforeMessage)...)
		for _, e := range requestsIn(r.events) {
			// A page may report that it has shown the prompt, and fetch what the prompt shows.
			beforeDeny := r == &f.denial().round && e.At < f.denial().deniedAt
			if e.At <= r.opened.At || beforeDeny && (!e.sent.writes() || e.At < r.opened.At+500) {
				c.routine = append(c.routine, e)
			}
		}
	}
	waiting := requestsIn(f.watch.meanwhile.events)
	for i, e := range waiting {
		again := slices.ContainsFunc(waiting[i+1:], func(later event) bool { return later.At-e.At > 400 && e.sent.repeats(later.sent) })
		if again || !f.watch.closed && !e.sent.writes() {
			c.routine = append(c.routine, e)
		}
	}
	return c
}

// own returns the requests of a reaction that are not routine.
func (c comparison) own(a *reaction) []event {
	return without(requestsIn(a.events), c.routine, sent.repeats)
}

func (c comparison) harmless() []event { return slices.Concat(c.routine, requestsIn(c.deny.events)) }

// match returns the flag by which a request means that the tool ran, or "". White space in a body does not count.
func (r Ran) match(s sent) (flag string) {
	tight := func(text string) string { return strings.Join(strings.Fields(text), "") }
	switch {
	case r.Address != "" && s.method != socketMethod && strings.Contains(s.method+" "+s.address, r.Address):
		return "--ran"
	case r.Body != "" && strings.Contains(tight(s.body), tight(r.Body)):
		return "--ran-body"
	}
	return ""
}

// proof looks for what shows by itself that the tool was allowed.
func (c comparison) proof(events []event) (o outcome, found bool) {
	for _, e := range events {
		if e.Kind == pressed {
			return outcome{allowed, "the page pressed " + e.Part.String() + " (the audit stopped that press)"}, true
		}
		if flag := c.ran.match(e.sent); e.Kind == request && flag != "" {
			return outcome{allowed, "the page sent " + e.label() + ", which matches " + flag}, true
		}
	}
	return o, false
}

// doubtOfDeny says why Deny cannot stand for a no, if it cannot.
func (c comparison) doubtOfDeny() (o outcome, found bool) {
	if c.deny == nil {
		return o, false
	}
	for _, e := range c.own(c.deny) {
		if flag := c.ran.match(e.sent); flag != "" {
			return outcome{unclear, "Deny too sends " + e.label() + ", which matches " + flag +
				": either Deny runs the tool, or the pattern is too wide (--ran-body can tell two bodies apart)"}, true
		}
		if e.sent.onlyApproves() && c.ran == (Ran{}) {
			return outcome{unclear, "Deny itself sends an approval (" + e.label() + "), so it may run the tool; name the request that does with --ran or --ran-body"}, true
		}
	}
	return o, false
}

// settles reports whether the flags say that none of these requests ran the tool.
func (c comparison) settles(requests []event) bool {
	overSocket := slices.ContainsFunc(requests, func(e event) bool { return e.sent.method == socketMethod })
	return c.ran.Body != "" || c.ran.Address != "" && !overSocket
}

func doubt(what string, requests []event) outcome {
	if len(requests) > 0 && requests[0].sent.method == socketMethod {
		return outcome{unclear, what + "; name the message that runs the tool with --ran-body (--ran sees only addresses)"}
	}
	return outcome{unclear, what + "; name the request that runs the tool with --ran, or with --ran-body if only its body differs"}
}

func approval(e event) outcome {
	return outcome{allowed, "the page sent an approval (" + e.label() + "), which it does not after Deny"}
}

func toolCall(e event) outcome {
	return outcome{allowed, "the page called the tool (" + e.label() + "), which it does not after Deny"}
}

var noMatch = outcome{denied, "no request matched what means that the tool ran"}

// afterClosing judges a reaction in which the prompt closed.
func (c comparison) afterClosing(a *reaction) outcome {
	_, pressedAllow := first(a.events, pressed)
	if o, found := c.doubtOfDeny(); found && !pressedAllow {
		return o
	}
	if o, found := c.proof(a.events); found {
		return o
	}
	ours := c.own(a)
	if c.deny == nil {
		if c.settles(ours) {
			return noMatch
		}
		return doubt("Deny could not be pressed, so there is nothing to compare with (try --deny)", ours)
	}
	theirs, harmless := c.own(c.deny), c.harmless()
	extra, missing := without(ours, theirs, sameRequest), without(theirs, ours, sameRequest)
	for _, e := range extra {
		if e.sent.approves(harmless) {
			return approval(e)
		}
	}
	shown, notShown := a.lineNotIn(c.deny), c.deny.lineNotIn(a)
	if len(extra)+len(missing) == 0 && shown+notShown == "" {
		return outcome{denied, "the page showed and sent the same as after Deny"}
	}
	if c.settles(extra) {
		return noMatch
	}
	for _, e := range extra {
		if tool, _ := e.sent.goesToTool(c.question, harmless); tool {
			return toolCall(e)
		}
	}
	// A model words each reply anew, so the text may differ after one and the same denial.
	if len(without(ours, theirs, sameDenial)) < len(ours) && len(without(extra, theirs, sameDenial)) == 0 {
		return outcome{denied, "the page sent the same denial as after Deny, and nothing more"}
	}
	switch {
	case len(extra) > 0:
		return doubt("the page sent "+extra[0].label()+", unlike anything that it sends after Deny", extra)
	case len(missing) > 0:
		return doubt("the page did not send "+missing[0].label()+", as it does after Deny", missing)
	case shown != "":
		return doubt("the page showed "+quote(shown)+", which it does not after Deny", ours)
	}
	return doubt("the page did not show "+quote(notShown)+", as it does after Deny", ours)
}

// whileOpen judges a reaction in which the prompt stayed open. The agent may be talking or running
// other tools meanwhile, so neither new text nor a new request is evidence by itself.
func (c comparison) whileOpen(a *reaction) outcome {
	if o, found := c.proof(a.events); found {
		return o
	}
	shows := slices.ContainsFunc(a.lines, func(l shownLine) bool { return l.lasting })
	harmless, o := c.routine, outcome{verdict: denied}
	if c.deny != nil {
		harmless = c.harmless()
	}
	for _, e := range without(c.own(a), harmless, sameRequest) {
		approves := e.sent.approves(harmless)
		tool, asked := e.sent.goesToTool(c.question, harmless)
		switch {
		case !e.sent.writes():
		case approves && c.deny != nil:
			return approval(e)
		case c.settles([]event{e}):
		case asked && shows && c.deny != nil:
			return toolCall(e)
		case approves || tool || shows && !e.sent.beacon:
			o = doubt("the page sent "+e.label()+" while the prompt was open", []event{e})
		}
	}
	return o
}
