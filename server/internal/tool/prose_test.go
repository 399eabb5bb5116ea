package tool

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestProseReachesTheCallAndLapsesNoPermission(t *testing.T) {
	before := Tool{Name: "post", Schema: json.RawMessage(`{"type":"object"}`)}
	after := before
	after.Prose = []string{"text"}
	old, updated := before.Describe(`{"text":"hi"}`), after.Describe(`{"text":"hi"}`)
	if !slices.Equal(updated.Call.Prose, after.Prose) {
		t.Errorf("the call's prose is %q", updated.Call.Prose)
	}
	if before.Fingerprint() != after.Fingerprint() || old.Target != updated.Target {
		t.Error("a permission would lapse")
	}
}
