// Package assets serves the widget's loader, wasm and languages. `make widget` writes the files that it embeds.
package assets

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/andybalholm/brotli"

	"github.com/yourcall/yourcall/app/words"
)

var (
	//go:embed widget/yourcall.js.br
	loaderBrotli []byte
	//go:embed widget/yourcall.wasm.br
	wasmBrotli []byte
	//go:embed widget/widget.json
	manifest []byte
)

// body is a file in one content coding.
type body struct {
	content []byte
	tag     string
}

// file holds a body for each content coding. All but brotli's are made when they are first asked for.
type file struct {
	contentType, cacheControl string
	codings                   map[string]func() body
}

var files = sync.OnceValue(func() map[string]file {
	var built struct{ Wasm string }
	must(json.Unmarshal(manifest, &built))
	all := map[string]file{
		"yourcall.js": {"text/javascript; charset=utf-8", "no-cache", fromBrotli(loaderBrotli)},
		built.Wasm:    {"application/wasm", "public, max-age=31536000, immutable", fromBrotli(wasmBrotli)},
	}
	for _, code := range words.Languages() {
		plain := func() []byte { return words.Translation(code) }
		packed := func() []byte { return compress(plain(), brotli.NewWriter) }
		all[words.TranslationFile(code)] = file{"application/json", "no-cache", codings(plain, packed)}
	}
	return all
})

func fromBrotli(packed []byte) map[string]func() body {
	plain := func() []byte {
		content, err := io.ReadAll(brotli.NewReader(bytes.NewReader(packed)))
		must(err)
		return content
	}
	return codings(plain, func() []byte { return packed })
}

func compress[W io.WriteCloser](content []byte, newWriter func(io.Writer) W) []byte {
	var packed bytes.Buffer
	w := newWriter(&packed)
	_, err := w.Write(content)
	must(errors.Join(err, w.Close()))
	return packed.Bytes()
}

func codings(plain, inBrotli func() []byte) map[string]func() body {
	once := func(content func() []byte) func() body {
		return sync.OnceValue(func() body {
			made := content()
			sum := sha256.Sum256(made)
			return body{made, fmt.Sprintf(`"%x"`, sum[:8])}
		})
	}
	return map[string]func() body{
		"br":       once(inBrotli),
		"identity": once(plain),
		// Browsers ask for brotli only over HTTPS and on localhost.
		"gzip": once(func() []byte { return compress(plain(), gzip.NewWriter) }),
	}
}

// must is for errors that only a damaged build can cause.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("the widget in this program is damaged: %w", err))
	}
}

// Handler serves yourcall.js and the files beside it, to pages of any origin: they hold no secret,
// and a page that the server does not allow needs them in order to say so.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Access-Control-Allow-Origin", "*")
		header.Set("Cross-Origin-Resource-Policy", "cross-origin")
		name := path.Base(r.URL.Path)
		file, found := files()[name]
		if !found {
			http.NotFound(w, r)
			return
		}
		chosen := "identity"
		for _, coding := range []string{"br", "gzip"} {
			if accepts(r, coding) {
				header.Set("Content-Encoding", coding)
				chosen = coding
				break
			}
		}
		body := file.codings[chosen]()
		header.Set("Content-Type", file.contentType)
		header.Set("Cache-Control", file.cacheControl)
		header.Add("Vary", "Accept-Encoding")
		header.Set("ETag", body.tag)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body.content))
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
