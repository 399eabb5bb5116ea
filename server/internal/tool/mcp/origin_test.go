//go:build unix

package mcp

import (
	"os"
	"path/filepath"
	"testing"
)

func originOf(t *testing.T, keys string) string {
	t.Helper()
	if err := os.WriteFile("mcp.json", []byte(`{"mcpServers":{"a":{`+keys+`}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	entries, _, err := readFile("mcp.json")
	if err != nil {
		t.Fatal(err)
	}
	return entries[0].origin()
}

func TestWhichChangesOfTheFileEndAPermission(t *testing.T) {
	t.Chdir(t.TempDir())
	const command, address = `"command":"sh",`, `"url":"http://localhost/mcp",`
	for keys, lapses := range map[string]bool{
		`"command":"${V}"`:                                          true,
		command + `"args":["${V}"]`:                                 true,
		command + `"cwd":"${V}"`:                                    true,
		command + `"env":{"ROOT":"${V}"}`:                           true,
		command + `"env":{"TOKEN_URL":"${V}"}`:                      true,
		command + `"env":{"KEY_FILE":"${V}"}`:                       true,
		command + `"env":{"DATABASE":"postgres://me:fake@${V}/db"}`: true,
		`"url":"http://${V}/mcp"`:                                   true,
		`"url":"http://localhost/mcp?project=${V}"`:                 true,
		address + `"headers":{"X-Tenant":"${V}"}`:                   true,

		command + `"env":{"GITHUB_TOKEN":"${V}","apiKey":"${V}","DB_PASS":"${V}"}`: false,
		command + `"env":{"DATABASE":"postgres://me:${V}@localhost/db"}`:           false,
		command + `"args":["postgres://me:${V}@localhost/db"]`:                     false,
		address + `"headers":{"Authorization":"Bearer ${V}","X-Api-Key":"${V}"}`:   false,
	} {
		t.Setenv("V", "one")
		before := originOf(t, keys)
		t.Setenv("V", "two")
		if got := originOf(t, keys) != before; got != lapses {
			t.Errorf("%s: lapses is %t", keys, got)
		}
	}
	if originOf(t, `"command":"sh"`) != originOf(t, command+`"args":[],"env":{},"cwd":".","timeout":5`) {
		t.Error("the same server, written another way, ends a permission")
	}
}

func TestTheSameWordsLeadingElsewhereEndAPermission(t *testing.T) {
	top := t.TempDir()
	one, two, link := filepath.Join(top, "one"), filepath.Join(top, "two"), filepath.Join(top, "link")
	for _, folder := range []string{one, two} {
		_ = os.MkdirAll(filepath.Join(folder, "data"), 0o700)
		_ = os.WriteFile(filepath.Join(folder, "serve"), nil, 0o700)
	}
	fixed := `,"cwd":"` + top + `"`
	for keys, lapses := range map[string]bool{
		`"command":"./serve"`:                      true,
		`"command":"/bin/sh","args":["serve"]`:     true,
		`"command":"/bin/sh","cwd":"data"`:         true,
		`"command":"/bin/sh","cwd":"` + link + `"`: true,
		`"command":"serve"` + fixed:                true,
		`"command":"link/serve"` + fixed:           true,
		`"command":"one/serve"` + fixed:            false,
		`"url":"http://localhost/mcp"`:             false,
	} {
		from := func(folder string) string {
			t.Chdir(folder)
			t.Setenv("PATH", folder)
			_ = os.Remove(link)
			if err := os.Symlink(folder, link); err != nil {
				t.Fatal(err)
			}
			return originOf(t, keys)
		}
		if got := from(one) != from(two); got != lapses {
			t.Errorf("%s: lapses is %t", keys, got)
		}
	}
}
