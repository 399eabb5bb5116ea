// Command wasm is the WebAssembly program behind <yourcall-chat> and ask(). Build it with
// `go run ./wasm/build`, which also makes its loader.
package main

import "github.com/yourcall/yourcall/app/element"

func main() {
	if err := element.Run(); err != nil {
		panic(err)
	}
}
