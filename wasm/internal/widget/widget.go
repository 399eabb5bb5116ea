// Package widget describes the folder that wasm/build writes, and that the server embeds.
package widget

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// The two places for a built widget, from the module's root.
const (
	// Committed is the copy that the Go module and a git install carry.
	Committed = "server/internal/web/assets/widget"
	// Fresh is the copy that is built from the work tree.
	Fresh = ".cache/widget"
)

// The files in such a folder.
const (
	LoaderFile    = "yourcall.js.br"
	WasmFile      = "yourcall.wasm.br"
	ManifestFile  = "widget.json"
	CatalogueFile = "en.json"
	NoticesFile   = "NOTICES.txt"
	// OverlayFile is in Fresh only. With `go build -overlay`, it takes the place of Committed.
	OverlayFile = "overlay.json"
)

// Manifest says what a folder holds.
type Manifest struct {
	// Wasm is the name by which the loader asks for the wasm. It has a hash of the wasm in it.
	Wasm string `json:"wasm"`
	// Quick is set if the wasm was compressed for speed, and is larger than it need be.
	Quick bool `json:"quick,omitempty"`
	// Sources is a hash of all that the widget was built from. Only Committed has one.
	Sources string `json:"sources,omitempty"`
}

// ReadManifest reads a folder's manifest.
func ReadManifest(folder string) (manifest Manifest, err error) {
	path := filepath.Join(folder, ManifestFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return manifest, err
	}
	if err := json.Unmarshal(text, &manifest); err != nil {
		return manifest, fmt.Errorf("%s: %w", path, err)
	}
	return manifest, nil
}
