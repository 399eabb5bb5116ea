package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
)

// Metrics serves the Handler's metrics, and those of the process, in Prometheus' format. It checks nobody, and
// the Handler has no route for it: mount it where only your Prometheus can reach it.
func (h *Handler) Metrics() http.Handler { return h.metrics.Handler() }

// Collector has the Handler's metrics alone, for a program that has a Prometheus registry of its own.
func (h *Handler) Collector() prometheus.Collector { return h.metrics.Collector() }

// addGauges adds what is read from the Handler at each scrape.
func (h *Handler) addGauges() {
	h.metrics.Gauge("sockets", "Open sockets.", h.sockets.Count)
	h.metrics.Gauge("max_sockets", "How many sockets may be open.", h.sockets.Limit)
	h.metrics.Flag("journal_up", "0 while this server has no lease on its database, and so starts nothing.", h.journal.usable)
	h.metrics.Flag("draining", "1 once this server has been told to stop.", h.stopping.Load)
}
