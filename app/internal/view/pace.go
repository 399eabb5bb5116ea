package view

import "reflect"

// callsPerDraw is how many of a question's calls one draw adds or changes. A key waits meanwhile.
const callsPerDraw = 3

// pace spreads a question with many calls over several draws.
type pace struct {
	question string
	// calls has what each call in the dialog shows, in order.
	calls []drawnCall
	// behind means that a call is missing, or shows outdated inputs.
	behind bool
}

type drawnCall struct {
	inputs itemInputs
	// version changes with inputs.
	version int
}

// Behind reports whether the dialog needs another draw, with a new Version, to show all of its question.
func (m *Model) Behind() bool { return m.pace.behind && m.Machine.State.Modal() }

// advance brings calls closer to what they should show. What the person has just done to a call is
// always drawn at once, since focus may be about to move there. No call is left missing during an Edit,
// whose text is kept only in its fields.
func (p *pace) advance(question string, wanted []itemInputs, editing bool) {
	if question != p.question {
		*p = pace{question: question}
	}
	p.calls, p.behind = p.calls[:min(len(p.calls), len(wanted))], false
	room := callsPerDraw
	for i, inputs := range wanted {
		if i >= len(p.calls) {
			if room <= 0 && !editing {
				p.behind = true
				return
			}
			p.calls = append(p.calls, drawnCall{inputs: inputs})
			room--
			continue
		}
		drawn := &p.calls[i]
		urgent := drawn.inputs.byPerson != inputs.byPerson || drawn.inputs.call.ID != inputs.call.ID
		switch {
		case urgent || room > 0 && !reflect.DeepEqual(&drawn.inputs, &wanted[i]):
			*drawn = drawnCall{inputs, drawn.version + 1}
			room--
		case room <= 0 && !p.behind:
			p.behind = !reflect.DeepEqual(&drawn.inputs, &wanted[i])
		}
	}
}

// showsComplete reports whether each of a number of calls has been drawn since the proposal was complete.
func (p *pace) showsComplete(count int) bool {
	for _, call := range p.calls {
		if !call.inputs.complete {
			return false
		}
	}
	return len(p.calls) == count
}
