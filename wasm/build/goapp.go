package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const goApp = "github.com/maxence-charriere/go-app/v10"

// patch changes one file of go-app's pkg/app.
type patch struct {
	// sum is the file's SHA-256, as of v10.1.11.
	sum   string
	apply func(source string) string
}

// patches cut what the widget never calls, but for which the linker would keep whole packages. The
// first only makes drawing cheaper.
var patches = map[string]patch{
	"js_wasm.go": {"683db47f071e412509b54722ac5463f88b5dd8698aab3694e4b6ca53f12c7224", withFewerValues},
	// The HTTP server brings net/http and crypto/tls.
	"http.go":     {"0601189a9f611378e9b24ab4bdf42780a03cbf95c1bbebd4171b523ddbe9a32d", whole("type Handler struct{}")},
	"resource.go": {"6b52ab4ec2f4171d403384bffe159e9ec22699933e768ef5868f2851a1b84baa", withoutHTTP},
	// Routes by pattern bring regexp and Unicode's tables.
	"route.go": {"3252c7f2876cba69c3fbb203b0b4d5770ddd4651cdaf3ad69e5c33bfd1ccf5bd", strings.NewReplacer(
		`"regexp"`, "",
		"*regexp.Regexp", "interface{ MatchString(string) bool }",
		"regexp.MustCompile(pattern)", `func() interface{ MatchString(string) bool } { panic("`+cut+`") }()`).Replace},
	// Encrypted state and UUIDs bring the rest of crypto.
	"crypto.go": {"c0fc14126207dc9fa15fb8869bd882874486654919835dc35d5bef8a6122aa97", whole(`
func encrypt(string, []byte) ([]byte, error) { panic("` + cut + `") }
func decrypt(string, []byte) ([]byte, error) { panic("` + cut + `") }
func newUUID() string { panic("` + cut + `") }`)},
	"context.go": {"1165dc862aad17ba47a7050c7ce32401e6e86eecce1222bf22235f78cccbd1d4", withoutUUID},
	"state.go":   {"b41c94e804ab69a8a6341d58c09ac79d8cc8b0022bddd6c74c0f107a9f31480b", withoutUUID},
}

// cut is what a call into the missing code panics with.
const cut = "this part of go-app is cut by wasm/build/goapp.go"

var withoutUUID = strings.NewReplacer(`"github.com/google/uuid"`, "", "uuid.NewString()", "newUUID()").Replace

// withFewerValues halves the JavaScript values that go-app takes for each element. Go gives each one a
// finalizer, which costs more than the DOM's own work.
func withFewerValues(source string) string {
	return strings.NewReplacer(
		`v.Call("appendChild", c)`, `v.Call("append", c)`, // which returns nothing
		`w.Get("document").Call("createElement", tag)`, `theDocument.Call("createElement", tagName(tag))`,
		`w.Get("document").Call("createTextNode", v)`, `theDocument.Call("createTextNode", v)`,
	).Replace(source) + `
var theDocument, tagNames = value{js.Global().Get("document")}, map[string]js.Value{}

func tagName(tag string) js.Value {
	if _, known := tagNames[tag]; !known {
		tagNames[tag] = js.ValueOf(tag)
	}
	return tagNames[tag]
}
`
}

func withoutHTTP(source string) string {
	return regexp.MustCompile(`(?m)^.*("net/http"|\bhttp\.[A-Z]).*\n`).ReplaceAllString(source, "")
}

func whole(declarations string) func(string) string {
	return func(string) string { return "package app\n\n" + declarations + "\n" }
}

// applyPatches refuses a go-app whose files are not those that the patches were written for. In any
// other, they might still compile and yet cut code that the browser needs.
func applyPatches(from, to string) error {
	for _, name := range slices.Sorted(maps.Keys(patches)) {
		path := filepath.Join(from, name)
		content, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("cannot patch go-app: %w", err)
		}
		if sum := fmt.Sprintf("%x", sha256.Sum256(content)); sum != patches[name].sum {
			return fmt.Errorf("cannot patch go-app: %s has the SHA-256 %s, but the patch was written for %s. "+
				"If you upgraded go-app, check that the patch in wasm/build/goapp.go still fits, and cuts only what the widget never calls, and put the new sum there. "+
				"If not, `go mod verify` says whether the module cache is damaged", path, sum, patches[name].sum)
		}
		if err := os.WriteFile(filepath.Join(to, name), []byte(patches[name].apply(string(content))), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// leanWorkspace writes a Go workspace in dir, with a patched copy of go-app, and returns the path of its go.work.
func leanWorkspace(dir string) (string, error) {
	root, err := os.Getwd()
	if err != nil {
		return "", err
	}
	found, err := exec.Command("go", "mod", "download", "-json", goApp).Output()
	var module struct{ Dir string }
	if err := errors.Join(err, json.Unmarshal(found, &module)); err != nil {
		return "", fmt.Errorf("cannot find go-app's source: %w\n%s", err, found)
	}
	lean := filepath.Join(dir, "go-app")
	if err := os.CopyFS(filepath.Join(lean, "pkg"), os.DirFS(filepath.Join(module.Dir, "pkg"))); err != nil {
		return "", err
	}
	work := filepath.Join(dir, "go.work")
	return work, errors.Join(
		applyPatches(filepath.Join(module.Dir, "pkg", "app"), filepath.Join(lean, "pkg", "app")),
		os.WriteFile(filepath.Join(lean, "go.mod"), []byte("module "+goApp+"\n\ngo 1.23.0\n"), 0o644),
		os.WriteFile(work, fmt.Appendf(nil, "go 1.26.0\n\nuse %q\nuse ./go-app\n", root), 0o644))
}
