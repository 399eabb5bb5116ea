package main

import (
	"net/http"
	"strings"

	"github.com/yourcall/yourcall/server/internal/web/access"
)

// metricsVariable keeps the token off the command line.
const metricsVariable = "YOURCALL_METRICS_TOKEN"

// guardMetrics decides who may read /metrics. A request's address says nothing, since a proxy's is loopback.
func (o *options) guardMetrics(metrics http.Handler) http.Handler {
	switch {
	case o.metricsToken != "":
		return withBearer(o.metricsToken, metrics)
	case o.configFile != "" || len(o.policy.Origins()) > 0:
		// The chat is then for other people, whose pages hold the server's token if it has one.
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "This server has no metrics until it is given a token for them (--metrics-token).", http.StatusNotFound)
		})
	}
	return o.policy.API(metrics)
}

func withBearer(token string, next http.Handler) http.Handler {
	policy := access.Policy{Token: token}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && policy.AdmitsToken(given) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "The metrics need their own token (--metrics-token), as a bearer token.", http.StatusUnauthorized)
	})
}
