package widget

import (
	"runtime"
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"
)

// dialogWarmUp is how long the dialog's warm-up waits, so that a message that is ready can leave first.
const dialogWarmUp = 300 * time.Millisecond

// warmUp runs once, in the first wait for the server's answer, which is time to spare.
func (w *Widget) warmUp() {
	if w.warmedUp {
		return
	}
	w.warmedUp = true
	transcript, dialog := w.Model.WarmUp()
	w.mountAside(transcript())
	w.page.after(dialogWarmUp, func() {
		if w.Model.Machine.Question.ID == "" {
			w.mountAside(dialog())
			if w.MountAside != nil { // otherwise the heap is the host's too, and may be large
				// The collector's code would otherwise be compiled in the middle of the first large draw.
				w.page.after(0, runtime.GC)
			}
		}
	})
}

func (w *Widget) mountAside(sample ui.UI) {
	if w.MountAside != nil {
		w.MountAside(sample)
	}
}
