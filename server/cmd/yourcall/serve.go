package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/hook"
	"github.com/yourcall/yourcall/server/internal/logs"
	"github.com/yourcall/yourcall/server/internal/qa/broken"
	"github.com/yourcall/yourcall/server/internal/qa/demo"
	"github.com/yourcall/yourcall/server/internal/qa/lab"
	"github.com/yourcall/yourcall/server/internal/qa/mimic"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/web/access"
)

func serve(args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stdout)
	if errors.Is(err, flag.ErrHelp) {
		return err
	} else if err == nil {
		err = o.serve(stdout, stderr)
	}
	return o.logFormat.report(stderr, err)
}

func (o *options) serve(stdout, stderr io.Writer) (err error) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(logs.Libraries(o.logFormat.logger(stderr)))
	log.SetFlags(0)
	o.policy.Token = cmp.Or(o.policy.Token, os.Getenv("YOURCALL_TOKEN"))
	_ = os.Unsetenv("YOURCALL_TOKEN") // a command that inherited it could answer its own proposals
	if err := o.settleMetricsToken(); err != nil {
		return err
	}
	o.database = databaseURL(o.database)
	if o.data, err = dataFolder(o.data); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	agent, err := o.agent()
	if err != nil {
		return err
	}
	listener, err := listen(o.addr, o.data)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr)
	if o.configFile != "" && o.signIn == "" && o.policy.Token == "" && !address.IP.IsLoopback() {
		return fmt.Errorf("other machines can reach %s, so %s needs auth or a token", address, o.configFile)
	}
	if o.configFile == "" && o.logFormat.json && o.policy.Token == "" && !address.IP.IsLoopback() {
		return fmt.Errorf("other machines can reach %s, and with --log-format json a new token is not printed; set YOURCALL_TOKEN", address)
	}
	page := secure(&o.policy, address)
	if o.configFile != "" || o.logFormat.json { // the output of such a server goes to logs
		page, _, _ = strings.Cut(page, "?")
	}

	config := o.config(agent, stderr)
	labUser := config.User
	if o.signIn != "" {
		config.User, config.SignInURL = nil, o.signIn
	}
	var hooks hook.Hooks // for the QA tools, which play the scenario that the agent has read
	chat, err := server.NewContext(hook.With(ctx, &hooks), config)
	if errors.Is(err, server.ErrDataInUse) {
		return fmt.Errorf("%w; stop it, or give this one another folder with --data DIR", err)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, chat.Close()) }()
	// Only now is the data folder this server's to write in. Servers with a database may all have the same.
	if o.database == "" {
		if err := savePort(o.data, address.Port); err != nil {
			config.Log.Warn("the port was not saved, so the next start may pick another", "error", err)
		}
	}
	routes := o.routes(chat, hooks.Scenario)
	if o.serves.lab {
		qa, err := lab.Open(lab.Config{
			Policy: &o.policy, User: labUser, Data: o.data,
			Scenario: hooks.Scenario, Jitter: o.jitter, Seed: o.seed, Expire: o.expire, Log: config.Log,
		})
		if err != nil {
			return err
		}
		defer qa.Close()
		routes.Handle("/lab", qa)
		routes.Handle("/lab/", qa)
		routes.Handle("/lab/broken/", o.policy.Pages(broken.Handler()))
	}

	site := &http.Server{
		Handler:           logs.Recovering(config.Log, routes),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer site.Close()
	fmt.Fprintln(stdout, page)
	notes := o.logFormat.plain(stderr, "start")
	if workspace, err := filepath.Abs(cmp.Or(o.workspace, filepath.Join(o.data, "workspace"))); err == nil && config.Workspace != nil {
		fmt.Fprintln(notes, "Tools act in", workspace)
	}
	if o.database == "" {
		fmt.Fprintln(notes, "The journal is in", o.data)
	}
	failed := make(chan error, 1)
	go func() { failed <- site.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		stop() // a second signal ends the process at once
		draining, cancel := context.WithTimeout(context.Background(), o.drain)
		defer cancel()
		_ = chat.Shutdown(draining) // its error is Close's, which is deferred
		return nil
	}
}

// routes serves the chat, with the mimic routes and the demo if they are wanted.
func (o *options) routes(chat *server.Handler, scenario *replay.Scenario) *http.ServeMux {
	mux := http.NewServeMux()
	if o.serves.mimic {
		api := o.policy.API(mimic.Handler(mimic.Options{Scenario: scenario, Jitter: o.jitter, Seed: o.seed}))
		mux.Handle("/v1/", api)
		mux.Handle("/api/chat", api)
	}
	if o.serves.demo {
		demoPages := o.policy.Pages(demo.Handler())
		mux.Handle("/{$}", demoPages)
		mux.Handle("/demo/", demoPages)
	}
	mux.Handle("/metrics", o.guardMetrics(chat.Metrics()))
	mux.Handle("/", chat)
	return mux
}

// secure makes sure that an address which other machines can reach has a token, and returns the
// page's URL.
func secure(policy *access.Policy, address *net.TCPAddr) string {
	if !address.IP.IsLoopback() {
		policy.Token, policy.AnyHost = cmp.Or(policy.Token, rand.Text()), true
	}
	page := url.URL{Scheme: "http", Host: address.String(), Path: "/"}
	if address.IP.IsUnspecified() {
		page.Host = net.JoinHostPort("localhost", strconv.Itoa(address.Port))
	}
	if policy.Token != "" {
		page.RawQuery = url.Values{"token": {policy.Token}}.Encode()
	}
	return page.String()
}
