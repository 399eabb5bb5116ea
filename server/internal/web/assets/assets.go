// Package assets serves the widget's loader and wasm.
package assets

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"log"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

//go:embed built
var embedded embed.FS

const loader = "yourcall.js"

type file struct {
	content []byte
	tag     string
}

// files reads the widget once, and builds it first if this program was compiled without it.
var files = sync.OnceValues(func() (map[string]file, error) {
	folder, _ := fs.Sub(embedded, "built")
	if _, err := fs.Stat(folder, loader); err != nil {
		if folder, err = buildFromSource(); err != nil {
			log.Print(err)
			return nil, err
		}
	}
	names, err := fs.Glob(folder, "yourcall*")
	all := map[string]file{}
	for _, name := range names {
		content, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(content)
		all[name] = file{content, `"` + hex.EncodeToString(sum[:8]) + `"`}
	}
	return all, err
})

// Handler serves yourcall.js and the wasm beside it, to pages of any origin: they hold no secret,
// and a page that the server does not allow needs them in order to say so.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Access-Control-Allow-Origin", "*")
		header.Set("Cross-Origin-Resource-Policy", "cross-origin")
		all, err := files()
		if err != nil {
			http.Error(w, "the widget is not built; the server's log says why", http.StatusInternalServerError)
			return
		}
		name := path.Base(r.URL.Path)
		chosen, found := all[name]
		switch {
		case found && name == loader:
			header.Set("Content-Type", "text/javascript; charset=utf-8")
			header.Set("Cache-Control", "no-cache")
		case found && path.Ext(name) == ".wasm":
			header.Set("Content-Type", "application/wasm")
			header.Set("Cache-Control", "public, max-age=31536000, immutable")
		default:
			http.NotFound(w, r)
			return
		}
		for _, coding := range [][2]string{{"br", ".br"}, {"gzip", ".gz"}} {
			if accepts(r, coding[0]) {
				header.Set("Content-Encoding", coding[0])
				chosen = all[name+coding[1]]
				break
			}
		}
		header.Add("Vary", "Accept-Encoding")
		header.Set("ETag", chosen.tag)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(chosen.content))
	})
}

func accepts(r *http.Request, coding string) bool {
	for offer := range strings.SplitSeq(strings.ReplaceAll(r.Header.Get("Accept-Encoding"), " ", ""), ",") {
		if name, weight, weighted := strings.Cut(offer, ";q="); name == coding {
			return !weighted || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}
