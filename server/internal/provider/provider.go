// Package provider makes an agent.Source of a live model or of someone else's agent backend.
package provider

import (
	"errors"
	"time"

	"github.com/yourcall/yourcall/server/internal/agent"
)

// Config says where the agent is.
type Config struct {
	Kind, URL, Model, System, Record string
	Key                              string
	Stall                            time.Duration
	MaxTokens                        int
}

// New checks a Config and returns its source.
func New(Config) (agent.Source, error) {
	return nil, errors.New("live providers are not built yet")
}
