package view

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

type root struct {
	ui.Compo
	model *Model
	ctx   ui.Context
}

func (r *root) Render() ui.UI              { return r.model.Render() }
func (r *root) OnPreRender(ctx ui.Context) { r.ctx = ctx }

// go-app writes attributes in any order.
var attributes = regexp.MustCompile(`(<\w+)[^>]*`)

func TestDrawingOnlyTheTailShowsWhatAWholeDrawWould(t *testing.T) {
	random, shortcuts := rand.New(rand.NewPCG(1, 2)), 0
	m := &Model{Catalogue: words.English()}
	engine, mounted := ui.NewTestEngine(), &root{model: m}
	if err := engine.Load(mounted); err != nil {
		t.Fatal(err)
	}
	engine.ConsumeAll()
	last := 0
	for step := range 300 {
		text := &wire.Text{N: last}
		switch random.IntN(40) {
		case 0:
			last++
			text.N = last
		case 1:
			text.N = max(last-1, 0)
		case 2, 3:
			m.ScrolledUp = !m.ScrolledUp
			m.Version++
		}
		if entry := m.Transcript.At(text.N); entry != nil {
			text.At = max(len(entry.Blocks)-random.IntN(4), 0)
		}
		for range random.IntN(6) {
			text.Blocks = append(text.Blocks, wire.Node{Tag: "p", Text: strconv.Itoa(step)})
		}
		m.Transcript.Apply(wire.Event{Type: wire.TextAdded, Text: text})
		if m.UpdateTail() {
			shortcuts++
		} else {
			mounted.ctx.Update()
		}
		engine.ConsumeAll()

		whole := *m
		got, want := attributes.ReplaceAllString(ui.HTMLString(mounted), "$1"), attributes.ReplaceAllString(ui.HTMLString(whole.Render()), "$1")
		if got != want {
			t.Fatalf("after step %d, %+v, the view is\n%s\nand should be\n%s", step, text, got, want)
		}
	}
	if shortcuts < 100 {
		t.Errorf("only %d of 300 draws were of the tail alone", shortcuts)
	}
}
