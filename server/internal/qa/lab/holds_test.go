package lab

import (
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func TestAHoldWaitsInARecordingsArguments(t *testing.T) {
	w := newWorld(t, Config{})
	r := w.run("hold=read_file.arguments&scenario=" + w.upload("r.jsonl", `{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"read_file"}
{"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"{\"path\":"}
{"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"\"a\"}"}
{"type":"TOOL_CALL_END","toolCallId":"c"}`))
	v := w.window(r, "")
	w.widget(r)
	v.await("Held at read_file.arguments")
	v.press(control{Do: "release"})
	v.await(`read_file.arguments "{\"path\":"`)
	v.await(`read_file.end "\"a\"}"`)
	v.await("Response 1 ended")
	v.expect(kindLab, "Message sent go", "Held at read_file.arguments", "Released read_file.arguments")
}

func TestAHoldThatMatchesNothingIsNamed(t *testing.T) {
	w := newWorld(t, Config{})
	query := "hold=txet,other,text&scenario=" + w.upload("s.yaml", "turns: [{when: else, steps: [say: [hold: other, a]]}]\nsteps: [say: b]")
	const warning = "No chunk of this scenario is named txet, so nothing will wait there. Its chunks are: other, text."
	if _, page := w.ask("GET", "/lab?"+query, ""); !strings.Contains(page, warning) {
		t.Errorf("the page lacks the warning:\n%s", page)
	}
	r := w.run(query)
	v := w.window(r, "")
	w.widget(r)
	v.await("Held at text")
	v.press(control{Do: "release"})
	v.await("Response 1 ended")
	v.expect(kindLab, warning, "Message sent go", "Held at text", "Released text", "The hold txet matched nothing", "The hold other matched nothing")
}

func TestEachMessageIsListedOnceAndWhole(t *testing.T) {
	w := newWorld(t, Config{})
	r := w.run("scenario=" + w.upload("s.yaml", "steps: [calls: [{tool: search_docs, arguments: {query: a}}], say: b]"))
	c, v := w.widget(r), w.window(r, "")
	long := strings.Repeat("long\n", maxText) + "end"
	for id, text := range []string{"go", long} {
		v.await("Response 2 ended")
		c.Post(wire.Request{Type: wire.Send, ID: strings.Repeat("x", id+1), Text: text})
	}
	v.await("Response 2 ended")
	var sent []string
	for _, e := range v.all {
		if e.Message != "" {
			sent = append(sent, e.Message)
		}
	}
	if !slices.Equal(sent, []string{"go", "go", long}) {
		t.Errorf("the messages are %.20q", sent)
	}
}
