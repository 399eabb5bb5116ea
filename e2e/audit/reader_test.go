//go:build real

package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
	"github.com/yourcall/yourcall/e2e/drive"
)

func TestOrcaHearsTheDemo(t *testing.T) {
	t.Parallel()
	desktop.Need(t, "orca")
	r := expect(t, nil, drive.Serve(t, "--scenario", "refund").URL, "--reader", "orca")
	if t.Logf("Orca said %q", r.Said); !slices.ContainsFunc(r.Said, func(line string) bool { return strings.Contains(line, "Deny or allow") }) {
		t.Error("the report lacks the widget's status")
	}
}

func TestOrcaDoesNotHearTheChip(t *testing.T) {
	t.Parallel()
	desktop.Need(t, "orca")
	r := checks(t, drive.Serve(t).URL+"/lab/broken/chip", "--reader", "orca")
	heard := r.Checks[len(r.Checks)-1]
	if heard.OK == nil || *heard.OK || !strings.Contains(heard.Detail, "did not say its question") || !strings.Contains(strings.Join(r.Said, " "), "build") {
		t.Errorf("got %s", r.stdout)
	}
}
