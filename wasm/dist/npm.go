package main

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/yourcall/yourcall/app/words"
)

var wasmName = regexp.MustCompile(`yourcall-[0-9a-f]+\.wasm`)

func npmPackage() (files, error) {
	pkg := files{}
	if err := pkg.add(widgetFolder + "/yourcall.js"); err != nil {
		return nil, fmt.Errorf("%w; run `make build` first, from the module's root", err)
	}
	err := pkg.add(widgetFolder+"/"+string(wasmName.Find(pkg["yourcall.js"])), "LICENSE",
		"wasm/npm/package.json", "wasm/npm/README.md", "wasm/npm/yourcall.d.ts", "wasm/npm/custom-elements.json")
	if err == nil {
		pkg["en.json"], err = catalogue()
	}
	if err == nil {
		pkg["NOTICES.txt"], err = notices(wasmProgram)
	}
	return pkg, err
}

// catalogue returns every English sentence, in the form that the messages property takes.
func catalogue() ([]byte, error) {
	all := map[string]any{}
	for key, message := range words.English().Messages {
		if all[key] = message; len(message) == 1 {
			all[key] = message["other"]
		}
	}
	text, err := json.MarshalIndent(all, "", "  ")
	return append(text, '\n'), err
}
