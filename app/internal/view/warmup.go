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

// WarmUp takes a made-up turn through a machine and a model of its own, and returns what draws its
// transcript and its dialog. Neither is ever to be shown. Browsers compile a wasm function when it is
// first called, so a first question otherwise takes about twice as long as a second.
func (m *Model) WarmUp() (transcript, dialog func() ui.UI) {
	var event wire.Event
	_ = json.Unmarshal([]byte(sampleSnapshot), &event) // a test checks it
	scratch := &Model{Catalogue: m.Catalogue, WordingVersion: m.WordingVersion}
	scratch.Transcript.Apply(event)
	return scratch.transcript, func() ui.UI {
		m.speller()
		scratch.speech = speech{wording: scratch.WordingVersion, speller: m.speech.speller}
		scratch.Machine, _ = machine.New("", machine.Options{}).Update(machine.Received{Event: event})
		scratch.question()
		for _, item := range scratch.Machine.Question.Items {
			scratch.item(item.ID)
		}
		return scratch.dialog()
	}
}
