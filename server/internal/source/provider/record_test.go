package provider_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

func TestARecordingReplays(t *testing.T) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var backend *backends.Backend
			allow := source.Approved
			if start := models[kind]; start != nil {
				writeB := backends.Call{Name: "write_file", Arguments: `{"path":"b.txt"}`}
				backend, allow = start(t, backends.Reply{Text: "First.", Calls: []backends.Call{writeA}}, backends.Reply{Calls: []backends.Call{writeB}}, done, backends.Reply{Text: "Bye."}), source.Ran
			} else {
				backend = agents[kind](t, t.TempDir())
			}
			talk := func(c *chat) (said []string) {
				c.send("Save a note.")
				c.answer(source.Denied, "No.")
				c.answer(allow, "ok")
				c.send("Thanks.")
				for _, m := range c.History {
					said = append(said, m.Text)
					for _, call := range m.Calls {
						said = append(said, call.Name+call.Arguments)
					}
				}
				return said
			}
			dir := filepath.Join(t.TempDir(), "new")
			c := open(t, provider.Config{Kind: kind, URL: backend.URL, Record: dir})
			live := talk(c)

			files, _ := filepath.Glob(dir + "/*/*")
			var names []string
			for _, file := range files {
				names = append(names, filepath.Base(file))
			}
			equal(t, "files", strings.Join(names, " "), "001-01.sse 001-02.sse 001-03.sse 002-01.sse")
			folder := filepath.Dir(files[0])
			equal(t, "the folder reveals the id", strings.Contains(filepath.Base(folder), "secret"), false)
			for _, path := range []string{dir, folder, files[0]} {
				if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
					t.Errorf("%s has the mode %v", path, info.Mode())
				}
			}

			scenario, err := replay.Open(folder)
			if err != nil {
				t.Fatal(err)
			}
			allow = source.Ran
			if replayed := talk(&chat{t: t, source: replay.New(replay.Options{Scenario: scenario, Speed: 1000})}); !slices.Equal(replayed, live) {
				t.Errorf("replayed %q\nlive     %q", replayed, live)
			}
		})
	}
}

func TestARecordingKeepsItsTiming(t *testing.T) {
	t.Parallel()
	const pause = 30 * time.Millisecond
	sample, heard := samples["openai"], make(chan struct{}, 2)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		streams(sample.prose)(w, r)
		<-heard
		time.Sleep(pause)
		_, _ = io.WriteString(w, backends.SSE(sample.prose, sample.end))
	})
	dir := t.TempDir()
	request := source.Request{History: []source.Message{{FromUser: true, Text: "hi"}}}
	_, err := open(t, provider.Config{Kind: "openai", URL: server.URL, Record: dir}).source.Step(t.Context(), request, func(stream.Event) { heard <- struct{}{} })
	equal(t, "error", err, nil)
	files, _ := filepath.Glob(dir + "/*/001-01.sse")
	recording, err := stream.Open(files[0])
	if err != nil || recording.Beats[1].At-recording.Beats[0].At < pause {
		t.Errorf("got %+v, %v; want a pause of %v or more", recording, err, pause)
	}
}

func TestNothingIsSentThatCannotBeRecorded(t *testing.T) {
	dir, model := t.TempDir(), backends.OpenAI(t)
	c := open(t, provider.Config{Kind: "openai", URL: model.URL, Record: dir})
	if os.Remove(dir) != nil || os.WriteFile(dir, nil, 0o600) != nil {
		t.Fatal("cannot put a file in the folder's place")
	}
	sentence := c.shown(c.try("hi"))
	contains(t, "sentence", sentence, "The recording cannot be written. Check the --record folder, then try again. (")
	equal(t, "it names the path", strings.Contains(sentence, dir), false)
	equal(t, "requests", len(model.Requests()), 0)
}

func TestARefusedRequestLeavesNoRecording(t *testing.T) {
	dir := t.TempDir()
	c := open(t, provider.Config{Kind: "openai", URL: backends.OpenAI(t, backends.Reply{Handler: answers(500, "")}, done).URL, Record: dir})
	_ = c.try("hi")
	entries, _ := os.ReadDir(dir)
	equal(t, "folders", len(entries), 0)
	equal(t, "retry", c.step(), nil)
	files, _ := filepath.Glob(dir + "/*/001-01.sse")
	equal(t, "files", len(files), 1)
}
