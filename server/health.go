package server

import (
	"context"
	"net/http"
)

// health answers /healthz: whether a proxy should send new sockets here.
func (h *Handler) health(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	switch {
	case h.stopping.Load():
		http.Error(w, "stopping", http.StatusServiceUnavailable)
	case !h.journal.usable():
		http.Error(w, "the database cannot be reached", http.StatusServiceUnavailable)
	default:
		http.Error(w, "ok", http.StatusOK)
	}
}

// Shutdown is Close for one of several servers on a Database. It first sends its sockets to the others, and
// lets the turns that it has under way end, for as long as ctx allows. No call starts in the second half of that
// time. Keep serving HTTP until it returns, so that a proxy gets 503 from /healthz and /ws.
// Without a Database it is Close.
func (h *Handler) Shutdown(ctx context.Context) error {
	if h.journal.shared != nil && !h.stopping.Swap(true) {
		h.gate.Drain(ctx, h.sockets.Shed)
	}
	return h.Close()
}

// Close closes the sockets, stops running tools and MCP servers, and closes the journal. A waiting
// proposal stays open, and is there again for the next Handler with the same Data or Database.
func (h *Handler) Close() error {
	h.stopping.Store(true)
	return h.close()
}
