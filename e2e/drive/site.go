package drive

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// Site is someone else's web site, on an origin of its own.
type Site struct {
	URL   string
	files sync.Map
	// Header goes with every response. Set it before the first request.
	Header http.Header
}

// NewSite starts an empty site, so that its origin is known before its pages are written.
func NewSite(t testing.TB) *Site {
	s := &Site{Header: http.Header{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return s
}

// Put sets the content of a path and returns its URL. A path that is not a script or a style sheet
// is a page, and its content is the page's body.
func (s *Site) Put(path, content string) string {
	s.files.Store(path, content)
	return s.URL + path
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	stored, found := s.files.Load(r.URL.Path)
	if !found {
		http.NotFound(w, r)
		return
	}
	for name, values := range s.Header {
		w.Header()[name] = values
	}
	content, kind := stored.(string), "text/html"
	switch {
	case strings.HasSuffix(r.URL.Path, ".js"):
		kind = "text/javascript"
	case strings.HasSuffix(r.URL.Path, ".css"):
		kind = "text/css"
	default:
		content = `<!doctype html><html lang="en"><title>A host</title><meta name="viewport" content="width=device-width"><body>` + content
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	_, _ = w.Write([]byte(content)) // it fails only when the browser has gone
}
