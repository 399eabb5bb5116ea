package assets

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/andybalholm/brotli"
)

func get(name, accept, tag string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, "/"+name, nil), httptest.NewRecorder()
	request.Header.Set("Accept-Encoding", accept)
	request.Header.Set("If-None-Match", tag)
	Handler().ServeHTTP(response, request)
	return response
}

func TestEveryBrowserGetsTheWasmThatTheLoaderNames(t *testing.T) {
	name := regexp.MustCompile(`yourcall-[0-9a-f]+\.wasm`).FindString(get("yourcall.js", "", "").Body.String())
	tags := map[string]bool{}
	for accept, coding := range map[string]string{"gzip, deflate, br, zstd": "br", "gzip, br;q=0": "gzip", "": ""} {
		response := get(name, accept, "")
		header, size := response.Header(), response.Body.Len()
		if header.Get("Content-Encoding") != coding || header.Get("Content-Type") != "application/wasm" {
			t.Fatalf("for %q: %d %v", accept, response.Code, header)
		}
		var reader io.Reader = response.Body
		switch coding {
		case "br":
			reader = brotli.NewReader(reader)
		case "gzip":
			reader, _ = gzip.NewReader(reader)
		}
		wasm, err := io.ReadAll(reader)
		sum := sha256.Sum256(wasm)
		if err != nil || !bytes.HasPrefix(wasm, []byte("\x00asm")) || name != fmt.Sprintf("yourcall-%x.wasm", sum[:6]) {
			t.Errorf("for %q, %s has the SHA-256 %x (%v)", accept, name, sum, err)
		}
		if coding != "" && size > len(wasm)/3 {
			t.Errorf("%s is %d bytes of %d", coding, size, len(wasm))
		}
		tags[header.Get("ETag")] = true
		if again := get(name, accept, header.Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("for %q, a cached copy got %d", accept, again.Code)
		}
	}
	if len(tags) != 3 {
		t.Errorf("the three codings have the tags %v", tags)
	}
}

func TestOnlyTheWidgetIsServed(t *testing.T) {
	for _, name := range []string{"yourcall-000000000000.wasm", "yourcall.js.br", "widget.json"} {
		if response := get(name, "br", ""); response.Code != http.StatusNotFound {
			t.Errorf("%s got %d", name, response.Code)
		}
	}
}
