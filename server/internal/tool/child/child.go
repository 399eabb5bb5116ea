// Package child starts processes that get none of the server's secrets and can be ended whole.
package child

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

var secrets = []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "YOURCALL_TOKEN", "YOURCALL_DATABASE", "YOURCALL_METRICS_TOKEN"}

// Secret reports whether an environment variable is one that no child may see.
func Secret(name string) bool { return slices.Contains(secrets, strings.ToUpper(name)) }

// Command is exec.CommandContext for a process in a group of its own, all of which is killed
// when ctx ends.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return Secret(name)
	})
	cmd.SysProcAttr = attributes()
	cmd.Cancel = func() error { return Kill(cmd) }
	// A process left in the background holds the output pipes open, and Wait with them.
	cmd.WaitDelay = time.Second
	return cmd
}
