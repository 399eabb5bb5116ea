//go:build real

package models

import (
	"fmt"
	"net"
	"testing"
)

func TestLlamaCpp(t *testing.T) {
	llama := find(t, "llama.cpp", "llama-server", "real")
	host, port, _ := net.SplitHostPort(llama.address)
	llama.serve("/health", "--model", writeModel(t), "--host", host, "--port", port, "--ctx-size", fmt.Sprint(contextTokens),
		"--parallel", "1", "--threads", "1", "--jinja", "--offline", "--no-webui")
	t.Run("the main job", func(t *testing.T) { mainJob(openChat(t, llama)) })
	t.Run("odd schemas", func(t *testing.T) { openChat(t, llama, oddSchemas(t)...) })
	t.Run("a result over the context", func(t *testing.T) { overflow(openChat(t, llama)) })
}
