package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/yourcall/yourcall/app/element"
	"github.com/yourcall/yourcall/app/words"
)

// bundle makes yourcall.js from wasm/src and the module that built.d.ts describes.
func bundle(wasmName string) ([]byte, error) {
	built, err := builtModule(wasmName)
	if err != nil {
		return nil, err
	}
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{"wasm/src/yourcall.js"}, Bundle: true, Format: api.FormatESModule, Target: api.ES2022,
		MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true, LegalComments: api.LegalCommentsNone,
		Banner: map[string]string{"js": "/*! yourcall, MIT licence. Includes Go's wasm_exec.js, (c) The Go Authors, BSD-3-Clause. */"},
		Plugins: []api.Plugin{{Name: "built", Setup: func(b api.PluginBuild) {
			b.OnResolve(api.OnResolveOptions{Filter: `^\./built\.js$`}, func(api.OnResolveArgs) (api.OnResolveResult, error) {
				return api.OnResolveResult{Path: "built", Namespace: "built"}, nil
			})
			b.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: "built"}, func(api.OnLoadArgs) (api.OnLoadResult, error) {
				return api.OnLoadResult{Contents: &built}, nil
			})
		}}},
	})
	if err := failure(result.Errors); err != nil {
		return nil, err
	}
	return result.OutputFiles[0].Contents, nil
}

func failure(messages []api.Message) error {
	if len(messages) == 0 {
		return nil
	}
	return errors.New(strings.Join(api.FormatMessages(messages, api.FormatMessagesOptions{}), ""))
}

func builtModule(wasmName string) (string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return "", err
	}
	runtime, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return "", err
	}
	markup, style := element.Shell()
	css := api.Transform(style, api.TransformOptions{Loader: api.LoaderCSS, MinifyWhitespace: true, MinifySyntax: true})
	if err := failure(append(css.Errors, css.Warnings...)); err != nil {
		return "", err
	}
	nodes, err := html.ParseFragment(strings.NewReader(markup), &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
	if err != nil {
		return "", err
	}
	english := map[string]string{}
	for key, message := range words.English().Messages {
		if strings.HasPrefix(key, "load.") || strings.Contains(markup, "{{"+key+"}}") {
			english[key] = message["other"]
		}
	}
	var languages []byte
	for _, code := range words.Languages() {
		languages = fmt.Appendf(languages, "%q: () => new URL(%q, import.meta.url),", code, "./"+words.TranslationFile(code))
	}
	// Bundlers find the wasm and the languages by this very form of new URL().
	return fmt.Sprintf(`export const shell = %s, style = %s, english = %s;
export const wasmURL = () => new URL(%s, import.meta.url);
export const languageURLs = {%s};
export function newGo(globalThis) {
	const fs = { writeSync: (...args) => globalThis.fs.writeSync(...args) };
	%s
	return new globalThis.Go();
}`, literal(tree(nodes[0])), literal(string(css.Code)), literal(english), literal("./"+wasmName), languages, runtime), nil
}

func literal(value any) []byte {
	text, _ := json.Marshal(value) // only strings, slices and maps
	return text
}

// tree turns parsed HTML into the Tree of built.d.ts.
func tree(node *html.Node) any {
	if node.Type == html.TextNode {
		return strings.TrimSpace(node.Data)
	}
	attributes := map[string]string{}
	for _, attribute := range node.Attr {
		attributes[attribute.Key] = attribute.Val
	}
	out := []any{node.Data, attributes}
	for child := range node.ChildNodes() {
		if child.Type != html.TextNode || strings.TrimSpace(child.Data) != "" {
			out = append(out, tree(child))
		}
	}
	return out
}
