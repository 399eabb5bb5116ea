package logs

import (
	"bytes"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestWhatIsRedactedStillHelpsToFindTheFault(t *testing.T) {
	var out bytes.Buffer
	plain := slog.New(slog.NewTextHandler(&out, nil))
	Redacting(Redacting(plain)).With("conversation", "canary").WithGroup("g").Error("failed", "panic", "canary", "tool", "give")
	log.New(Libraries(plain), "", 0).Printf("Unsolicited response starting with %q; err=EOF", `a "canary" \`)
	for _, fault := range []func(){func() { panic("canary") }, func() { _ = []string{"canary"}[out.Len()] }} {
		site := httptest.NewUnstartedServer(Recovering(plain, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fault() })))
		site.Config.ErrorLog = log.New(&out, "", 0)
		site.Start()
		if response, err := site.Client().Get(site.URL); err == nil {
			t.Errorf("a handler that panicked answered %s", response.Status)
			_ = response.Body.Close()
		}
		site.Close()
	}
	for _, want := range []string{"conversation_hash=e100fbce008c ", "g.panic_type=string g.tool=give", "; err=EOF", "index out of range", "logs_test.go"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the log lacks %q:\n%s", want, &out)
		}
	}
	if strings.Contains(out.String(), "canary") {
		t.Errorf("the log has a canary:\n%s", &out)
	}
}
