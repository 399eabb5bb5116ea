package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/andybalholm/brotli"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/wasm/internal/widget"
)

// npmPackage returns the files that wasm/npm/prepare.js makes for an install from git, but of the
// fresh widget.
func npmPackage() (files, error) {
	built, err := widget.ReadManifest(widget.Fresh)
	if err != nil {
		return nil, fmt.Errorf("%w; run `make build` first, from the module's root", err)
	}
	pkg := files{}
	for name, packed := range map[string]string{"yourcall.js": widget.LoaderFile, built.Wasm: widget.WasmFile} {
		content, err := os.ReadFile(filepath.Join(widget.Fresh, packed))
		if err == nil {
			pkg[name], err = io.ReadAll(brotli.NewReader(bytes.NewReader(content)))
		}
		if err != nil {
			return nil, err
		}
	}
	for _, code := range words.Languages() {
		pkg[words.TranslationFile(code)] = words.Translation(code)
	}
	if err := pkg.add(filepath.Join(widget.Fresh, widget.CatalogueFile), filepath.Join(widget.Fresh, widget.NoticesFile),
		"LICENSE", "package.json", "wasm/npm/README.md", "wasm/npm/yourcall.d.ts", "wasm/npm/custom-elements.json"); err != nil {
		return nil, err
	}
	var manifest map[string]json.RawMessage
	if err := json.Unmarshal(pkg["package.json"], &manifest); err != nil {
		return nil, fmt.Errorf("package.json: %w", err)
	}
	// npm would run prepare when it installs or publishes the folder, which does not have that script.
	delete(manifest, "scripts")
	pkg["package.json"], err = json.MarshalIndent(manifest, "", "  ")
	return pkg, err
}
