package server

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/replay"
)

// Agent is what answers a person's messages. Live and Replay make one.
type Agent struct {
	source          source.Source
	suggestions     []wire.Suggestion
	hasSystemPrompt bool
}

// Provider says where a live agent is.
type Provider struct {
	// Kind is "openai", "anthropic", "ai-sdk" or "ag-ui".
	Kind string
	// URL is a model API's base URL, by default the hosted one, or an agent backend's endpoint.
	URL    string
	Model  string
	System string // the system prompt
	// Key is by default OPENAI_API_KEY or ANTHROPIC_API_KEY. A backend gets it as a bearer token.
	Key string
	// AGUIDeny says what an "ag-ui" backend is sent for a call that was not allowed. The default,
	// "safe", resumes with a no only where the interrupt's schema declares one, and otherwise starts
	// a new thread. "resume" always stays on the thread, with {"approved": false} or a cancellation.
	// That is dangerous: a backend that tests the answer for truth, as LangGraph's guide does, runs
	// the tool on either.
	AGUIDeny string
}

// Live returns the agent at a provider. Each user is asked before a first message goes there.
func Live(p Provider) (Agent, error) {
	source, err := provider.New(provider.Config{Kind: p.Kind, URL: p.URL, Model: p.Model, System: p.System, Key: p.Key, AGUIDeny: p.AGUIDeny})
	if err != nil {
		return Agent{}, err
	}
	return Agent{source: source, hasSystemPrompt: p.System != ""}, nil
}

// Replay returns an agent that plays a built-in scenario, a recording or a YAML script.
func Replay(nameOrFile string) (Agent, error) {
	scenario, err := replay.Open(nameOrFile)
	if err != nil {
		return Agent{}, err
	}
	return Agent{source: replay.New(replay.Options{Scenario: scenario}), suggestions: replay.Suggestions(scenario)}, nil
}
