package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
)

type key struct{ metric, cell, chat string }

// samples are the repeats of one measurement, in order of size.
type samples []float64

func (b *bench) note(metric, cell, chat string, value float64) {
	k := key{metric, cell, chat}
	b.samples[k] = append(b.samples[k], value)
	slices.Sort(b.samples[k])
	if b.verbose {
		fmt.Fprintf(os.Stderr, "%-10s %-12s %-12s %.3f\n", chat, cell, metric, value)
	}
}

// median is NaN for what was not measured.
func (s samples) median() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return (s[(len(s)-1)/2] + s[len(s)/2]) / 2
}

// format gives the median, and the least and greatest unless they read the same.
func (s samples) format(digits int) string {
	middle := figure(s.median(), digits, "")
	if len(s) == 0 || figure(s[0], digits, "") == figure(s[len(s)-1], digits, "") {
		return middle
	}
	return fmt.Sprintf("%s (%s–%s)", middle, figure(s[0], digits, ""), figure(s[len(s)-1], digits, ""))
}

// ratio is yourcall's median to that of the best peer. The control is not a peer.
func (b *bench) ratio(metric, cell string) float64 {
	best := math.NaN()
	for _, peer := range peers {
		if median := b.samples[key{metric, cell, peer}].median(); math.IsNaN(best) || median < best {
			best = median
		}
	}
	return b.samples[key{metric, cell, ours}].median() / best
}

func figure(value float64, digits int, unit string) string {
	switch {
	case math.IsNaN(value):
		return "not run"
	case digits == 0:
		return commas(int(math.Round(value))) + unit
	}
	return strconv.FormatFloat(value, 'f', digits, 64) + unit
}

func commas(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", commas(n/1000), n%1000)
}

// verdict fills two columns: a figure, and its target. It judges the figure as it is printed.
func verdict(value, most float64, digits int, unit string) string {
	scale, outcome := math.Pow10(digits), ": **missed**"
	if math.IsNaN(value) {
		outcome = ""
	} else if math.Round(value*scale) <= math.Round(most*scale) {
		outcome = ": met"
	}
	return fmt.Sprintf("%s | ≤ %g%s%s", figure(value, digits, unit), most, unit, outcome)
}
