package access

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

var served = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "served") })

func ask(handler http.Handler, method, url string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, url, nil) // it is handed to the handler, and goes nowhere
	for i := 0; i < len(headers); i += 2 {
		if headers[i+1] != "" {
			r.Header.Set(headers[i], headers[i+1])
		}
	}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	var p Policy
	for _, origin := range []string{"HTTPS://App.Example:443/", "http://localhost:5173"} {
		if err := p.AllowOrigin(origin); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		host, origin string
		ok           bool
	}{
		{"127.0.0.1:80", "", true},
		{"127.0.0.1:8080", "http://127.0.0.1:8080", true},
		{"[::1]:8080", "http://[::1]:8080", true},
		{"LocalHost:8080", "http://localhost:8080", true},
		{"127.0.0.1:8080", "https://app.example", true},
		{"127.0.0.1:8080", "http://localhost:5173", true},
		{"app.example", "https://app.example", true}, // behind a reverse proxy
		{"127.0.0.1:8080", "http://127.0.0.1:8081", false},
		{"127.0.0.1:8080", "http://app.example", false},
		{"127.0.0.1:8080", "https://app.example.other.example", false},
		{"127.0.0.1:8080", "https://app.example@other.example", false},
		{"127.0.0.1:8080", "null", false},
		{"other.example:8080", "http://other.example:8080", false}, // a name pointed at this machine
		{"127.0.0.1.other.example", "", false},
		{"localhost.other.example", "", false},
	} {
		url := "http://" + c.host + "/ws"
		if got := ask(p.Sockets(served), "GET", url, "Origin", c.origin); (got.Body.String() == "served") != c.ok || !c.ok && got.Code != 403 {
			t.Errorf("Host %s, Origin %s: %d %s", c.host, c.origin, got.Code, got.Body)
		}
		status := ask(http.HandlerFunc(p.Status), "GET", url, "Origin", c.origin)
		want := fmt.Sprintf(`{"version":1,"originAllowed":%v}`+"\n", c.ok)
		if status.Body.String() != want || status.Header().Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("Host %s, Origin %s: the status is %s", c.host, c.origin, status.Body)
		}
	}
}

func TestOnlyAnOriginCanBeAllowed(t *testing.T) {
	for _, origin := range []string{"", "*", "null", "app.example", "localhost:3000", "https://*.example", "https://app.example/chat", "https://a@app.example"} {
		if err := new(Policy).AllowOrigin(origin); err == nil || !strings.Contains(err.Error(), "not an origin") {
			t.Errorf("%q gave %v", origin, err)
		}
	}
}

func TestOtherSitesCannotFramePages(t *testing.T) {
	header := ask(new(Policy).Pages(served), "GET", "http://localhost/").Header()
	if header.Get("Content-Security-Policy") != "frame-ancestors 'self'" || header.Get("X-Frame-Options") != "SAMEORIGIN" {
		t.Errorf("got %v", header)
	}
}

func TestTheAPINeedsTheTokenAndAnAllowedOrigin(t *testing.T) {
	p := Policy{Token: "right"}
	const origin = "https://app.example"
	_ = p.AllowOrigin(origin)
	for _, c := range []struct {
		method, query, origin, authorization string
		code                                 int
	}{
		{"POST", "", origin, "Bearer right", 200},
		{"POST", "?token=right", "", "Bearer some-api-key", 200},
		{"OPTIONS", "", origin, "", 204},
		{"POST", "", origin, "", 401},
		{"POST", "?token=righ", "", "Bearer right!", 401},
		{"POST", "", "https://other.example", "Bearer right", 403},
		{"OPTIONS", "", "https://other.example", "", 403},
	} {
		got := ask(p.API(served), c.method, "http://localhost/api/chat"+c.query, "Origin", c.origin, "Authorization", c.authorization)
		if cors := got.Header().Get("Access-Control-Allow-Origin"); got.Code != c.code || (cors != "") != (c.origin == origin) {
			t.Errorf("%+v: got %d, CORS %q", c, got.Code, cors)
		}
	}
}
