package lab

import (
	"crypto/sha256"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/waittest"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

const hello = "steps:\n  - say: Hello.\n"

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestEveryRouteChecksHostOriginAndToken(t *testing.T) {
	w := newWorld(t, Config{})
	r := w.run("")
	for route, tokenInRequest := range map[string]bool{
		"GET /lab": true, "GET /lab/": true, "GET /lab/remote?run=" + r.id: true, "POST /lab/uploads": true,
		"GET " + r.prefix() + "/watch": true, "POST " + r.prefix() + "/next": true,
		"GET " + r.prefix() + "/ws": false, "GET " + r.prefix() + "/status": false, "GET " + w.files + "lab.js": false,
	} {
		method, path, _ := strings.Cut(route, " ")
		for _, foreign := range [][]string{{"Host", "other.example"}, {"Origin", "http://other.example"}} {
			if code, _ := w.ask(method, path, "", foreign...); code != http.StatusForbidden {
				t.Errorf("%s with a foreign %s gave %d", route, foreign[0], code)
			}
		}
		if code, body := w.ask(method, path, "", "Authorization", "Bearer wrong"); tokenInRequest && code != http.StatusUnauthorized || strings.Contains(body, w.files) {
			t.Errorf("%s with a wrong token gave %d: %.100s", route, code, body)
		}
	}
	if code, _ := w.ask("GET", "/lab/files/guess/lab.js", ""); code != http.StatusNotFound {
		t.Errorf("the files are served without their secret: %d", code)
	}
	c := wiretest.Connect(t, w.server.URL+r.prefix(), nil)
	c.Post(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: "c", Token: "wrong"})
	if event, _ := c.Next(); event.Type != wire.Refused {
		t.Errorf("a widget with a wrong token got %+v", event)
	}
}

func TestThePageLinksWithItsTokenAndHasNothingInline(t *testing.T) {
	w := newWorld(t, Config{})
	_, page := w.ask("GET", "/lab?scenario=refund&hold=a+b", "")
	links := regexp.MustCompile(`<a [^>]*href="([^"]*)"`).FindAllStringSubmatch(page, -1)
	for _, link := range links {
		if address, err := url.Parse(html.UnescapeString(link[1])); err != nil || address.Query().Get("token") != token {
			t.Errorf("%s lacks the token", link[1])
		}
	}
	if len(links) != 5 || !strings.Contains(html.UnescapeString(page), `href="/lab?scenario=refund&jitter=none&seed=0&hold=a+b&token=`) {
		t.Errorf("the links are %q", links)
	}
	if found := regexp.MustCompile(`<style|<script[^>]*>[^<]|\s(style|on\w+|aria-live)=|role="(status|alert|log)"|<output`).FindString(page); found != "" {
		t.Errorf("the page has %q", found)
	}
}

func TestAURLGivesItsSetupAndTheServerTheRest(t *testing.T) {
	own, err := replay.Parse("own.yaml", []byte(hello))
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, Config{Scenario: own, Jitter: jitter.Slow, Seed: 3})
	for query, want := range map[string]string{
		"":                                     "scenario=own&jitter=slow&seed=3",
		"scenario=&jitter=&seed=&speed=&hold=": "scenario=own&jitter=slow&seed=3",
		"scenario=read-env&jitter=LATE&seed=7": "scenario=read-env&jitter=late&seed=7",
		"jitter=none&seed=-1&paused=0":         "scenario=own&jitter=none&seed=-1",
		"speed=.5&hold=a,+b&hold=c&paused&type-ahead=true": "scenario=own&jitter=slow&seed=3&speed=0.5&hold=a%2Cb%2Cc&paused=1&type-ahead=1",
	} {
		for _, query := range []string{query, want} {
			values, _ := url.ParseQuery(query)
			if s, err := w.readSetup(values); err != nil || s.Query() != want {
				t.Errorf("%q gave %q, %v; want %q", query, s.Query(), err, want)
			}
		}
	}
}

func TestABadURLNamesItsFaultAndStartsNothing(t *testing.T) {
	w := newWorld(t, Config{})
	file := filepath.Join(t.TempDir(), "script.yaml")
	if err := os.WriteFile(file, []byte(hello), 0o600); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"scenario=" + url.QueryEscape(file): "use one of three-tools, read-env",
		"scenario=<b>x":                     `There is no scenario "<b>x"`,
		"scenario=sha256-00":                "upload the same file",
		"jitter=fast":                       `"fast" is not a jitter profile`,
		"jitter=fast&seed=1.5":              `Seed is "1.5"; give a whole number.`,
		"speed=0":                           "a number from 0.01 to 100",
		"speed=NaN":                         "a number from 0.01 to 100",
		"paused=maybe":                      "give 1 or 0",
		"hold=" + strings.Repeat("x", 501):  "at most 500 bytes",
	} {
		code, page := w.ask("GET", "/lab?"+query, "")
		if code != http.StatusBadRequest || !strings.Contains(html.UnescapeString(page), want) || strings.Contains(page, "<b>") {
			t.Errorf("%.60s gave %d, without %q as text", query, code, want)
		}
	}
	if code, page := w.ask("GET", "/lab/remote?run=gone", ""); code != http.StatusNotFound || !strings.Contains(page, "No run has that code") {
		t.Errorf("an unknown run gave %d", code)
	}
	if exists(w.folder) {
		t.Error("a run was started")
	}
}

func TestAnUploadIsNamedByItsContent(t *testing.T) {
	w := newWorld(t, Config{})
	recording := `data: {"choices":[{"delta":{"content":"Recorded."},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
	for _, file := range []struct{ name, content, want string }{
		{"a.yaml", hello, `text "Hello."`},
		{"saved.yaml", "\ufeff# mine\r\n\r\nsteps:\r\n  - say: Hello.\r\n", `text "Hello."`},
		{"b.sse", recording, `text "Recorded."`},
	} {
		key := w.upload(file.name, file.content)
		if want := fmt.Sprintf("sha256-%x", sha256.Sum256([]byte(file.content))); key != want {
			t.Errorf("%s is named %s, want %s", file.name, key, want)
		}
		r := w.run("scenario=" + key)
		w.widget(r)
		w.window(r, "").await(file.want)
	}
}

func TestABadUploadGivesLineAndCause(t *testing.T) {
	w := newWorld(t, Config{})
	for _, file := range []struct{ name, content, want string }{
		{"a.yaml", "steps:\n  - say: Hi\n    clals: []\n", `a.yaml:3: a step has no key "clals"`},
		{"empty.yaml", "", "empty.yaml:1: the script is empty"},
		{"notes.txt", "Dear diary\n", "notes.txt:"},
		{"big.sse", strings.Repeat("\n", maxUploadBytes+1), "big.sse: the file is larger than 16 MB"},
	} {
		if code, body := w.ask("POST", "/lab/uploads?name="+file.name, file.content); code < 400 || !strings.HasPrefix(body, file.want) {
			t.Errorf("%s gave %d %q, want %q", file.name, code, body, file.want)
		}
	}
	if kept := w.uploads.list(); kept != nil {
		t.Errorf("kept %v", kept)
	}
}

func TestUploadsAreBoundedInNumberAndAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var u uploads
		for i := range maxUploads + 1 {
			u.keep(choice{Key: fmt.Sprint(i)})
			u.use("0")
		}
		if _, found := u.use("1"); found || len(u.list()) != maxUploads {
			t.Fatalf("the one used least recently did not go: %v", u.list())
		}
		time.Sleep(uploadLife / 2)
		u.use("0")
		time.Sleep(uploadLife/2 + time.Second)
		if kept := u.list(); len(kept) != 1 || kept[0].Key != "0" {
			t.Fatalf("kept %v", kept)
		}
	})
}

func TestARunHasItsOwnWorkspaceNoShellAndNoPermissions(t *testing.T) {
	w := newWorld(t, Config{})
	query := "scenario=" + w.upload("a.yaml", `
steps:
  - calls:
      - {tool: write_file, arguments: {path: new.txt, content: x}}
      - {tool: run_command, arguments: {cmd: "echo x > shell.txt"}}
`)
	r, other := w.run(query), w.run(query)
	c := w.widget(r)
	c.Reach(wire.AwaitingConfirm)
	for _, call := range c.State.Proposal.Calls {
		if call.Covers != nil {
			t.Errorf("%s may be remembered", call.Tool)
		}
	}
	c.Post(c.Allow(wire.Once))
	c.Until(func(wire.Event) bool { return c.State.Phase == wire.Idle || c.State.Phase == wire.Failed })
	made := func(r *run, name string) bool { return exists(filepath.Join(r.folder, "workspace", name)) }
	if !made(r, "new.txt") || made(r, "shell.txt") || made(other, "new.txt") {
		t.Errorf("written %v, by the shell %v, in another run %v", made(r, "new.txt"), made(r, "shell.txt"), made(other, "new.txt"))
	}
}

func TestARunEndsAtItsLimitsAndIsRemoved(t *testing.T) {
	w := newWorld(t, Config{})
	for want, pass := range map[string]func(*run, *window){
		"A run lasts at most 4 hours.": func(r *run, _ *window) { r.checkLimits(time.Now().Add(maxAge)) },
		"It had no window for 10 minutes.": func(r *run, v *window) {
			_ = v.conn.Close()
			waittest.Until(t, 30*time.Second, "the run ended", func() bool {
				r.checkLimits(time.Now().Add(maxIdle + time.Second))
				return w.find(r.id) == nil
			})
		},
		"It grew past 128 MB.": func(r *run, _ *window) {
			if err := os.Truncate(filepath.Join(r.folder, "workspace", "README.md"), maxRunBytes); err != nil {
				t.Fatal(err)
			}
		},
	} {
		r := w.run("paused")
		v := w.window(r, "")
		w.widget(r)
		v.await("Response 1 began")
		r.checkLimits(time.Now().Add(2 * maxIdle)) // it has a window, so this does nothing
		pass(r, v)
		waittest.Until(t, 30*time.Second, "the run's folder was gone", func() bool { return !exists(r.folder) })
		if f, _ := r.frame(0); f.Status.Ended != want {
			t.Errorf("it ended with %q, want %q", f.Status.Ended, want)
		}
	}
}

func TestAFullLabEndsOnlyARunWithNoWindow(t *testing.T) {
	w := newWorld(t, Config{})
	left := w.run("")
	for range maxRuns {
		w.window(w.run(""), "")
	}
	waittest.Until(t, 30*time.Second, "the first run was gone", func() bool { return !exists(left.folder) })
	if code, page := w.ask("GET", "/lab", ""); code != http.StatusServiceUnavailable || !strings.Contains(page, "already has 16 runs") {
		t.Errorf("a full lab gave %d", code)
	}
}

func TestNoRunOutlivesItsServer(t *testing.T) {
	data := t.TempDir()
	stale := filepath.Join(data, runsFolder, "killed")
	if err := os.MkdirAll(stale, 0o700); err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, Config{Data: data})
	if exists(stale) {
		t.Error("a killed server's run is still there")
	}
	v := w.window(w.run(""), "")
	w.Close()
	v.await("The run has ended. The server stopped.")
	if left, _ := os.ReadDir(data); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
