package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/web/access"
	"github.com/yourcall/yourcall/server/internal/web/socket"
)

const aboutServe = `Serves the chat, and prints its page's URL as the first line. With no flags it replays the
built-in scenarios on a sample workspace, and only this machine can reach it.

  yourcall serve --scenario read-env --jitter chaos
  yourcall serve --provider openai --url http://localhost:11434/v1 --model qwen3 --workspace .
  yourcall serve --config yourcall.yaml

Keys are read from OPENAI_API_KEY and ANTHROPIC_API_KEY.`

// options are the flags of serve.
type options struct {
	addr, data, database, workspace, scenario, mcp, metricsToken string

	jitter     jitter.Profile
	seed       int64
	provider   server.Provider
	allowShell bool
	policy     access.Policy
	logFormat  logFormat

	// headers are the lines of --header, which are read once all flags are parsed.
	headers []string

	// configFile is the path of --config. The fields below it have no flag.
	configFile, signIn string
	tools              map[string]server.ToolDescription
	serves             extras
	limits             server.Limits

	expire, ping, drain      time.Duration
	maxSteps, maxConnections int
	continueOnToolError      bool
}

// extras are what the command serves around the chat.
type extras struct{ demo, lab, mimic bool }

// parseOptions returns what it has read so far with an error, since that is reported in the log's format.
func parseOptions(args []string, stdout io.Writer) (*options, error) {
	o := &options{serves: extras{demo: true, lab: true, mimic: true}}
	f := flag.NewFlagSet("serve", flag.ContinueOnError)
	f.StringVar(&o.configFile, "config", "", "serve only what this YAML `FILE` names; flags beside it win")
	f.StringVar(&o.addr, "addr", "", "listen on `HOST:PORT`; port 0 picks a free one, and a host other than loopback needs a token (default 127.0.0.1, at the data folder's last port if that is free)")
	f.StringVar(&o.policy.Token, "token", "", "demand this `TOKEN` of every client (default $YOURCALL_TOKEN, or a new one if --addr needs it)")
	f.Func("allow-origin", "let pages of this `ORIGIN` connect, as in https://app.example.com; may be repeated", o.policy.AllowOrigin)
	f.StringVar(&o.metricsToken, "metrics-token", "", "serve /metrics only to whoever shows this bearer `TOKEN` (default $"+metricsVariable+")")
	f.Func("log-format", "write standard error in this `FORMAT`: text (the default), or json", o.logFormat.set)
	f.StringVar(&o.data, "data", "", dataUsage)
	f.StringVar(&o.database, "database", "", "keep the journal in the PostgreSQL database at this `URL`, which servers can share (default $"+databaseVariable+")")
	f.DurationVar(&o.drain, "drain", 20*time.Second, "with --database, let running turns go on for this `DURATION` after SIGTERM")
	f.StringVar(&o.workspace, "workspace", "", "let the built-in tools act in this `DIR` (default a sample, in the data folder)")
	f.BoolVar(&o.allowShell, "allow-shell", false, "let run_command run what is allowed; a command is not confined to the workspace")
	f.StringVar(&o.mcp, "mcp", "", "add the tools of the MCP servers in this mcpServers `FILE`")
	f.StringVar(&o.scenario, "scenario", "", "replay this built-in scenario, recording or YAML script (`NAME|FILE`)")
	f.Func("jitter", fmt.Sprintf("make the stream arrive badly, by a `PROFILE` of %v", jitter.Profiles()), func(name string) (err error) {
		o.jitter, err = jitter.Parse(name)
		return err
	})
	f.Int64Var(&o.seed, "seed", 1, "repeat the jitter that this `N` gives")
	f.StringVar(&o.provider.Kind, "provider", "", "talk to a live agent of this `KIND`: openai, openai-responses, anthropic, ag-ui or ai-sdk")
	f.StringVar(&o.provider.URL, "url", "", "reach the provider at this `URL` (default the hosted API, for a model)")
	f.StringVar(&o.provider.Model, "model", "", "ask the provider for the model of this `NAME`")
	f.StringVar(&o.provider.System, "system", "", "give the model this `TEXT` as its system prompt")
	f.Func("header", "send the provider this `'NAME: VALUE'`, in which ${VARIABLE} is read from the environment; may be repeated", func(line string) error {
		o.headers = append(o.headers, line)
		return nil
	})
	f.IntVar(&o.provider.MaxTokens, "max-tokens", 0, "limit each of the model's responses to `N` tokens")
	f.IntVar(&o.provider.ContextTokens, "context-tokens", 0, "shorten a long chat to fit a model's context of `N` tokens")
	f.DurationVar(&o.provider.Stall, "stall", provider.DefaultStall, "fail a turn when the provider is silent for this `DURATION`")
	f.StringVar(&o.provider.Record, "record", "", "save the provider's responses in this `DIR`, for --scenario to replay")
	f.StringVar(&o.provider.AGUIDeny, "ag-ui-deny", provider.DenySafely, "tell an AG-UI backend no in this `WAY`: safe, or resume, on which a backend such as LangGraph runs the denied tool")
	f.DurationVar(&o.expire, "expire", gate.DefaultExpire, "close an unanswered proposal after this `DURATION`, running nothing")
	f.Func("on-tool-error", "the `ACTION` for a malformed call or a tool's error: stop (the default), or continue, which sends the fault back to the agent", func(action string) error {
		if action != "stop" && action != "continue" {
			return errors.New("it must be stop or continue")
		}
		o.continueOnToolError = action == "continue"
		return nil
	})
	f.IntVar(&o.maxSteps, "max-steps", gate.DefaultMaxSteps, "stop a turn after `N` responses of the agent")
	f.DurationVar(&o.ping, "ping", socket.DefaultPing, "ping each socket once in this `DURATION`")
	f.IntVar(&o.maxConnections, "max-connections", socket.DefaultMaxConnections, "hold at most `N` sockets")
	if err := parseFlags(f, args, aboutServe, stdout); err != nil {
		return o, err
	}
	if o.configFile != "" {
		if err := o.readConfig(f); err != nil {
			return o, err
		}
	}
	if err := o.check(f); err != nil {
		return o, usageError{err}
	}
	var err error
	if o.provider.Header, err = parseHeaders(o.headers, o.provider.Header); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

func (o *options) check(f *flag.FlagSet) error {
	if o.provider.Kind != "" && o.scenario != "" {
		return errors.New("--scenario and --provider each name the agent; give one")
	}
	var problem error
	f.Visit(func(given *flag.Flag) { problem = cmp.Or(problem, o.checkProviderFlag(given.Name), checkValue(given)) })
	return problem
}

func (o *options) checkProviderFlag(name string) error {
	switch name {
	case "url", "model", "system", "header", "max-tokens", "context-tokens", "stall", "record", "ag-ui-deny":
		if o.provider.Kind == "" {
			return fmt.Errorf("--%s needs --provider", name)
		}
	}
	return nil
}

func checkValue(given *flag.Flag) error {
	getter, ok := given.Value.(flag.Getter)
	if !ok {
		return nil
	}
	if _, _, err := net.SplitHostPort(given.Value.String()); err != nil && given.Name == "addr" {
		return fmt.Errorf("--addr %q is not HOST:PORT, as in 127.0.0.1:8080", given.Value)
	}
	duration, isDuration := getter.Get().(time.Duration)
	count, isCount := getter.Get().(int)
	if isDuration && duration <= 0 || isCount && count <= 0 {
		return fmt.Errorf("--%s must be above zero", given.Name)
	}
	return nil
}

// agent returns the agent that the flags name.
func (o *options) agent() (server.Agent, error) {
	switch {
	case o.provider.Kind != "":
		return server.Live(o.provider)
	case o.scenario != "":
		return server.Replay(o.scenario)
	}
	return server.ReplayBuiltin(), nil
}

// config describes the chat that the flags ask for. The token and the data folder must be settled first.
func (o *options) config(agent server.Agent, stderr io.Writer) server.Config {
	config := server.Config{
		Data: o.data, Database: o.database, Limits: o.limits, Agent: agent, Jitter: string(o.jitter), Seed: o.seed,
		Descriptions: o.tools, MCP: o.mcp, MCPLog: o.logFormat.plain(stderr, "mcp"),
		User: server.TokenUser(o.policy.Token), AllowOrigins: o.policy.Origins(), CheckHost: !o.policy.AnyHost,
		Expire: o.expire, MaxSteps: o.maxSteps, ContinueOnToolError: o.continueOnToolError, Ping: o.ping, MaxConnections: o.maxConnections,
		Log: o.logFormat.logger(stderr),
	}
	if o.configFile == "" || o.workspace != "" {
		config.Workspace = &server.Workspace{Dir: o.workspace, AllowShell: o.allowShell}
	}
	if o.policy.Token == "" && config.CheckHost {
		// Not LocalUser, which would refuse the Host that a reverse proxy sends for an allowed origin.
		config.User = func(*http.Request, string) (string, error) { return server.Anonymous, nil }
	}
	return config
}

const dataUsage = "the `DIR` that holds the journal (default yourcall in the user's state folder)"

// databaseVariable keeps a password off the command line.
const databaseVariable = "YOURCALL_DATABASE"

// databaseURL returns the URL that was given, or else the environment's.
func databaseURL(given string) string { return cmp.Or(given, os.Getenv(databaseVariable)) }

// dataFolder returns the folder that was given, or else the default.
func dataFolder(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	base, err := os.Getenv("XDG_STATE_HOME"), error(nil)
	switch {
	case filepath.IsAbs(base):
	case runtime.GOOS == "darwin" || runtime.GOOS == "windows":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "state")
	}
	if err != nil {
		return "", fmt.Errorf("there is no default data folder (%w); name one with --data DIR", err)
	}
	return filepath.Join(base, "yourcall"), nil
}
