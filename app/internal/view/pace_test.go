package view

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

func TestAQuestionIsDrawnAFewCallsAtATimeAndEndsAsAWholeDrawWould(t *testing.T) {
	random, m := rand.New(rand.NewPCG(3, 4)), inEnglish()
	m.Machine.State, m.Machine.Question.ID = machine.State(wire.AwaitingConfirm), "q"
	q := &m.Machine.Question
	engine, mounted := ui.NewTestEngine(), &root{model: m}
	if err := engine.Load(mounted); err != nil {
		t.Fatal(err)
	}
	shown := func() string { return attributes.ReplaceAllString(ui.HTMLString(mounted), "$1") }
	draw := func() {
		m.Version++
		mounted.ctx.Update()
		engine.ConsumeAll()
	}
	call := func(id string, value int) machine.Item {
		item := itemOf(`{"n":` + strconv.Itoa(value) + `}`)
		item.ID, item.Digest = id, strconv.Itoa(value)
		return item
	}
	engine.ConsumeAll()
	for step := range 12 {
		q.Items, q.Complete = slices.Clone(q.Items), step > 3
		for n := range q.Items {
			if random.IntN(2) == 0 {
				q.Items[n] = call(q.Items[n].ID, random.Int())
			}
		}
		for !q.Complete && len(q.Items) < 5*(step+1) {
			q.Items = append(q.Items, call(strconv.Itoa(len(q.Items)), random.Int()))
		}
		for first := true; first || m.Behind(); first = false {
			before := slices.Clone(m.pace.calls)
			draw()
			changed := len(m.pace.calls) - len(before)
			for n, was := range before {
				changed += m.pace.calls[n].version - was.version
			}
			if changed > callsPerDraw {
				t.Fatalf("step %d drew %d calls at once", step, changed)
			}
			allDrawn := strings.Count(ui.HTMLString(mounted), `data-do="allow"`)-strings.Count(shown(), "Allow listed tools") == len(q.Items)
			if strings.Contains(shown(), "Allow listed tools") != allDrawn {
				t.Fatalf("step %d: the last Allow should be there just when each call has its own:\n%s", step, shown())
			}
		}
		whole := Model{Catalogue: m.Catalogue, Machine: m.Machine}
		for whole.question(); whole.Behind(); {
			whole.question()
		}
		if want := attributes.ReplaceAllString(ui.HTMLString(whole.Render()), "$1"); shown() != want {
			t.Fatalf("after step %d the view is\n%s\nand should be\n%s", step, shown(), want)
		}
	}

	q.Items, q.Settled, m.Machine.Link = slices.Clone(q.Items), true, machine.Online // this changes every call
	q.Editing = q.Items[len(q.Items)-1].ID
	q.Items[0].Verdict, q.Items[0].Covers = machine.Yes, &q.Items[0].Sentence
	if draw(); !m.Behind() || !strings.Contains(ui.HTMLString(mounted), "yc-editor") {
		t.Error("the person's Edit of the last call should be drawn before the other calls have caught up")
	}
	q.ID = "the same after a reload"
	if draw(); !strings.Contains(ui.HTMLString(mounted), "yc-editor") {
		t.Error("an Edit that was kept should be drawn at once, since its fields are what is stored")
	}
}

func TestCallsThatNeedNoAnswerAreDrawnAFewAtATimeAndAllowWaitsForThem(t *testing.T) {
	const reads = 3 * callsPerDraw
	m := inEnglish()
	m.Machine.State, m.Machine.Question.ID, m.Machine.Question.Complete = machine.State(wire.AwaitingConfirm), "q", true
	for n := range 1 + reads {
		item := itemOf(`{"n":1}`)
		item.ID, item.NoAnswer = strconv.Itoa(n), n > 0
		m.Machine.Question.Items = append(m.Machine.Question.Items, item)
	}
	for _, want := range []int{2, 5, 8, reads} {
		shown := ui.HTMLString(m.question())
		_, also, _ := strings.Cut(shown, "yc-also")
		if drawn := strings.Count(also, "<details"); drawn != want || strings.Contains(shown, `data-do="allow"`) != (want == reads) {
			t.Fatalf("want %d of the reads, and Allow only with the last; got %d in\n%s", want, drawn, shown)
		}
	}
}
