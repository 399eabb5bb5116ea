package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestEveryRecordedCallOpensTheDialogOnceUnderChaos(t *testing.T) {
	t.Parallel()
	readings, _ := filepath.Glob(filepath.Join(Root(), "..", "shared", "streams", "*", "*.expect.json"))
	if len(readings) == 0 {
		t.Skip("../shared/streams is not beside the repository")
	}
	for seed, reading := range readings {
		var expected struct{ Calls []struct{ Name string } }
		text, err := os.ReadFile(reading)
		if err == nil {
			err = json.Unmarshal(text, &expected)
		}
		if err != nil {
			t.Fatal(err)
		}
		if len(expected.Calls) == 0 {
			continue
		}
		name := strings.TrimSuffix(reading, ".expect.json")
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			files, _ := filepath.Glob(name + ".[sj]s[eo]*")
			chat := Open(t, Serve(t, "--scenario", files[0], "--jitter", "chaos", "--seed", strconv.Itoa(seed)).URL)
			chat.Send("go")
			look := chat.Expect(FocusOn("Deny…"), InDialog(expected.Calls[0].Name), That("the count", func(l Look) bool { return l.Status != "" && l.Dialog != "" }))
			if look.Opened != 1 || look.State != "awaiting_confirm" {
				t.Errorf("the dialog opened %d times, and the state is %s", look.Opened, look.State)
			}
		})
	}
}
