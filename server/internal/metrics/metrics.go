// Package metrics measures a server for Prometheus, by standing in front of its store and its agent. Every
// label's value is one of the program's own constants, never a name or text from outside.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const namespace = "yourcall"

// The bounds of histograms' buckets, in seconds.
var (
	commitBuckets = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10}
	workBuckets   = []float64{.01, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 120, 300}
	personBuckets = []float64{.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 900, 3600}
)

// Metrics are one server's. They are in no global registry, so a process may have several.
type Metrics struct {
	registry *prometheus.Registry
	add      promauto.Factory
}

// New makes an empty set.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	return &Metrics{registry, promauto.With(registry)}
}

// Collector is for another registry.
func (m *Metrics) Collector() prometheus.Collector { return m.registry }

// Handler serves the metrics, with those of the process and of Go's runtime.
func (m *Metrics) Handler() http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collectors.NewGoCollector())
	return promhttp.HandlerFor(prometheus.Gatherers{m.registry, process}, promhttp.HandlerOpts{})
}

// Gauge adds a number that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() int) {
	m.add.NewGaugeFunc(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, func() float64 { return float64(read()) })
}

// Flag adds a gauge that is 1 or 0.
func (m *Metrics) Flag(name, help string, read func() bool) {
	m.Gauge(name, help, func() int {
		if read() {
			return 1
		}
		return 0
	})
}

func (m *Metrics) histogram(name, help string, buckets []float64) prometheus.Histogram {
	return m.add.NewHistogram(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets})
}

// counter counts by one label.
type counter[Label ~string] struct{ vector *prometheus.CounterVec }

// newCounter starts the expected values at 0. Prometheus sees no increase in a series that begins at 1.
func newCounter[Label ~string](m *Metrics, name, help, label string, expected ...Label) counter[Label] {
	vector := m.add.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, []string{label})
	for _, value := range expected {
		vector.WithLabelValues(string(value))
	}
	return counter[Label]{vector}
}

func (c counter[Label]) count(value Label) { c.vector.WithLabelValues(string(value)).Inc() }
