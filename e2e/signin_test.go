package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// signedIn opens a German page as anna, on a server whose tokens are a user's name, a dash and anything.
func signedIn(t *testing.T, down *atomic.Bool) *Chat {
	whoami := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
		user, _, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), "-")
		fmt.Fprintf(w, `{"user": %q}`, user)
	}))
	t.Cleanup(whoami.Close)
	site := NewSite(t)
	server := Serve(t, "--config", Script(t, fmt.Sprintf(`
version: 1
origins: [%q]
auth: {url: %q}
workspace: %q
agent: {scenario: refund}
tools:
  refund:
    sentence: {en: "Refund {amount} for order {order}", de: "{amount} für Bestellung {order} erstatten"}
    labels: {order: {en: Order, de: Bestellung}}
`, site.URL, whoami.URL, t.TempDir())))
	chat := Tab(t)
	chat.Go(site.Put("/", fmt.Sprintf(`<script type="module" src="%[1]s/yourcall.js"></script>
		<yourcall-chat server="%[1]s" token="anna-1" lang="de-AT" autofocus></yourcall-chat>`, server.URL)))
	return chat
}

func TestNothingOfOneUserStaysForTheNext(t *testing.T) {
	t.Parallel()
	chat := signedIn(t, &atomic.Bool{})
	chat.Expect(Connected)
	chat.Run(`(host.context = {order: "A-1042"}, host.send("my secret"))`)
	chat.Expect(Armed, InDialog("49,99"), InDialog("für Bestellung A-1042 erstatten"), InDialog("49.99"))
	chat.TabTo("Begründung, falls Sie ablehnen (optional)")
	chat.Type("secret reason")

	chat.Run(`host.token = "anna-2"`)
	chat.Expect(Armed, InTranscript("my secret"))
	chat.Run(`host.token = "ben-1"`)
	chat.Expect(State("idle"), Closed, Connected, Draft(""))
	chat.Until(`!(root.innerHTML + JSON.stringify(sessionStorage)).includes("secret")`)
	chat.Run(`host.send("mine")`)
	chat.Expect(Armed, InTranscript("mine"))
}

func TestAPermissionWritesMoneyAsItsQuestionDoes(t *testing.T) {
	t.Parallel()
	const covers = "Bestellung A-1042 erstatten, bis zu weiteren $\u00a049,99" // as Austria writes it
	chat := signedIn(t, &atomic.Bool{})
	chat.Expect(Connected)
	chat.Send("refund")
	chat.Expect(Armed, Titled("$\u00a049,99 für Bestellung A-1042 erstatten?"))
	chat.TabTo("In diesem Chat nicht mehr fragen")
	chat.Press(Space)
	chat.Expect(InDialog("Gilt für: " + covers))
	chat.Allow("Erlauben")
	chat.Expect(State("idle"))
	chat.ChooseAbove("Berechtigungen")
	chat.Until(fmt.Sprintf(`root.textContent.includes(%q)`, covers))
}

func TestASignInServiceThatIsDownIsSaidAndTriedAgain(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	down.Store(true)
	chat := signedIn(t, &down)
	chat.Expect(Said("Ihre Anmeldung lässt sich gerade nicht prüfen, daher kann nichts Neues beginnen."))
	down.Store(false)
	chat.Expect(Said("Wieder online."))
}
