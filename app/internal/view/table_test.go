package view

import (
	"strings"
	"testing"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

func TestEachRowOfATableInPartsIsDrawnAtOnceInOneTable(t *testing.T) {
	m := &Model{Catalogue: words.English()}
	engine, mounted := ui.NewTestEngine(), &root{model: m}
	if err := engine.Load(mounted); err != nil {
		t.Fatal(err)
	}
	engine.ConsumeAll()
	row := wire.Node{Tag: "tr", Children: []wire.Node{{Tag: "td", Text: "cell"}}}
	const rowsInAPart = 4
	for drawn := range (blockSpans[1] + 3) * rowsInAPart {
		part := wire.Node{Tag: "table", Continues: drawn >= rowsInAPart, Children: []wire.Node{{Tag: "thead"}, {Tag: "tbody"}}}
		for range drawn%rowsInAPart + 1 {
			part.Children[1].Children = append(part.Children[1].Children, row)
		}
		m.Transcript.Apply(wire.Event{Type: wire.TextAdded, Text: &wire.Text{At: drawn / rowsInAPart, Blocks: []wire.Node{part}}})
		if !m.UpdateTail() {
			mounted.ctx.Update()
		}
		engine.ConsumeAll()
		html := ui.HTMLString(mounted)
		if tables, heads, rows := strings.Count(html, "<table"), strings.Count(html, "<thead"), strings.Count(html, "<td"); tables != 1 || heads != 1 || rows != drawn+1 {
			t.Fatalf("after %d rows there are %d, in %d tables with %d headers", drawn+1, rows, tables, heads)
		}
	}
}
