package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/evanw/esbuild/pkg/api"
)

const (
	ours    = "yourcall"
	control = "control"
	folder  = "e2e/bench"
)

var (
	peers   = []string{"useChat", "deep-chat"}
	chats   = slices.Concat([]string{ours}, peers, []string{control})
	entries = map[string]string{"useChat": "usechat.jsx", "deep-chat": "deepchat.js", control: "control.js"}

	//go:embed page.html
	pageSource string
	pageHTML   = template.Must(template.New("").Parse(pageSource))
)

// newSite serves a page for each chat, the others' scripts, and the source.
func newSite(chosen []string, agent source) (*httptest.Server, error) {
	mux := http.NewServeMux()
	mux.Handle("POST /stream/{format}", agent)
	mux.HandleFunc("GET /page/{chat}", servePage)
	for _, chat := range chosen {
		if chat == ours {
			continue
		}
		script, err := bundle(entries[chat])
		if err != nil {
			return nil, fmt.Errorf("building %s: %w", chat, err)
		}
		mux.HandleFunc("GET /"+chat+".js", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			w.Header().Set("Content-Encoding", "br")
			w.Header().Set("Cache-Control", "max-age=31536000, immutable") // as for a bundle with a hash in its name
			_, _ = w.Write(script)
		})
	}
	return httptest.NewServer(mux), nil
}

func servePage(w http.ResponseWriter, r *http.Request) {
	count, _ := strconv.Atoi(r.FormValue("earlier"))
	earlier := []object{}
	for n := range count / 2 {
		earlier = append(earlier, object{"user": true, "text": earlierQuestion(n)}, object{"text": earlierReply})
	}
	_ = pageHTML.Execute(w, object{"Chat": r.PathValue("chat"), "Earlier": earlier, "Hidden": r.FormValue("hidden") != "",
		"Server": r.FormValue("server"), "Conversation": conversationOf(count)})
}

// bundle makes a production build, compressed as yourcall's own files are.
func bundle(entry string) ([]byte, error) {
	if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil {
		install := exec.Command("npm", "ci", "--ignore-scripts")
		install.Dir, install.Stderr = folder, os.Stderr
		if err := install.Run(); err != nil {
			return nil, fmt.Errorf("npm ci in %s: %w", folder, err)
		}
	}
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{filepath.Join(folder, "peers", entry)}, Bundle: true, Format: api.FormatESModule, JSX: api.JSXAutomatic,
		MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true, LegalComments: api.LegalCommentsNone,
		Define: map[string]string{"process.env.NODE_ENV": `"production"`},
	})
	if len(result.Errors) > 0 {
		return nil, errors.New(strings.Join(api.FormatMessages(result.Errors, api.FormatMessagesOptions{}), ""))
	}
	var packed bytes.Buffer
	w := brotli.NewWriterLevel(&packed, brotli.BestCompression)
	_, err := w.Write(result.OutputFiles[0].Contents)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
