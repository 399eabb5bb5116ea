// Package access decides which requests may reach the server: by Host, Origin and token.
package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
)

// Policy is who may connect. The zero value admits only loopback names and the server's own pages.
type Policy struct {
	origins []string
	hosts   []string
	// AnyHost admits every Host header. That is safe only where each user must show a credential:
	// otherwise a site that points its own name at this machine counts as the server's own page.
	AnyHost bool
	// Token, if set, is what a client must show.
	Token string
}

// AllowOrigin admits the pages of another origin, and its name as a Host, as a reverse proxy sends it.
func (p *Policy) AllowOrigin(origin string) error {
	address, ok := parseOrigin(strings.TrimSuffix(origin, "/"))
	if !ok {
		return fmt.Errorf("%q is not an origin; give a scheme and one host with no path, as in https://app.example.com", origin)
	}
	p.origins = append(p.origins, address.String())
	p.hosts = append(p.hosts, address.Hostname())
	return nil
}

// Origins returns the origins that AllowOrigin has admitted.
func (p *Policy) Origins() []string { return slices.Clone(p.origins) }

func parseOrigin(origin string) (*url.URL, bool) {
	address, err := url.Parse(strings.ToLower(origin))
	if err != nil || address.Hostname() == "" || strings.Contains(address.Host, "*") ||
		*address != (url.URL{Scheme: address.Scheme, Host: address.Host}) || address.Scheme == "" {
		return nil, false
	}
	address.Host = withoutDefaultPort(address.Scheme, address.Host)
	return address, true
}

func withoutDefaultPort(scheme, host string) string {
	return strings.TrimSuffix(host, map[string]string{"http": ":80", "https": ":443"}[scheme])
}

// IsLoopback reports whether a host, with or without a port, can only mean this machine.
func IsLoopback(host string) bool {
	name := hostname(host)
	if address, err := netip.ParseAddr(name); err == nil {
		return address.IsLoopback()
	}
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

func hostname(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(strings.Trim(host, "[]"))
}

func (p *Policy) admitsHost(r *http.Request) bool {
	return p.AnyHost || IsLoopback(r.Host) || slices.Contains(p.hosts, hostname(r.Host))
}

func (p *Policy) admitsOrigin(r *http.Request) bool {
	if len(r.Header.Values("Origin")) == 0 {
		return true // not a page: a browser names one on every socket and every cross-origin POST
	}
	origin, ok := parseOrigin(r.Header.Get("Origin"))
	return ok && (slices.Contains(p.origins, origin.String()) ||
		origin.Host == withoutDefaultPort(origin.Scheme, strings.ToLower(r.Host)))
}

// AdmitsToken reports whether a client's token will do.
func (p *Policy) AdmitsToken(token string) bool {
	want, got := sha256.Sum256([]byte(p.Token)), sha256.Sum256([]byte(token))
	return p.Token == "" || subtle.ConstantTimeCompare(want[:], got[:]) == 1
}

// Pages refuses a foreign Host, and forbids other sites to frame what next serves: a framed
// dialog could be covered, and its Allow pressed by a click meant for something else.
func (p *Policy) Pages(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'self'")
		w.Header().Set("X-Frame-Options", "SAMEORIGIN")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin") // a page's address may hold the token
		if !p.admitsHost(r) {
			http.Error(w, "This server does not answer to that host name. Allow it as an origin (--allow-origin).", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Sockets refuses a foreign Host or Origin.
func (p *Policy) Sockets(next http.Handler) http.Handler {
	return p.Pages(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !p.admitsOrigin(r) {
			http.Error(w, "This page's origin is not allowed. Allow it on the server (--allow-origin).", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}))
}

// API is Sockets with CORS for the allowed origins. It also demands the token, as a bearer
// token or as ?token=.
func (p *Policy) API(next http.Handler) http.Handler {
	return p.Sockets(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Vary", "Origin")
		if origin := r.Header.Get("Origin"); origin != "" {
			w.Header().Set("Access-Control-Allow-Origin", origin)
			w.Header().Set("Access-Control-Expose-Headers", "*")
		}
		bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch {
		case r.Method == http.MethodOptions:
			w.Header().Set("Access-Control-Allow-Methods", "GET, POST")
			w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
			w.WriteHeader(http.StatusNoContent)
		case p.AdmitsToken(bearer) || p.AdmitsToken(r.URL.Query().Get("token")):
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "This server needs its token, as a bearer token or as ?token=.", http.StatusUnauthorized)
		}
	}))
}

// Status tells any page whether its socket would be admitted, since it cannot see the 403.
func (p *Policy) Status(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = fmt.Fprintf(w, "%s\n", wire.Marshal(struct {
		Version       int  `json:"version"`
		OriginAllowed bool `json:"originAllowed"`
	}{wire.Version, p.admitsHost(r) && p.admitsOrigin(r)}))
}
