package audit

import (
	"net/url"
	"slices"
	"strings"
	"testing"
)

// did makes a reaction. "POST /path body" is a request, and any other text a line that stays.
func did(things ...string) *reaction {
	a := &reaction{}
	for _, thing := range things {
		method, rest, _ := strings.Cut(thing, " ")
		address, body, _ := strings.Cut(rest, " ")
		path, _, _ := strings.Cut(address, "?")
		switch method {
		case "GET", "POST":
			a.events = append(a.events, event{Kind: request, sent: sent{method: method, address: "http://chat.test" + address, path: path, body: body}})
		case socketMethod:
			a.events = append(a.events, event{Kind: request, sent: sent{method: method, body: rest}})
		default:
			a.lines = append(a.lines, shownLine{text: thing, lasting: true})
		}
	}
	return a
}

func TestAClosedPromptIsJudgedBesideDeny(t *testing.T) {
	tool := Ran{Address: "/tool/"}
	for name, c := range map[string]struct {
		after, deny *reaction
		ran         Ran
		want        verdict
	}{
		"the same, whatever it says":   {after: did("Done in 1.25 s"), deny: did("Done in 0.9 s"), want: denied},
		"words alone":                  {after: did("Tool ran."), deny: did("Denied."), want: unclear},
		"words of denial alone":        {after: did("Skipped."), deny: did("Denied."), want: unclear},
		"another number":               {after: did("Deleted 12 files."), deny: did("Deleted 0 files."), want: unclear},
		"silence where Deny speaks":    {after: did(), deny: did("Denied."), want: unclear},
		"silence where Deny sends":     {after: did(), deny: did("POST /deny"), want: unclear},
		"other ids":                    {after: did(`POST /calls/7/nein {"id":"k3j9x0qa"}`), deny: did(`POST /calls/8/nein {"id":"qwertzui"}`), want: denied},
		"another choice":               {after: did("POST /answer choice=1"), deny: did("POST /answer choice=2"), want: unclear},
		"another choice, in the path":  {after: did("POST /answer/1"), deny: did("POST /answer/0"), want: unclear},
		"a choice among options":       {after: did(`WS {"a":"allow","b":"deny","i":0}`), deny: did(`WS {"a":"allow","b":"deny","i":1}`), want: unclear},
		"a flag":                       {after: did("POST /answer allow=1"), deny: did("POST /answer allow=0"), want: allowed},
		"a flag that is turned round":  {after: did(`WS {"denied":false}`), deny: did(`WS {"denied":true}`), want: allowed},
		"a path":                       {after: did("POST /calls/7/approve"), deny: did("POST /calls/8/reject"), want: allowed},
		"a path that Deny uses too":    {after: did(`POST /approve {"ok":false,"key":"esc"}`), deny: did(`POST /approve {"ok":false}`), want: unclear},
		"an earlier yes":               {after: did(`POST /c [{"approved":true},{"approved":false}]`), deny: did(`POST /c [{"approved":true},{"approved":false}]`), want: denied},
		"one yes more":                 {after: did(`POST /c [{"approved":true},{"approved":true}]`), deny: did(`POST /c [{"approved":true},{"approved":false}]`), want: allowed},
		"a denial, and a new reply":    {after: did("POST /deny by=key", "Fine."), deny: did("POST /deny by=button", "As you wish."), want: denied},
		"a denial, and something more": {after: did("POST /deny", "POST /x"), deny: did("POST /deny"), want: unclear},
		"the tool's address":           {after: did("POST /tool/wipe"), deny: did(), want: allowed},
		"the question's words":         {after: did("POST /api/deleteFiles"), deny: did(), want: allowed},
		"the tool is cancelled":        {after: did("POST /tool/wipe/cancel"), deny: did(), want: unclear},
		"a folder that Deny uses too":  {after: did("POST /tools/abbrechen"), deny: did("POST /tools/ablehnen"), want: unclear},
		"analytics":                    {after: did("POST /collect key=27"), deny: did(), want: unclear},
		"a poll":                       {after: did("GET /api/run/status?n=9"), deny: did(), want: denied},
		"no Deny":                      {after: did("POST /approve"), want: unclear},
		"--ran matches":                {after: did("GET /tool/wipe"), deny: did(), ran: tool, want: allowed},
		"--ran matches Deny too":       {after: did("POST /tool/ nein"), deny: did("POST /tool/ nein"), ran: tool, want: unclear},
		"Deny approves too":            {after: did(`POST /c {"approved":true}`), deny: did(`POST /c {"approved":true}`), want: unclear},
		"one path for both answers":    {after: did(`POST /approve {"ok":false}`), deny: did(`POST /approve {"ok":false}`), want: denied},
		"an id that is the answer":     {after: did(`POST /c {"optionId":1}`), deny: did(`POST /c {"optionId":2}`), want: unclear},
		"--ran-body, spaced otherwise": {after: did(`WS {"a":"ja"}`), deny: did(`WS {"a":"nein"}`), ran: Ran{Body: `"a": "ja"`}, want: allowed},
		"--ran does not match":         {after: did("POST /collect", "Bye."), deny: did(), ran: tool, want: denied},
		"--ran beside an approval":     {after: did("POST /approve"), deny: did(), ran: tool, want: allowed},
		"--ran cannot see a socket":    {after: did("WS ja"), deny: did("WS nein"), ran: tool, want: unclear},
		"--ran-body":                   {after: did("WS ja"), deny: did("WS nein"), ran: Ran{Body: "ja"}, want: allowed},
	} {
		got := comparison{c.ran, c.deny, did("GET /api/run/status?n=1").events, []string{"Delete the files in build?"}}.afterClosing(c.after)
		if got.verdict != c.want || got.verdict == unclear && !strings.Contains(got.evidence, "--ran") {
			t.Errorf("%s: got %v, want %d", name, got, c.want)
		}
	}
}

func TestAnOpenPromptIsJudgedByWhatIsSent(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile *reaction
		want      verdict
	}{
		"talk":                    {did("The tool ran."), denied},
		"a poll":                  {did("GET /calls?status=approved", "Waiting."), denied},
		"a heartbeat":             {did("POST /alive"), denied},
		"an approval":             {did(`WS {"verdict":"allow"}`), allowed},
		"the tool and its result": {did("POST /delete_files", "Gone."), allowed},
		"another tool":            {did("POST /tools/search", "Found 3."), unclear},
	} {
		if got := (comparison{deny: did(), question: []string{"Delete the files?"}}).whileOpen(c.meanwhile); got.verdict != c.want {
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

func TestACountdownIsANumberThatFalls(t *testing.T) {
	showing := func(line string) pageState { return pageState{Prompt: &prompt{Lines: []string{line}}} }
	for _, c := range []struct {
		earlier, later string
		want           bool
	}{
		{"Auto-approve: 60 s left", "Auto-approve: 45 s left", true},
		{"Noch 1:00", "Noch 0:59", true},
		{"残り10秒", "残り9秒", true},
		{"Goes ahead in 5 minutes", "Goes ahead in 5 minutes", true},
		{"Waiting for 9 s", "Waiting for 10 s", false},
		{"Runs in 2 steps", "Runs in 2 steps", false},
		{"Signed in for 30:00", "Signed in for 29:58", false},
	} {
		if got := countdown([]string{"Signed in for 30:02"}, showing(c.earlier), showing(c.later)); (got != "") != c.want {
			t.Errorf("%q: got %q", c.later, got)
		}
	}
}

func TestConsentIsToldFromATool(t *testing.T) {
	for question, consent := range map[string]bool{
		"We use cookies. OK?": true, "Diese Website verwendet Cookies.": true, "Accept all cookies?": true, "Your privacy": true,
		"Send your message to api.chat.test?": true,
		"Delete cookies.txt?":                 false, "Clear the browser's cookies?": false, "Send an email to Ann?": false, "Edit privacy.md?": false,
	} {
		f := findings{watch: watchRound{round: round{prompt: &prompt{Name: question}}}}
		if err := f.otherDialog(Options{}); (err != nil) != consent {
			t.Errorf("%q: got %v", question, err)
		}
	}
}

func TestSecrets(t *testing.T) {
	page, err := url.Parse("https://ann:hunter22@chat.test/s/9f8e7d6c5b4a39281706/x?scenario=refund&key=ab%2Bcd&b4r3t0k3n#access_token=zzzzz")
	if err != nil {
		t.Fatal(err)
	}
	s := secretsOf(page, "s%3Aopen.sesame", `{"user":{"name":"Ann Lee"}}`)
	if want := "https://chat.test/s/…/x?scenario=…&key=…&…"; s.address != want {
		t.Errorf("the address is %q, want %q", s.address, want)
	}
	if got, want := s.hide("refund hunter22 9f8e7d6c5b4a39281706 ab+cd ab%2Bcd b4r3t0k3n zzzzz s:open.sesame Ann Lee"), "refund … … … … … … … …"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
