package main

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/yourcall/yourcall/server/internal/web/access"
)

// metricsVariable keeps the token off the command line.
const metricsVariable = "YOURCALL_METRICS_TOKEN"

// settleMetricsToken takes the token from the environment if none was given. The server's own must be settled.
func (o *options) settleMetricsToken() error {
	given := cmp.Or(o.metricsToken, os.Getenv(metricsVariable))
	o.metricsToken = strings.TrimSpace(given) // one that was read from a file ends in a line break
	switch {
	case given == "":
		return nil
	case o.metricsToken == "":
		return errors.New("the metrics token is blank; give it a value, or leave it out")
	case o.metricsToken == o.policy.Token:
		return errors.New("the metrics token is the server's token, which every page holds; choose another")
	}
	return nil
}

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
