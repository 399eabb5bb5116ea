package widget

import (
	"encoding/json"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// keepRefusals stores the noes that the server has not acknowledged, so that a reload loses none.
func (w *Widget) keepRefusals(kept machine.Keep) {
	var text []byte
	if len(kept.Refusals)+len(kept.Doubted) > 0 {
		text, _ = json.Marshal(kept) // plain data
	}
	if !w.Model.Alone {
		w.remember("refusals", string(text))
	}
}

func (w *Widget) restoreRefusals() {
	var kept machine.Restored
	_ = json.Unmarshal([]byte(w.recall("refusals")), &kept) // usually there are none
	w.post(kept)
}
