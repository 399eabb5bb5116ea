package widget

import "github.com/yourcall/yourcall/app/wire"

// results tells the host, once, of each call that ends while its conversation is open here.
type results struct {
	// ended has the IDs of the calls that are known to have ended. It is nil until the first snapshot.
	ended map[string]bool
	// first is the N before which all is older than the first snapshot. An Undo sends such an entry again.
	first int
}

func (r *results) note(event wire.Event, events *hostEvents) {
	loading := r.ended == nil
	if event.Type == wire.Snapshot {
		first, _ := events.model.Transcript.Bounds()
		if r.first = min(r.first, first); loading {
			r.ended, r.first = map[string]bool{}, first
		}
	} else if loading || event.Type != wire.EntriesChanged {
		return
	}
	for _, entry := range event.Entries {
		step := entry.Step
		if step == nil || entry.N < r.first || step.Status == wire.Waiting || step.Status == wire.Running || r.ended[step.Call.ID] {
			continue
		}
		if r.ended[step.Call.ID] = true; !loading {
			events.queue("result", map[string]any{"id": step.Call.ID, "name": step.Call.Tool, "status": string(step.Status)})
		}
	}
}
