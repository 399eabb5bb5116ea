package assets

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// buildFromSource serves a program that `go install` or `go build` made, which cannot embed files
// that are not committed. It builds the widget from the sources that the program was compiled from.
func buildFromSource() (fs.FS, error) {
	_, here, _, _ := runtime.Caller(0)
	module := filepath.Join(filepath.Dir(here), "..", "..", "..")
	const advice = "build with `make build`, or run `go run ./wasm/build` in the yourcall module before you compile"
	if _, err := os.Stat(filepath.Join(module, "wasm", "build")); err != nil {
		return nil, fmt.Errorf("this program was compiled without the widget, and its sources are not here; %s", advice)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	out := filepath.Join(cache, "yourcall", "widget", filepath.Base(module))
	log.Print("building the widget; the first time takes about a minute")
	command := exec.Command("go", "run", "./wasm/build", "-quick", "-out", out)
	command.Dir, command.Env = module, append(os.Environ(), "GOWORK=off", "OPENAI_API_KEY=", "ANTHROPIC_API_KEY=", "YOURCALL_TOKEN=")
	if output, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("this program was compiled without the widget, and building it failed (%w); %s\n%s", err, advice, output)
	}
	return os.DirFS(out), nil
}
