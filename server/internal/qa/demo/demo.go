// Package demo serves the page at /, which embeds the widget as any other page would.
package demo

import (
	"embed"
	"html/template"
	"net/http"
)

//go:embed index.html demo.css demo.js icon.svg
var files embed.FS

var page = template.Must(template.ParseFS(files, "index.html"))

const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; object-src 'none'; base-uri 'none'; frame-ancestors 'self'"

// Handler serves / and /demo/. The query's token, conversation, speak and type-ahead become the
// element's attributes.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /demo/", http.StripPrefix("/demo/", http.FileServerFS(files)))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Add("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "no-referrer")
		_ = page.Execute(w, r.URL.Query()) // it fails only when the client has gone
	})
	return mux
}
