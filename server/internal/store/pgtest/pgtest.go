// Package pgtest runs a real PostgreSQL for tests and benchmarks, on loopback and in a folder of its own.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/yourcall/yourcall/e2e/need"
)

// ErrMissing means that PostgreSQL is not installed.
var ErrMissing = errors.New("PostgreSQL is not installed; run .ci/install postgres")

// Server is a database server that has been started.
type Server struct {
	programs, dir string
	port          int
	settings      []string
}

// New starts a server with settings such as "fsync=off". Close must follow.
func New(settings ...string) (*Server, error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off the path
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		return nil, ErrMissing
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{programs: filepath.Dir(found[len(found)-1]), port: free.Addr().(*net.TCPAddr).Port, settings: settings}
	defer free.Close()
	if s.dir, err = os.MkdirTemp("", "yourcall-postgres"); err != nil {
		return nil, err
	}
	if os.Getuid() == 0 {
		err = exec.Command("chown", "nobody", s.dir).Run()
	}
	if err == nil {
		err = s.run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	}
	if err == nil {
		_ = free.Close()
		err = s.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	return s, nil
}

// For starts a server that ends with a test, or skips the test if there is none to start.
func For(t testing.TB, settings ...string) *Server {
	t.Helper()
	s, err := New(settings...)
	if errors.Is(err, ErrMissing) {
		need.Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// run runs one of PostgreSQL's programs, which refuse to run as root.
func (s *Server) run(program string, args ...string) error {
	args = append([]string{filepath.Join(s.programs, program), "--pgdata", filepath.Join(s.dir, "data")}, args...)
	if os.Getuid() == 0 {
		args = append([]string{"runuser", "-u", "nobody", "--"}, args...)
	}
	command := exec.Command(args[0], args[1:]...)
	command.Dir = s.dir
	if out, err := command.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		return fmt.Errorf("%s: %w\n%s%s", program, err, out, log[max(0, len(log)-2000):])
	}
	return nil
}

// Start starts the server again after Stop or Crash.
func (s *Server) Start() error {
	settings := append([]string{fmt.Sprint("port=", s.port), "listen_addresses=127.0.0.1", "unix_socket_directories="}, s.settings...)
	return s.run("pg_ctl", "start", "--wait", "--log", filepath.Join(s.dir, "log"), "-o", "-c "+strings.Join(settings, " -c "))
}

// Stop stops the server as a restart would.
func (s *Server) Stop() error { return s.run("pg_ctl", "stop", "--wait", "--mode=fast") }

// Crash ends the server at once. What it has not written to its log is lost.
func (s *Server) Crash() error { return s.run("pg_ctl", "stop", "--wait", "--mode=immediate") }

// Close ends the server and removes its folder.
func (s *Server) Close() {
	_ = s.Crash() // it may have been stopped
	_ = os.RemoveAll(s.dir)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://test@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

// NewDatabase makes an empty database and returns its URL.
func (s *Server) NewDatabase() (string, error) {
	name := "test_" + strings.ToLower(rand.Text())
	return s.url(name), Exec(s.url("postgres"), "CREATE DATABASE "+name)
}

// Database is NewDatabase for a test.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	url, err := s.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	return url
}

// Exec runs SQL on a connection of its own.
func Exec(url, query string, args ...any) error {
	conn, err := pgx.Connect(context.Background(), url)
	if err != nil {
		return err
	}
	defer conn.Close(context.Background())
	_, err = conn.Exec(context.Background(), query, args...)
	return err
}
