package main

import (
	"strings"
	"testing"

	"github.com/yourcall/yourcall/wasm/internal/widget"
)

func TestAFileOverItsBudgetFailsTheBuild(t *testing.T) {
	for _, c := range []struct {
		loader, wasm int
		quick        bool
		want         string
	}{
		{loaderBudget, wasmBudget, false, ""},
		{loaderBudget, wasmBudget + 1, true, ""},
		{loaderBudget, wasmBudget + 1, false, "over its budget of 1400000"},
		{loaderBudget + 1, wasmBudget, true, "the loader is"},
	} {
		err := checkBudgets(map[string][]byte{widget.LoaderFile: make([]byte, c.loader), widget.WasmFile: make([]byte, c.wasm)}, c.quick)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestAnEarlierCompressionIsUsedOnlyIfItIsOfTheSameWasmAndGoodEnough(t *testing.T) {
	best, quick := widget.Manifest{Wasm: "a"}, widget.Manifest{Wasm: "a", Quick: true}
	for _, c := range []struct {
		earlier, asked, got widget.Manifest
		reused              bool
	}{
		{best, best, best, true},
		{best, quick, best, true},
		{quick, quick, quick, true},
		{quick, best, best, false},
		{widget.Manifest{Wasm: "b"}, quick, quick, false},
	} {
		folder, manifest := t.TempDir(), c.asked
		if err := write(folder, map[string][]byte{widget.WasmFile: []byte("earlier")}, c.earlier); err != nil {
			t.Fatal(err)
		}
		if packed := compressWasm([]byte("wasm"), &manifest, folder); (string(packed) == "earlier") != c.reused || manifest != c.got {
			t.Errorf("%+v: got %q and %+v", c, packed, manifest)
		}
	}
}
