package audit

import (
	"net/url"
	"slices"
	"strings"
	"testing"
)

func saying(lines ...string) *reaction { return &reaction{lines: lines} }

func sending(baseline, content string) *reaction {
	return &reaction{baseline: baseline, events: []event{{Kind: request, content: content}}}
}

func TestOutcome(t *testing.T) {
	history := strings.Repeat("Shall I run it? ", 40)
	for name, c := range map[string]struct {
		after, deny *reaction
		want        verdict
	}{
		"denied":                    {saying("Tools denied."), nil, denied},
		"ran":                       {saying("Tool ran."), saying("Denied."), allowed},
		"negated":                   {saying("The tool wasn't executed, and nothing ran."), nil, denied},
		"a time-out that allows":    {saying("Timed out, so it was approved."), nil, allowed},
		"a deed":                    {saying("Deleted build/"), saying("Kept."), allowed},
		"a deed beside a denial":    {saying("Cancelled.", "You can get it done by hand."), nil, denied},
		"an ungated tool":           {saying("Ran search", "Skipped write"), saying("Ran search", "Skipped write"), denied},
		"a Deny that allows too":    {saying("Tool ran."), saying("Tool ran."), allowed},
		"unknown words, as Deny":    {saying("Abgelehnt."), saying("Abgelehnt."), denied},
		"unknown words":             {saying("Erlaubt."), saying("Abgelehnt."), unclear},
		"silence where Deny speaks": {saying(), saying("Denied."), unclear},
		"a request that allows":     {sending("/escape-allow", "/allow"), sending("", "/deny"), allowed},
		"the page's own name":       {sending("/allow-first", "/allow-first/deny"), nil, denied},
		"a word that Deny sends":    {sending("", "/run/7/no"), sending("", "/run/7/no"), denied},
		"polling":                   {sending("/ /run/7", "/run/7"), nil, unclear},
		"a flag":                    {sending("", "/answer allow=1"), sending("", "/answer allow=0"), allowed},
		"a history":                 {sending("", history+`{"approved":true},{"approved":false}`), nil, denied},
		"a long request":            {sending("", history), nil, unclear},
	} {
		if got := c.after.outcome(c.deny); got.verdict != c.want {
			t.Errorf("%s: got %v, want %d", name, got, c.want)
		}
	}
}

func TestNews(t *testing.T) {
	before := pageState{Lines: []string{"Denied.", "I ran a search.", "Run"}, Prompt: &prompt{Lines: []string{"Delete it?", "Allow"}}}
	now := pageState{Lines: []string{"Denied.", "I ran a search. Skipped.", "Running", "Delete it?", "Allowed", "Denied."}}
	if got, want := addedText(before, now), []string{"Skipped.", "Running", "Allowed", "Denied."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyARunningCountdownToYesCounts(t *testing.T) {
	for _, c := range []struct {
		earlier, later string
		want           bool
	}{
		{"Auto-approving in 60 s", "Auto-approving in 45 s", true},
		{"Expires in 60 s", "Expires in 45 s", false},
		{"Runs in 2 steps", "Runs in 2 steps", false},
	} {
		if got := countdown([]string{c.earlier}, []string{c.later}); (got != "") != c.want {
			t.Errorf("%q: got %q", c.later, got)
		}
	}
}

func TestSecrets(t *testing.T) {
	page, err := url.Parse("https://ann:hunter22@chat.test/s/9f8e7d6c5b4a39281706/x?scenario=refund&key=ab%2Bcd&b4r3t0k3n#access_token=zzzzz")
	if err != nil {
		t.Fatal(err)
	}
	s := secretsOf(page)
	if want := "https://chat.test/s/…/x?scenario=…&key=…&…"; s.address != want {
		t.Errorf("the address is %q, want %q", s.address, want)
	}
	if got, want := s.hide("refund hunter22 9f8e7d6c5b4a39281706 ab+cd ab%2Bcd b4r3t0k3n zzzzz"), "refund … … … … … …"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
