package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/qa/broken"
	"github.com/yourcall/yourcall/server/internal/qa/demo"
	"github.com/yourcall/yourcall/server/internal/qa/lab"
	"github.com/yourcall/yourcall/server/internal/qa/mimic"
	"github.com/yourcall/yourcall/server/internal/service"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/tool/builtin"
	"github.com/yourcall/yourcall/server/internal/tool/mcp"
	"github.com/yourcall/yourcall/server/internal/web/access"
	"github.com/yourcall/yourcall/server/internal/web/socket"
)

func serve(args []string, stdout, stderr io.Writer) (err error) {
	o, err := parseOptions(args, stdout)
	if err != nil {
		return err
	}
	o.policy.Token = cmp.Or(o.policy.Token, os.Getenv("YOURCALL_TOKEN"))
	_ = os.Unsetenv("YOURCALL_TOKEN") // a command that inherited it could answer its own proposals
	if o.data, err = dataFolder(o.data); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	config := gate.Config{Expire: o.expire, MaxSteps: o.maxSteps, Log: slog.New(slog.NewTextHandler(stderr, nil))}
	scenario, err := o.addAgent(&config)
	if err != nil {
		return err
	}
	// The journal comes before the tools, so that a second server starts no MCP servers.
	book, err := journal.Open(o.data)
	if errors.Is(err, journal.ErrInUse) {
		return fmt.Errorf("%w; stop it, or give this one another folder with --data DIR", err)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	config.Journal = book
	closeTools, err := o.addTools(ctx, &config, stderr)
	defer closeTools()
	if err != nil {
		return err
	}

	listener, err := net.Listen("tcp", o.addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	page := secure(&o.policy, listener.Addr().(*net.TCPAddr))
	chat, err := service.Open(&o.policy, config, socket.Config{Ping: o.ping, MaxConnections: o.maxConnections})
	if err != nil {
		return err
	}
	defer chat.Close()
	qa, err := lab.Open(lab.Config{
		Policy: &o.policy, Data: o.data, Scenario: scenario, Jitter: o.jitter, Seed: o.seed, Expire: o.expire, Log: config.Log,
	})
	if err != nil {
		return err
	}
	defer qa.Close()

	server := &http.Server{
		Handler:           chat.Or(o.routes(scenario, qa)),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer server.Close()
	fmt.Fprintln(stdout, page)
	fmt.Fprintf(stderr, "Tools act in %s\nThe journal is in %s\n", o.workspace, o.data)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		stop() // a second signal ends the process at once
		return nil
	}
}

// routes serves what the command has beyond the widget's own routes.
func (o *options) routes(scenario *replay.Scenario, qa *lab.Lab) http.Handler {
	mux := http.NewServeMux()
	api := o.policy.API(mimic.Handler(mimic.Options{Scenario: scenario, Jitter: o.jitter, Seed: o.seed}))
	mux.Handle("/v1/", api)
	mux.Handle("/api/chat", api)
	mux.Handle("/lab", qa)
	mux.Handle("/lab/", qa)
	mux.Handle("/lab/broken/", o.policy.Pages(broken.Handler()))
	mux.Handle("/", o.policy.Pages(demo.Handler()))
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

// addAgent sets the gate's source, and returns the scenario if one was named.
func (o *options) addAgent(config *gate.Config) (scenario *replay.Scenario, err error) {
	if o.provider.Kind != "" {
		live, err := provider.New(o.provider)
		if err != nil {
			return nil, err
		}
		config.Source, config.HasSystemPrompt = jitter.Wrap(live, o.jitter, o.seed), o.provider.System != ""
		return nil, nil
	}
	if o.scenario != "" {
		if scenario, err = replay.Open(o.scenario); err != nil {
			return nil, err
		}
	}
	config.Source = replay.New(replay.Options{Scenario: scenario, Jitter: o.jitter, Seed: o.seed})
	config.Suggestions = replay.Suggestions(scenario)
	return scenario, nil
}

// addTools sets the gate's tools. What it returns must be called even after an error.
func (o *options) addTools(ctx context.Context, config *gate.Config, log io.Writer) (closeAll func(), err error) {
	var closers []io.Closer
	closeAll = func() {
		for _, closer := range closers {
			_ = closer.Close()
		}
	}
	if o.workspace == "" {
		o.workspace = filepath.Join(o.data, "workspace")
		if err := builtin.Sample(o.workspace); err != nil {
			return closeAll, err
		}
	}
	if o.workspace, err = filepath.Abs(o.workspace); err != nil {
		return closeAll, err
	}
	forbidden := slices.DeleteFunc([]string{o.data, o.mcp, o.provider.Record}, func(path string) bool { return path == "" })
	builtin, closer, err := builtin.Open(builtin.Config{Workspace: o.workspace, AllowShell: o.allowShell, Forbidden: forbidden})
	if err != nil {
		return closeAll, err
	}
	closers, config.Tools, config.Settings = append(closers, closer), builtin, map[string]string{}
	for _, tool := range builtin {
		config.Settings[tool.Name] = o.workspace
	}
	// An Allow given while commands could not run says nothing about running them.
	config.Settings["run_command"] += "\n" + strconv.FormatBool(o.allowShell)

	if o.mcp != "" {
		more, closer, err := mcp.Open(ctx, o.mcp, log)
		if err != nil {
			return closeAll, err
		}
		closers, config.Tools = append(closers, closer), append(config.Tools, more...)
	}
	return closeAll, nil
}
