package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/andybalholm/brotli"

	"github.com/yourcall/yourcall/wasm/internal/widget"
)

// The most that a browser may have to download, in bytes of brotli.
const (
	wasmBudget   = 1_400_000
	loaderBudget = 12_000
)

func compress(content []byte, quick bool) []byte {
	quality := brotli.BestCompression
	if quick {
		quality = 4
	}
	var packed bytes.Buffer
	w := brotli.NewWriterOptions(&packed, brotli.WriterOptions{Quality: quality, LGWin: 24})
	_, _ = w.Write(content) // writing to memory cannot fail
	_ = w.Close()
	return packed.Bytes()
}

// compressWasm saves the slow compression where an earlier build, in one of the folders, has the
// same wasm. It then sets manifest.Quick to that build's.
func compressWasm(wasm []byte, manifest *widget.Manifest, folders ...string) []byte {
	for _, folder := range folders {
		earlier, err := widget.ReadManifest(folder)
		if err != nil || earlier.Wasm != manifest.Wasm || earlier.Quick && !manifest.Quick {
			continue
		}
		if packed, err := os.ReadFile(filepath.Join(folder, widget.WasmFile)); err == nil {
			manifest.Quick = earlier.Quick
			return packed
		}
	}
	packed := compress(wasm, manifest.Quick)
	fmt.Fprintf(os.Stderr, "%s: %d bytes, %d in brotli\n", manifest.Wasm, len(wasm), len(packed))
	return packed
}

// checkBudgets passes a quickly compressed wasm, whose size is not the one that is released.
func checkBudgets(files map[string][]byte, quick bool) error {
	if size := len(files[widget.LoaderFile]); size > loaderBudget {
		return fmt.Errorf("the loader is %d bytes in brotli, over its budget of %d", size, loaderBudget)
	}
	if size := len(files[widget.WasmFile]); size > wasmBudget && !quick {
		return fmt.Errorf("the wasm is %d bytes in brotli, over its budget of %d", size, wasmBudget)
	}
	return nil
}
