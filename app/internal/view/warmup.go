package view

import (
	"encoding/json"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

const sampleProposal = `{"type":"state","state":{"phase":"awaiting_confirm","proposal":{"id":"p","complete":true,"digest":"d","calls":[
{"id":"c","tool":"t","sentence":{"args":{"a":"a"},"text":"s"},"irreversible":true,"covers":{"text":"c"},"pieces":2,
"payload":[{"kind":"value","label":"l","text":"v"},{"kind":"raw","text":"{}"}]}]}}}`

// WarmUp takes a made-up proposal through a machine and a view of its own, and throws the result
// away. Browsers compile a wasm function when it is first called, which would otherwise take about a
// quarter of the time that the first real question needs to appear.
func (m *Model) WarmUp() {
	var event wire.Event
	_ = json.Unmarshal([]byte(sampleProposal), &event) // if it failed, less would be compiled
	scratch := Model{Catalogue: m.Catalogue}
	scratch.Machine, _ = machine.New("", machine.Options{}).Update(machine.Received{Event: event})
	scratch.question()
	for _, item := range scratch.Machine.Question.Items {
		scratch.item(item.ID)
		scratch.piece(item.Payload[0])
	}
}
