package broken_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/server/internal/qa/broken"
)

func TestThePagesAreLabelledAndCanReachNothing(t *testing.T) {
	for _, name := range []string{"chip", "toast"} {
		w := httptest.NewRecorder()
		broken.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/lab/broken/"+name+"?token=t", nil))
		if w.Code != http.StatusOK || !strings.Contains(w.Body.String(), "<h1>Deliberately broken") {
			t.Errorf("%s: %d %s", name, w.Code, w.Body)
		}
		policy := w.Header().Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "connect-src") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", name, policy)
		}
	}
}
