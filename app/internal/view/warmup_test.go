package view

import (
	"strings"
	"testing"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/words"
)

func TestWarmUpDrawsAWholeQuestionAndLeavesTheModelWithoutOne(t *testing.T) {
	m := &Model{Catalogue: words.English()}
	transcript, dialog := m.WarmUp()
	engine, sample := ui.NewTestEngine(), div("", transcript(), dialog())
	if err := engine.Load(&memo{draw: func() ui.UI { return sample }}); err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{"message reply", "agent-said", "button allow", "slash"} {
		if !strings.Contains(ui.HTMLString(sample), part) {
			t.Errorf("the made-up turn has no %q", part)
		}
	}
	if _, end := m.Transcript.Bounds(); end != 0 || m.Machine.Question.ID != "" || len(m.speech.descriptions) > 0 {
		t.Error("the made-up turn has reached the real model")
	}
}
