//go:build !js

package linktest

import (
	"database/sql"
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	_ "modernc.org/sqlite"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server"
)

// host holds the server and its data folder, across restarts.
type host struct {
	folder   string
	config   server.Config
	handler  *server.Handler // nil while the server is down
	web      *http.Server
	listener listener
	sockets  []*socket
	crashes  int
}

func (w *world) must(err error) {
	if err != nil {
		w.t.Helper()
		w.t.Fatalf("%v\n%s", err, w.traceText())
	}
}

func (w *world) setUpServer(folder string) {
	path := filepath.Join(folder, "script.yaml")
	w.must(os.WriteFile(path, []byte(w.script.yaml), 0o600))
	agent, err := server.Replay(path)
	w.must(err)
	w.host = host{folder: folder, config: server.Config{
		Data: filepath.Join(folder, "data"), Agent: agent, Tools: w.tools(), User: server.LocalUser,
		Expire: pick(w, 20*time.Second, 5*time.Minute, 5*time.Minute),
		Log:    slog.New(slog.NewTextHandler(serverLog{w}, &slog.HandlerOptions{Level: slog.LevelError})),
	}}
	w.startServer()
}

// serverLog reports a violation for each error that the server logs.
type serverLog struct{ w *world }

func (l serverLog) Write(line []byte) (int, error) {
	text := string(line)
	l.w.report(lastSource, func() { l.w.violate(serverHasNoErrors, "%s", text) })
	return len(line), nil
}

func (w *world) startServer() {
	h := &w.host
	handler, err := server.New(h.config)
	w.must(err)
	web, l := &http.Server{Handler: handler}, make(listener)
	h.handler, h.web, h.listener = handler, web, l
	go func() { _ = web.Serve(l) }()
	w.logf("the server is up")
}

func (w *world) stopServer(then func()) {
	handler, web := w.host.handler, w.host.web
	w.host.handler, w.host.sockets = nil, nil
	go func() {
		_ = web.Close()
		err := handler.Close()
		w.report(lastSource, func() {
			w.must(err)
			then()
		})
	}()
}

// restart shuts the server down or kills it. A kill is a copy of its folder as it stands, from
// which the next server starts.
func (w *world) restart() {
	h := &w.host
	if h.handler == nil {
		return
	}
	if w.chance(50) {
		w.logf("the server is killed")
		w.count(killed)
		h.crashes++
		copied := filepath.Join(h.folder, "data"+strconv.Itoa(h.crashes))
		w.must(os.CopyFS(copied, os.DirFS(h.config.Data)))
		h.config.Data = copied
		for _, s := range h.sockets {
			s.cut()
		}
	} else {
		w.logf("the server shuts down")
		w.count(shutDown)
	}
	w.stopServer(func() { w.after(w.between(50*ms, 3*time.Second), w.startServer) })
}

// record is a line of the log, as `yourcall log --json` prints it.
type record struct {
	Event  string
	Call   string
	Status wire.Status
}

// readLog returns the records of each call. It reads the table, since running `yourcall log` for each
// seed would take longer than the runs.
func (w *world) readLog() map[string][]record {
	db, err := sql.Open("sqlite", filepath.Join(w.host.config.Data, "journal.db"))
	w.must(err)
	defer db.Close()
	rows, err := db.Query(`SELECT data FROM log ORDER BY n`)
	w.must(err)
	defer rows.Close()
	records := map[string][]record{}
	for rows.Next() {
		var data []byte
		var r record
		w.must(rows.Scan(&data))
		w.must(json.Unmarshal(data, &r))
		records[r.Call] = append(records[r.Call], r)
	}
	w.must(rows.Err())
	return records
}
