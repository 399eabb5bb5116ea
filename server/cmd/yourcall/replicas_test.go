//go:build real && linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/e2e/need"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store/pgtest"
)

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// startNginx runs the manual's configuration in front of servers, and returns the chat's URL.
func startNginx(t *testing.T, servers []string) string {
	program, err := exec.LookPath("/usr/sbin/nginx")
	if err != nil {
		need.Missing(t, "nginx")
	}
	manual, _ := os.ReadFile("../../../docs/deployment.md")
	site, address, dir := string(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(manual)[1]), freeAddress(t), t.TempDir()
	for i, server := range servers {
		site = strings.Replace(site, fmt.Sprintf("10.0.0.%d:8080", i+1), server, 1)
	}
	if strings.Contains(site, "10.0.0.") || !strings.Contains(site, "listen 80;") {
		t.Fatal("the manual's addresses have changed, so not all of them were replaced")
	}
	config := "daemon off; master_process off; pid pid; events { worker_connections 4096; } http { access_log off;\n"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + kind + ";\n"
	}
	config += strings.Replace(site, "listen 80;", "listen "+address+";", 1) + "}"
	nginx := exec.Command(program, "-p", dir, "-c", "nginx.conf", "-e", "error.log")
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600), nginx.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process{Cmd: nginx}.kill)
	url := "http://" + address + "/chat/"
	waitUntil(t, "nginx served /healthz", func() bool { return health(url) == http.StatusOK })
	return url
}

func health(url string) int {
	response, err := http.Get(url + "healthz")
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestThreeServersBehindNginx(t *testing.T) {
	const conversations = 300
	database := pgtest.For(t)
	url, workspace := database.Database(t), t.TempDir()
	config := scriptFile(t, fmt.Sprintf("{version: 1, database: %q, drain: 1m, workspace: %q, allow_shell: true, "+
		"agent: {provider: openai, model: any, url: %q, consent: false}}", url, workspace, commandingAgent(t)))
	addresses := []string{freeAddress(t), freeAddress(t), freeAddress(t)}
	start := func(i int) process {
		return startServer(t, "--config", config, "--data", t.TempDir(), "--addr", addresses[i])
	}
	servers := []process{start(0), start(1), start(2)}
	count := func(query string) (n int) {
		conn, err := pgx.Connect(t.Context(), url)
		if err == nil {
			defer conn.Close(t.Context())
			err = conn.QueryRow(t.Context(), "SELECT COUNT(*) FROM "+query).Scan(&n)
		}
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	cutShort := func() int { return count(`yourcall.log WHERE data LIKE '%"detail":"the server%'`) }
	leases := func(want int) func() bool {
		return func() bool { return count("yourcall.servers WHERE until > now()") == want }
	}

	all := &crowd{t: t, url: startNginx(t, addresses), allowed: map[string]bool{}, acknowledged: map[string]bool{}}
	var people sync.WaitGroup
	chatting, rest := context.WithCancel(t.Context())
	defer people.Wait()
	defer rest()
	for i := range conversations {
		people.Go(func() { all.chat(chatting, i) })
	}
	goOn := func(after string) {
		t.Helper()
		from := all.turns.Load()
		waitUntil(t, "turns went on after "+after, func() bool { return all.turns.Load() >= from+conversations/2 })
		t.Logf("after %s: %d turns have ended, and %d calls were cut short", after, all.turns.Load(), cutShort())
	}
	settled := func() bool {
		return count("yourcall.conversations WHERE wake = 1 AND worker NOT IN (SELECT id FROM yourcall.servers WHERE until > now())") == 0
	}
	goOn("the start")

	servers[0].kill()
	waitUntil(t, "the killed server's lease lapsed", leases(2))
	servers[0] = start(0)
	goOn("kill -9")

	_ = servers[1].Process.Signal(syscall.SIGSTOP)
	waitUntil(t, "the paused server's lease lapsed", leases(2))
	waitUntil(t, "its turns were settled", settled)
	_ = servers[1].Process.Signal(syscall.SIGCONT)
	waitUntil(t, "it took another lease", leases(3))
	goOn("SIGSTOP")

	before := cutShort()
	if before == 0 {
		t.Error("no call was cut short, so the faults say little")
	}
	for i, server := range servers {
		_ = server.Process.Signal(syscall.SIGTERM)
		if err := server.Wait(); err != nil {
			t.Errorf("after SIGTERM the server ended with %v", err)
		}
		servers[i] = start(i)
	}
	goOn("a rolling restart")
	if cut := cutShort() - before; cut > 0 {
		t.Errorf("a rolling restart cut %d calls short", cut)
	}

	if err := errors.Join(database.Stop(), database.Start()); err != nil {
		t.Fatal(err)
	}
	goOn("a restart of the database")
	if err := database.Crash(); err != nil {
		t.Fatal(err)
	}
	waitUntil(t, "/healthz said so", func() bool { return health(servers[0].url) == http.StatusServiceUnavailable })
	if err := database.Start(); err != nil {
		t.Fatal(err)
	}
	goOn("a crash of the database")

	rest()
	people.Wait()
	waitUntil(t, "all work ended", func() bool { return count("yourcall.conversations WHERE wake = 1") == 0 })
	checkRecord(t, all, url, workspace)
	for id, texts := range all.messages() {
		stored := map[string]int{}
		for _, entry := range servers[0].open(id).Entries {
			stored[entry.Text]++
		}
		for _, text := range texts {
			if stored[text] != 1 {
				t.Errorf("the acknowledged message %q is in its chat %d times", text, stored[text])
			}
		}
	}
}

// checkRecord compares what the people answered, what the commands wrote down, and what the log says.
func checkRecord(t *testing.T, all *crowd, database, workspace string) {
	lines, _ := os.ReadFile(filepath.Join(workspace, "ran"))
	ran := map[string]bool{}
	for _, name := range strings.Fields(string(lines)) {
		if ran[name] || !all.allowed[name] {
			t.Errorf("%s ran twice (%v) or unasked (%v)", name, ran[name], !all.allowed[name])
		}
		ran[name] = true
	}

	_, log, problem := runCommand("log", "--database", database, "--json")
	names, logged := map[string]string{}, map[string]bool{}
	for line := range strings.Lines(log) {
		var record gate.Record
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err, problem)
		}
		if record.Kind == gate.Proposed {
			names[record.Call] = commandName.FindString(record.Arguments)
		}
		name := names[record.Call]
		logged[name+" "+string(record.Kind)] = true
		if harmless := record.Kind == gate.Skipped || record.Status == wire.NotRun || record.Status == wire.Halted; harmless && ran[name] ||
			record.Status == wire.Done && !ran[name] {
			t.Errorf("%s is logged as %s %s, but ran is %v", name, record.Kind, record.Status, ran[name])
		}
	}
	for name := range all.acknowledged {
		if verdict := map[bool]string{true: " allowed", false: " denied"}[all.allowed[name]]; !logged[name+verdict] {
			t.Errorf("the acknowledged answer%s of %s was lost", verdict, name)
		}
	}
	for name := range ran {
		if !logged[name+" started"] || !logged[name+" ended"] {
			t.Errorf("%s ran, but the log lacks its start or its end", name)
		}
	}
	t.Logf("%d verdicts were acknowledged, and %d calls ran", len(all.acknowledged), len(ran))
}
