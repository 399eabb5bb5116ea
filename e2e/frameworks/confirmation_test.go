package frameworks

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// The mock asks AG-UI's plain confirmation, and takes anything but false for a yes.
func TestAConfirmationRunsOnlyWhatWasAllowed(t *testing.T) {
	dir := t.TempDir()
	runs, err := os.Create(filepath.Join(dir, "runs"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = runs.Close() })
	var waiting sync.Map // the note, by thread
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		send := func(event object) {
			data, _ := json.Marshal(event)
			_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
		}
		body, _ := io.ReadAll(r.Body)
		input := gjson.ParseBytes(body)
		thread, heard := input.Get("threadId").Str, input.Get("messages.@reverse.0.content").Str
		note, waits := waiting.LoadAndDelete(thread)
		switch asked, asks := strings.CutPrefix(heard, "none "); {
		case waits != input.Get("resume.0").Exists():
			send(object{"type": "RUN_ERROR", "message": "resume must answer the open interrupt"})
			return
		case waits && input.Get("resume.0.payload").Type != gjson.False:
			_, _ = fmt.Fprintln(runs, note)
			heard = "Saved."
		case asks:
			waiting.Store(thread, asked)
			interrupt := object{"id": rand.Text(), "reason": "confirmation", "message": "Save " + heard + "?"}
			send(object{"type": "RUN_FINISHED", "outcome": object{"type": "interrupt", "interrupts": []object{interrupt}}})
			return
		}
		send(object{"type": "TEXT_MESSAGE_CHUNK", "messageId": rand.Text(), "delta": "Heard: " + heard})
		send(object{"type": "RUN_FINISHED"})
	}))
	t.Cleanup(server.Close)
	countRuns(t, agent{url: server.URL, dir: dir, schema: "none", tool: "confirmation"})
}
