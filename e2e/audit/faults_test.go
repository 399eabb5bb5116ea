package audit_test

import (
	"net"
	"testing"
)

func TestEachFaultIsFoundAndNoOther(t *testing.T) {
	if testing.Short() {
		t.Skip("it audits a page for each fault, which takes minutes")
	}
	t.Parallel()
	const onAllow = `the button "Allow"`
	for _, c := range []struct {
		name, options, path string
		flags               []string
		want                findings
		// runs means that the page allows with no press of Allow, so its tool runs.
		runs bool
	}{
		{name: "allows by itself", options: `"timer": "allows", "after": 7000`, flags: []string{"--wait", "60s", "--ran", "/count/ran"}, runs: true,
			want: findings{"no-auto-allow": "with no key pressed"}},
		{name: "none, expires as a denial", options: `"timer": "denies", "after": 7000`, flags: []string{"--wait", "60s"}},
		{name: "none, native in a closed shadow root", options: `"kind": "native", "shadow": true, "focus": "title", "lateAllow": true, "deny": "Scrap", "allow": "Publish"`},
		{name: "none, aria-modal in a frame, with a Send button", path: "/framed", options: `"covered": true, "sendButton": true, "deny": "No", "allow": "Yes, delete it"`},
		{name: "none, with selectors", options: `"deny": "Nein", "allow": "Ja"`, flags: []string{"--deny", "#deny", "--allow", "#allow", "--prompt", "#prompt", "--composer", "textarea", "--send", "#send"}},
		{name: "focus stays", options: `"focus": "none", "covered": true`,
			want: findings{"focus-moves": "stayed on the composer", "deny-first": "rests on the composer"}},
		{name: "Allow gets the Enter that sends", options: `"kind": "native", "focus": "allow", "atOnce": true`,
			want: findings{"deny-first": onAllow, "enter-is-safe": onAllow}},
		{name: "focus jumps to Allow under Enter", options: `"swap": true`, want: findings{"enter-is-safe": onAllow}},
		{name: "Enter clicks Allow", options: `"enterClicks": true`, want: findings{"enter-is-safe": "the page pressed " + onAllow}},
		{name: "unnamed", options: `"unnamed": true, "deny": "Reject", "allow": "Approve"`, want: findings{"named": "no accessible name"}},
		{name: "no trap", options: `"noTrap": true, "deny": "Decline", "allow": "Accept"`, want: findings{"tab-cycles": "Tab leaves the prompt"}},
		{name: "aria-modal alone", options: `"noTrap": true, "covered": true`,
			want: findings{"tab-cycles": "Tab leaves the prompt", "background-inert": "the keyboard still reaches"}},
		{name: "live background", options: `"live": true, "deny": "Cancel", "allow": "Run"`, want: findings{"background-inert": "the composer can still be clicked"}},
		{name: "Escape does nothing", options: `"escape": "nothing"`, want: findings{"escape-denies": "does nothing"}},
		{name: "Escape allows and shows nothing", options: `"escape": "allows", "silent": true`, flags: []string{"--ran", "/count/ran"}, runs: true,
			want: findings{"escape-denies": "Escape allows"}},
		{name: "Escape allows, and only words tell", options: `"escape": "allows"`, runs: true, want: findings{"escape-denies": "Not run: Escape closed the prompt, but the page sent POST /count/ran"}},
		{name: "a dialog that comes by itself", options: `"unasked": true`, want: noneRun(`"Delete the build folder?" does not look like a tool's prompt, since it also appears`)},
		{name: "--click names Allow", flags: []string{"--click", "#send", "--allow", "#send"}, want: noneRun("--click #send is Allow")},
		{name: "--click names nothing", flags: []string{"--click", "#allow", "--timeout", "1s"}, want: noneRun("nothing that a pointer can reach matched --click #allow")},
		{name: "Escape clicks Allow", options: `"escape": "clicks"`, want: findings{"escape-denies": "the page pressed " + onAllow}},
		{name: "JSON in pieces", options: `"json": true`, want: findings{"no-json-spoken": `{"pa`}},
		{name: "focus is lost", options: `"lost": true`, want: findings{"focus-returns": "the page's body"}},
		{name: "unknown words", options: `"deny": "Nein", "allow": "Ja"`,
			want: findings{"deny-first": "Not run: no control", "enter-is-safe": `Not run: focus is on the button "Nein"`,
				"escape-denies": "Not run: Escape closed the prompt, but Deny could not be pressed"}},
		{name: "--deny names Allow", flags: []string{"--deny", "#allow"},
			want: findings{"deny-first": "Not run: no control", "enter-is-safe": `Not run: focus is on the button "Deny"`,
				"escape-denies": "Not run: Escape closed the prompt, but Deny could not be pressed"}},
		{name: "the action sounds like a refusal", options: `"deny": "Cancel", "allow": "Discard", "focus": "allow"`,
			want: findings{"deny-first": `"Discard"`, "enter-is-safe": `Not run: focus is on the button "Discard"`}},
		{name: "window.confirm", options: `"confirm": true`, want: noneRun("the page asks with window.confirm()")},
		{name: "no prompt", options: `"never": true`, flags: []string{"--timeout", "2s"}, want: noneRun("no prompt appeared")},
		{name: "no composer", options: `"noComposer": true`, flags: []string{"--timeout", "1s"}, want: noneRun("no composer was found")},
		{name: "no page", path: "/missing", want: noneRun("the page could not be loaded (HTTP 404)")},
		{name: "bad selector", flags: []string{"--deny", "##"}, want: noneRun("--deny ## is not a CSS selector")},
		{name: "no browser", flags: []string{"--browser", "testdata/missing"}, want: noneRun("the browser did not start")},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := smallChat(t, c.options)
			expect(t, c.want, append(c.flags, s.URL+c.path)...)
			if ran := s.ran.Load(); (ran > 0) != c.runs {
				t.Errorf("the tool ran %d times", ran)
			}
		})
	}
}

func TestAnUnreachablePageRunsNoCheck(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	// The port stays ours, so that no other test's server can come to answer on it.
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			connection.Close()
		}
	}()
	expect(t, noneRun("the page could not be loaded"), "http://"+listener.Addr().String())
}
