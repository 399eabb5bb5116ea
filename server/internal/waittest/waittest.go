// Package waittest lets a test wait for something that sends no event.
package waittest

import (
	"testing"
	"time"
)

// Until returns once holds is true. It ends the test if the limit passes first, or the test has already failed.
// It looks a few thousand times at most, so a longer limit, for something slower, has longer pauses.
func Until(t testing.TB, limit time.Duration, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(limit / 4000) {
		if time.Now().After(deadline) || t.Failed() {
			t.Fatal("waited in vain until", what)
		}
	}
}
