package models

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func startOllama(t *testing.T) *program {
	ollama := find(t, "ollama", "ollama", "ollama")
	ollama.env = append(ollama.env, "OLLAMA_HOST="+ollama.address, "OLLAMA_MODELS="+t.TempDir(), "OLLAMA_NO_CLOUD=1",
		fmt.Sprint("OLLAMA_CONTEXT_LENGTH=", contextTokens))
	ollama.serve("/api/version", "serve")
	model, file := writeModel(t), filepath.Join(t.TempDir(), "Modelfile")
	for name, template := range map[string]string{"scripted": goTemplate, "no-tools": goTemplateWithoutTools} {
		write(t, file, "FROM "+model+"\nPARAMETER num_thread 1\nTEMPLATE \"\"\""+template+"\"\"\"\n")
		if output, err := ollama.command(t.Context(), "create", name, "-f", file).CombinedOutput(); err != nil {
			t.Fatalf("ollama create: %v\n%s", err, output)
		}
	}
	return ollama
}

func TestOllama(t *testing.T) {
	ollama := startOllama(t)
	t.Run("the main job", func(t *testing.T) { mainJob(openChat(t, ollama)) })
	for _, kind := range []string{"openai-responses", "anthropic"} {
		t.Run("the main job with "+kind, func(t *testing.T) { mainJob(openChat(t, ollama, "--provider", kind)) })
	}
	t.Run("odd schemas", func(t *testing.T) { openChat(t, ollama, oddSchemas(t)...) })
	t.Run("a model without tools", func(t *testing.T) {
		c := greet(t, ollama, "--model", "no-tools")
		c.expect(wire.Failed, "")
		c.send("Say hello")
		c.expect(wire.Idle, "Hello there.")
	})
	// The scripted model has a token for each byte, and so a third of the room that its context suggests.
	t.Run("a result over the context", func(t *testing.T) {
		overflow(openChat(t, ollama, "--context-tokens", fmt.Sprint(contextTokens/3)))
	})
	t.Run("a call that Ollama swallows", func(t *testing.T) {
		c := openChat(t, ollama)
		c.send("Make a mistake")
		if c.expect(wire.Idle, ""); !strings.Contains(c.frames, "reply.empty") {
			t.Errorf("no notice in %s", c.frames)
		}
	})
}
