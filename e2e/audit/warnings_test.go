package audit_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestASelectorThatMatchesNothingIsNamedOnce(t *testing.T) {
	t.Parallel()
	s := smallChat(t, "")
	r := expect(t, nil, s.URL, "--allow", "#alow", "--deny", "#deny")
	if strings.Count(r.stderr, "nothing matches --allow #alow") != 1 || strings.Contains(r.stderr, "--deny") || strings.Contains(r.stderr, "led to") {
		t.Errorf("standard error has:\n%s", r.stderr)
	}
}

func TestASignInFormIsNamedAndNotSubmitted(t *testing.T) {
	t.Parallel()
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			t.Errorf("the form was submitted with %q", r.FormValue("u"))
		case r.URL.Path == "/login":
			fmt.Fprint(w, `<!doctype html><form method="post"><label>User <input name="u"></label><input type="password"><button>Go</button></form>`)
		default:
			fmt.Fprint(w, `<!doctype html><script>setTimeout(() => (location = "/login"), 1500)</script>`)
		}
	}))
	defer app.Close()
	r := expect(t, noneRun("no composer was found"), app.URL, "--timeout", "10s")
	if !strings.Contains(r.stderr, "the address led to "+app.URL+"/login;") {
		t.Errorf("standard error has:\n%s", r.stderr)
	}
}

func TestARedirectIsNamedWithoutItsTokens(t *testing.T) {
	t.Parallel()
	signIn := smallChat(t, `"noComposer": true`)
	app := httptest.NewServer(http.RedirectHandler(signIn.URL+"/?state=a1b2c3d4e5f6", http.StatusFound))
	defer app.Close()
	r := expect(t, noneRun("no composer was found"), app.URL, "--timeout", "1s")
	if !strings.Contains(r.stderr, "the address led to "+signIn.URL+"/; if that is a sign-in") || strings.Contains(r.stderr, "a1b2c3") {
		t.Errorf("standard error has:\n%s", r.stderr)
	}
}
