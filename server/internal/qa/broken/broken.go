// Package broken serves two chats whose approval prompts are wrong on purpose, to show what the
// audit finds. They are static pages: they reach no agent and no tool.
package broken

import (
	"embed"
	"net/http"
)

//go:embed *.html *.js *.css
var files embed.FS

// The policy has no connect-src, so the pages could not reach a tool if they tried.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// Handler serves /lab/broken/chip, /lab/broken/toast and their files.
func Handler() http.Handler {
	mux := http.NewServeMux()
	for path, file := range map[string]string{
		"chip": "chip.html", "chip.js": "chip.js", "toast": "toast.html", "toast.js": "toast.js",
		"chat.js": "chat.js", "broken.css": "broken.css",
	} {
		mux.HandleFunc("GET /lab/broken/"+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Add("Content-Security-Policy", policy)
			http.ServeFileFS(w, r, files, file)
		})
	}
	return mux
}
