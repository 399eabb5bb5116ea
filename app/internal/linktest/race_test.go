//go:build race && !js

package linktest

// The race detector makes a run many times slower, mostly in SQLite.
func init() { defaultRuns = 20 }
