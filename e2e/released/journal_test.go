package released_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/e2e/backends"
	. "github.com/yourcall/yourcall/e2e/drive"
)

// Consent is tied to the provider's port, and a permission to the workspace's path, so both are fixed.
const (
	modelHost = "127.0.0.1:21516"
	workspace = "/tmp/yourcall-released-workspace"
	note      = "Grüße\r\nto all\n"
)

// withModel starts a mock model and an empty workspace, and returns the flags that name them.
func withModel(t *testing.T, replies ...backends.Reply) (*backends.Backend, []string) {
	t.Helper()
	// Another run of this test may hold the port, and with it the workspace.
	listener, err := net.Listen("tcp", modelHost)
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
		listener, err = net.Listen("tcp", modelHost)
	}
	check(t, err)
	model := backends.OpenAI(t, replies...)
	relay := &http.Server{Handler: httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: model.Host})}
	go func() { _ = relay.Serve(listener) }()
	t.Cleanup(func() {
		_ = os.RemoveAll(workspace)
		_ = relay.Close()
	})
	check(t, os.RemoveAll(workspace))
	check(t, os.Mkdir(workspace, 0o700))
	return model, []string{"--provider", "openai", "--url", "http://" + modelHost + "/v1", "--model", "any", "--workspace", workspace, "--expire", "876000h"}
}

func proposes(text, id, tool string, arguments object) backends.Reply {
	return backends.Reply{Text: text, Calls: []backends.Call{{ID: id, Name: tool, Arguments: string(must(json.Marshal(arguments)))}}}
}

// writeJournal leaves two chats in testdata, and the recording of the first.
func writeJournal(t *testing.T) {
	_, flags := withModel(t,
		proposes("I'll **save** it.", "call_1", "write_file", object{"path": "note.txt", "content": note}), backends.Reply{Text: "Saved:\n\n- one file"},
		proposes("", "call_2", "send_message", object{"to": "team", "text": "Draft"}), backends.Reply{Text: "Sent."},
		proposes("A refund, then.", "call_3", "refund", object{"order": "A-1", "amount": 49.99, "currency": "USD"}), backends.Reply{Text: "Understood."},
		proposes("I'll ask Anna.", "call_4", "send_message", object{"to": "anna", "text": "Lunch?"}))
	check(t, os.WriteFile(filepath.Join(workspace, "note.txt"), []byte("old\n"), 0o600))
	data, recordings := t.TempDir(), t.TempDir()
	host, stop := serve(t, data, append(flags, "--record", recordings)...)

	chat := connect(t, host, "finished")
	chat.request("send", object{"id": "r1", "text": "Save a note."})
	consent := chat.reach("awaiting_consent").State.Consent
	chat.request("consent", object{"proposal": consent.ID, "digest": consent.Digest, "allow": true})
	chat.allow(chat.reach("awaiting_confirm").State.Proposal, "always")
	chat.reach("idle")
	chat.request("send", object{"id": "r2", "text": "Tell the team."})
	p := chat.reach("awaiting_confirm").State.Proposal
	chat.request("edit", object{"proposal": p.ID, "digest": p.Digest, "call": p.Calls[0].ID, "arguments": `{"to":"team","text":"Edited"}`})
	chat.allow(chat.reach("awaiting_confirm").State.Proposal, "chat")
	chat.reach("idle")
	chat.request("send", object{"id": "r3", "text": "Refund A-1."})
	chat.deny(chat.reach("awaiting_confirm").State.Proposal)
	chat.reach("idle")

	check(t, os.RemoveAll("testdata/recording"))
	check(t, os.CopyFS("testdata/recording", os.DirFS(must(filepath.Glob(filepath.Join(recordings, "*")))[0])))

	chat = connect(t, host, "waiting")
	chat.request("send", object{"id": "r4", "text": "Ask Anna."})
	chat.reach("awaiting_confirm")
	stop()
	check(t, os.WriteFile("testdata/journal.db", must(os.ReadFile(filepath.Join(data, "journal.db"))), 0o644))
}

// lost lists what the release gave and today's server does not. A later version may add fields, and
// may reword the English that comes with a catalogue key.
func lost(path string, then, today any) (all []string) {
	switch then := then.(type) {
	case object:
		fields, _ := today.(object)
		for name, value := range then {
			if name != "text" || then["key"] == nil {
				all = append(all, lost(path+"."+name, value, fields[name])...)
			}
		}
	case []any:
		items, _ := today.([]any)
		if len(items) != len(then) {
			return []string{fmt.Sprintf("%s had %d items, and is now %v", path, len(then), today)}
		}
		for i := range then {
			all = append(all, lost(fmt.Sprintf("%s[%d]", path, i), then[i], items[i])...)
		}
	default:
		if then != today {
			return []string{fmt.Sprintf("%s was %#v, and is now %#v", path, then, today)}
		}
	}
	return all
}

func TestItsJournalOpensWhole(t *testing.T) {
	if *record && !t.Run("record", writeJournal) {
		return
	}
	model, flags := withModel(t, backends.Reply{Text: "Asked."},
		proposes("", "call_5", "write_file", object{"path": "note.txt", "content": "new\n"}),
		proposes("", "call_6", "send_message", object{"to": "team", "text": "Again"}), backends.Reply{Text: "Both done."})
	file := func(name string) string { return string(must(os.ReadFile(filepath.Join(workspace, name)))) }
	check(t, os.WriteFile(filepath.Join(workspace, "note.txt"), []byte(note), 0o600))
	data := t.TempDir()
	check(t, os.WriteFile(filepath.Join(data, "journal.db"), must(os.ReadFile("testdata/journal.db")), 0o600))
	log := func() (records []any) {
		for line := range strings.Lines(run(t, data, Binary(t), "log", "--json", "--data", data)) {
			var record any
			check(t, json.Unmarshal([]byte(line), &record))
			records = append(records, record)
		}
		return records
	}

	// The log is read both before a server has opened the journal, and after.
	unopened := log()
	host, _ := serve(t, data, flags...)
	finished, waiting := connect(t, host, "finished"), connect(t, host, "waiting")
	today := object{"finished": finished.snapshot.whole, "waiting": waiting.snapshot.whole, "log": log()}
	then := recorded(t, "journal.json", today)
	for _, loss := range append(lost("journal", then, today), lost("unopened log", then["log"], unopened)...) {
		t.Error(loss)
	}

	// The waiting call runs on its stored digest, and consent is not asked again.
	waiting.allow(waiting.snapshot.State.Proposal, "")
	waiting.reach("idle")

	finished.request("undo", object{"call": finished.snapshot.Entries[2].Step.Call.ID})
	finished.until(func(e event) bool { return len(e.Entries) > 0 && e.Entries[0].Step.Undone })
	if got := file("note.txt"); got != "old\n" {
		t.Errorf("after Undo the note is %q", got)
	}

	// Both permissions still cover their calls.
	finished.request("send", object{"id": "r5", "text": "Once more."})
	finished.reach("idle")
	var sent string
	for _, entry := range must(os.ReadDir(filepath.Join(workspace, "outbox"))) {
		sent += file("outbox/" + entry.Name())
	}
	if file("note.txt") != "new\n" || strings.Count(sent, "Lunch?") != 1 || strings.Count(sent, "Again") != 1 {
		t.Errorf("the note is %q, and the outbox holds %q", file("note.txt"), sent)
	}
	history := model.Requests()[1].Body
	for _, want := range []string{"Save a note.", "I'll **save** it.", "call_1", "Edited", "Not today.", "Understood."} {
		if !strings.Contains(history, want) {
			t.Errorf("the model's history lacks %q:\n%s", want, history)
		}
	}
}
