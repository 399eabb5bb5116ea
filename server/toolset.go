package server

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/yourcall/yourcall/server/internal/runner"
	"github.com/yourcall/yourcall/server/internal/tool"
	"github.com/yourcall/yourcall/server/internal/tool/builtin"
	"github.com/yourcall/yourcall/server/internal/tool/mcp"
)

// Workspace says where the built-in tools act. All users share it. The data folder, the MCP file
// and the folder of recordings stay out of the file tools' reach, even inside it.
type Workspace struct {
	// Dir is a folder that exists. Empty means a sample project, made in "workspace" under Config.Data.
	Dir string
	// AllowShell lets run_command run the commands that a user allows. That is dangerous: a command
	// is not confined to the workspace, and has this process's rights.
	AllowShell bool
}

// toolset is all of a Handler's tools.
type toolset struct {
	all []*tool.Tool
	// settings holds, by tool name, what a permission is tied to besides the tool's declaration.
	settings map[string]string
	servers  *mcp.Servers // nil without an MCP file
}

// awaited reports whether more tools may arrive.
func (s *toolset) awaited() bool { return s.servers != nil && s.servers.Awaited() }

// sendLateTo has the tools that arrive after the start given to a pool.
func (s *toolset) sendLateTo(pool *runner.Pool) {
	if s.servers != nil {
		s.servers.Retry(pool.AddTools)
	}
}

// openTools gathers the program's own tools, the built-in ones and those of MCP servers.
func openTools(ctx context.Context, config Config, opened *closers) (*toolset, error) {
	tools := &toolset{settings: map[string]string{}}
	for _, own := range config.Tools {
		declared, err := own.declare()
		if err != nil {
			return nil, err
		}
		tools.all = append(tools.all, declared)
	}
	if config.Workspace != nil {
		if err := tools.addBuiltin(config, opened); err != nil {
			return nil, err
		}
	}
	if config.MCP != "" {
		if err := tools.addMCP(ctx, config, opened); err != nil {
			return nil, err
		}
	}
	return tools, nil
}

func (s *toolset) addBuiltin(config Config, opened *closers) error {
	dir, err := filepath.Abs(cmp.Or(config.Workspace.Dir, filepath.Join(config.Data, "workspace")))
	if err == nil && config.Workspace.Dir == "" {
		err = builtin.Sample(dir)
	}
	if err != nil {
		return err
	}
	forbidden := slices.DeleteFunc([]string{config.Data, config.MCP, config.Agent.recordings}, func(path string) bool { return path == "" })
	tools, closer, err := builtin.Open(builtin.Config{Workspace: dir, AllowShell: config.Workspace.AllowShell, Forbidden: forbidden})
	if err != nil {
		return err
	}
	opened.add(closer.Close)
	s.all = append(s.all, tools...)
	for _, t := range tools {
		s.settings[t.Name] = dir
	}
	// An Allow given while commands could not run says nothing about running them.
	s.settings["run_command"] += "\n" + strconv.FormatBool(config.Workspace.AllowShell)
	return nil
}

func (s *toolset) addMCP(ctx context.Context, config Config, opened *closers) error {
	log := config.MCPLog
	if log == nil {
		log = slog.NewLogLogger(config.Log.Handler(), slog.LevelInfo).Writer()
	}
	servers, err := mcp.Open(ctx, config.MCP, log)
	if err != nil {
		return err
	}
	opened.add(servers.Close)
	s.all, s.servers = append(s.all, servers.Tools...), servers
	return nil
}
