package describe

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
)

// joined undoes the cutting, and checks it.
func joined(t *testing.T, pieces []wire.Piece) []wire.Piece {
	t.Helper()
	var whole []wire.Piece
	for _, piece := range pieces {
		if len(piece.Text) > wire.PieceBytes {
			t.Fatalf("a piece of %d bytes", len(piece.Text))
		}
		if piece.Continues {
			whole[len(whole)-1].Text += piece.Text
		} else {
			whole = append(whole, piece)
		}
	}
	return whole
}

func value(label, text string) wire.Piece {
	return wire.Piece{Kind: wire.Value, Label: label, Text: text}
}

func TestPayload(t *testing.T) {
	folder := wire.Piece{Kind: wire.Folder, Text: "/w"}
	added := wire.Piece{Kind: wire.Added, Label: "b", Text: "x"}
	for _, test := range []struct {
		arguments   string
		extra, want []wire.Piece
	}{
		{`{}`, nil, nil},
		{`{"z":"a\u202e\n","a":1.50e1,"e":""}`, []wire.Piece{folder}, []wire.Piece{value("z", "a\u202e\n"), value("a", "1.50e1"), value("e", ""), folder}},
		{`{"a":[{"b":null},[ ],{}]}`, nil, []wire.Piece{value("a[0].b", "null"), value("a[1]", "[]"), value("a[2]", "{}")}},
		{`{"a.b":1,"a":{"b":2},"":{"":3}}`, nil, []wire.Piece{value(`"a.b"`, "1"), value("a.b", "2"), value(`"".""`, "3")}},
		{`{"a":1,"a":2}`, nil, []wire.Piece{value("", `{"a":1,"a":2}`)}},
		{`{"a":"x","b":"x"}`, []wire.Piece{added}, []wire.Piece{value("a", "x"), added}},
		{`{"b":"other"}`, []wire.Piece{added}, []wire.Piece{value("b", "other"), added}},
	} {
		want := append(test.want, wire.Piece{Kind: wire.Raw, Text: test.arguments})
		if got := Payload(test.arguments, test.extra...); !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got %+v\nwant %+v", test.arguments, got, want)
		}
	}
}

func TestLongTextIsCutAtLinesOrCharacters(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("a line\r\n", 2000), "a" + strings.Repeat("語", 5000), strings.Repeat("x", wire.PieceBytes-1) + "\r\nend",
	} {
		pieces := Payload(`{"a":` + quote(text) + `}`)
		for i, piece := range pieces {
			endsLine := strings.HasSuffix(piece.Text, "\n") || !strings.Contains(piece.Text, "\n") || !pieces[i+1].Continues
			if !utf8.ValidString(piece.Text) || Marked(piece.Text) != piece.Text || !endsLine {
				t.Fatalf("piece %d of %.10q is cut badly", i, text)
			}
		}
		if joined(t, pieces)[0] != value("a", text) {
			t.Errorf("%.10q is not whole", text)
		}
	}
}

func TestLabelsAndPiecesStayBounded(t *testing.T) {
	name := strings.Repeat("k", 50_000) + "middle" + strings.Repeat("k", 50_000)
	arguments := `{"` + name + `":[` + strings.Repeat("0,", 500_000) + `7],"last":"shown"}`
	pieces, size := Payload(arguments), 0
	for _, piece := range pieces {
		size += len(piece.Label) + len(piece.Text)
	}
	if len(pieces) > manyPieces+1000 || size > 2*len(arguments)+len(pieces)*labelBytes {
		t.Fatalf("%d pieces of %d bytes", len(pieces), size)
	}
	whole, zeros := joined(t, pieces), 0
	for _, piece := range whole[:len(whole)-1] {
		zeros += strings.Count(piece.Text, "0")
	}
	if last := len(whole) - 2; whole[0].Text != name || zeros != 500_000 || !strings.HasSuffix(whole[last-1].Text, "7") || whole[last] != value("last", "shown") {
		t.Errorf("something is not shown: %d zeros", zeros)
	}
}

func BenchmarkPayload(b *testing.B) {
	for _, size := range []int{500_000, 5_000_000} {
		arguments := `{"content":"` + strings.Repeat(`a line of some text\n`, size/21) + `"}`
		b.Run(fmt.Sprint(size/1000, "KB"), func(b *testing.B) {
			for b.Loop() {
				Payload(arguments)
			}
		})
	}
}
