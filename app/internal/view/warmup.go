package view

import (
	"encoding/json"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

const sampleSnapshot = `{"type":"snapshot","seq":1,"entries":[{"n":0,"kind":"user","text":"u"},
{"n":1,"kind":"reply","blocks":[{"t":"p","c":[{"x":"… a"},{"t":"strong","x":"b"}]}]}],
"state":{"phase":"awaiting_confirm","proposal":{"id":"p","complete":true,"digest":"d","calls":[
{"id":"c","tool":"t","sentence":{"args":{"a":"a"},"text":"s"},"irreversible":true,"covers":{"text":"c"},"pieces":3,
"payload":[{"kind":"value","label":"a","text":"A b, c."},{"kind":"value","label":"b","text":"x/Y-1"},
{"kind":"raw","text":"{\"a\":\"A b, c.\",\"b\":\"x/Y-1\"}"}]}]}}}`

// WarmUp takes a made-up turn through a machine and a view of its own, and returns that view, which is
// never to be shown. Browsers compile a wasm function when it is first called, so a first question
// otherwise takes about twice as long as a second.
func (m *Model) WarmUp() ui.UI {
	var event wire.Event
	_ = json.Unmarshal([]byte(sampleSnapshot), &event) // a test checks it
	m.speller()
	scratch := &Model{Catalogue: m.Catalogue, WordingVersion: m.WordingVersion, speech: speech{wording: m.speech.wording, speller: m.speech.speller}}
	scratch.Transcript.Apply(event)
	scratch.Machine, _ = machine.New("", machine.Options{}).Update(machine.Received{Event: event})
	scratch.question()
	for _, item := range scratch.Machine.Question.Items {
		scratch.item(item.ID)
	}
	return div("", scratch.transcript(), scratch.dialog())
}
