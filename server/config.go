package server

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"
)

// Config describes a Handler. It needs Data or Database, Agent, and one of User and SignInURL.
type Config struct {
	// Data is the folder of the journal. It is made if need be, and serves one Handler at a time.
	Data string
	// Database, a postgres:// URL, keeps the journal in place of Data. Any number of Handlers may share it.
	Database string
	Limits   Limits

	Agent Agent
	Tools []Tool

	// User names the person behind a socket, from its upgrade request (cookies, headers, context)
	// and the element's token attribute. An error or an empty name refuses the socket. A
	// conversation, and every permission granted in it, belongs to the user who began it.
	//
	// It must rest on a credential, or be LocalUser. Without CheckHost the Handler answers to any
	// Host, so a func that admits everyone also admits a site that points its own name at your server.
	User func(r *http.Request, token string) (string, error)
	// SignInURL, in place of User, is a service of your own that names the user. It gets a GET with the
	// socket's cookies and the element's token as a bearer token, and answers 200 with {"user": "anna"},
	// or 401. Unlike User, it is asked again before each message and Allow.
	SignInURL string
	// AllowOrigins lists the origins, besides the server's own, whose pages may connect.
	AllowOrigins []string

	// Expire is how long a proposal waits for its answer. Zero means 5 minutes.
	Expire time.Duration
	// MaxSteps caps the agent's responses in one turn. Zero means 25.
	MaxSteps int
	// ContinueOnToolError sends the fault of a malformed call, or a tool's error, back to the agent, at
	// most three times a turn. Otherwise the first can only be denied, and the second fails the turn.
	ContinueOnToolError bool
	// Log gets failures of the journal and panics of tools, with no chat's ID and no panic's value. Nil
	// means slog's default.
	Log *slog.Logger

	// Descriptions says, by name, what tools do and how they are put to a person, whoever runs them.
	Descriptions map[string]ToolDescription
	// Workspace, if set, adds the built-in tools.
	Workspace *Workspace
	// MCP, if set, names an mcpServers file. Its servers run until Close, and their tools are added.
	MCP string
	// MCPLog gets what those servers write to standard error, and why one was left out. Nil means Log.
	MCPLog io.Writer

	// CheckHost refuses a socket unless its Host is a loopback name or that of one of AllowOrigins.
	CheckHost bool
	// Ping is the time between pings on each socket. Zero means 20 seconds.
	Ping time.Duration
	// MaxConnections caps the open sockets. Zero means 16384.
	MaxConnections int

	// Jitter makes the agent's responses arrive badly, for testing: "slow", "burst", "stall",
	// "split", "late" or "chaos". The same Seed gives the same jitter.
	Jitter string
	Seed   int64
}

func (c Config) check() error {
	switch {
	case c.Data == "" && c.Database == "":
		return errors.New("server: Config.Data is empty; name a folder for the journal, or set Config.Database")
	case c.Data == "" && c.Workspace != nil && c.Workspace.Dir == "":
		return errors.New("server: Config.Workspace.Dir is empty, and there is no Config.Data to make a sample in")
	case c.User != nil && c.SignInURL != "":
		return errors.New("server: Config.User and Config.SignInURL each name the user; set one")
	case c.User == nil && c.SignInURL == "":
		return errors.New("server: Config.User is nil; say who the user is, or use LocalUser or TokenUser")
	case c.Ping < 0:
		return errors.New("server: Config.Ping is negative; leave it zero for the default")
	case c.MaxConnections < 0:
		return errors.New("server: Config.MaxConnections is negative; leave it zero for the default")
	}
	return c.Limits.check()
}
