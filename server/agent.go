package server

import (
	"net/http"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/replay"
)

// Agent is what answers a person's messages. Live, Replay, ReplayBuiltin and NewAgent make one.
type Agent struct {
	source      func(profile jitter.Profile, seed int64) source.Source
	scenario    *replay.Scenario
	recordings  string // the folder that it writes recordings to
	suggestions []wire.Suggestion
	name        string
	skipConsent bool
	// These say what goes to the agent beside a message.
	hasSystemPrompt, sendsUser, offersOnlyPageTools bool
}

// Provider says where a live agent is.
type Provider struct {
	// Kind is "openai", "openai-responses", "anthropic", "ai-sdk" or "ag-ui". The first means the
	// Responses API at OpenAI's own host, and Chat Completions at any other.
	Kind string
	// URL is a model API's base URL, by default the hosted one, or an agent backend's endpoint.
	URL    string
	Model  string
	System string // the system prompt
	// Key is by default OPENAI_API_KEY or ANTHROPIC_API_KEY. A backend gets it as a bearer token.
	Key string
	// Header, if set, is added to each request, and no redirect is then followed. Its values are kept
	// out of errors and recordings. It is a pointer so that a Provider can be compared.
	Header *http.Header
	// AGUIDeny says what an "ag-ui" backend is sent for a call that was not allowed. The default,
	// "safe", resumes with a no only where the interrupt's schema declares one, and otherwise starts
	// a new thread. "resume" always stays on the thread, with {"approved": false} or a cancellation.
	// That is dangerous: a backend that tests the answer for truth, as LangGraph's guide does, runs
	// the tool on either.
	AGUIDeny string
	// MaxTokens limits each of a model's responses. Zero means 8192 for anthropic, and no limit for openai.
	MaxTokens int
	// ContextTokens is the size of a model's context, to which a long chat is shortened. With zero, a
	// chat is shortened once the model has refused it as too long, which Ollama never does.
	ContextTokens int
	// Stall is how long the provider may be silent before the turn fails. Zero means a minute.
	Stall time.Duration
	// Name is what people see in place of the provider's host and port.
	Name string
	// SkipConsent sends messages without asking each user first, for an app whose own terms cover that.
	// It skips no tool's question.
	SkipConsent bool
	// Record, if set, is a folder that gets a recording of each conversation, for Replay.
	Record string
}

// Live returns the agent at a provider. Each user is asked before a first message goes there.
func Live(p Provider) (Agent, error) {
	var header http.Header
	if p.Header != nil {
		header = *p.Header
	}
	live, err := provider.New(provider.Config{
		Kind: p.Kind, Name: p.Name, URL: p.URL, Model: p.Model, System: p.System, Key: p.Key,
		AGUIDeny: p.AGUIDeny, MaxTokens: p.MaxTokens, Stall: p.Stall, Record: p.Record,
		ContextTokens: p.ContextTokens, Header: header,
	})
	if err != nil {
		return Agent{}, err
	}
	return Agent{
		source: withJitter(live), recordings: p.Record, name: p.Name, skipConsent: p.SkipConsent,
		hasSystemPrompt: p.System != "", sendsUser: p.Kind == "ai-sdk" || p.Kind == "ag-ui", offersOnlyPageTools: p.Kind == "ai-sdk",
	}, nil
}

func withJitter(live source.Source) func(jitter.Profile, int64) source.Source {
	return func(profile jitter.Profile, seed int64) source.Source { return jitter.Wrap(live, profile, seed) }
}

// Replay returns an agent that plays a built-in scenario, a recording or a YAML script.
func Replay(nameOrFile string) (Agent, error) {
	scenario, err := replay.Open(nameOrFile)
	if err != nil {
		return Agent{}, err
	}
	return replaying(scenario), nil
}

// ReplayBuiltin returns an agent that plays whichever built-in scenario a message names, and
// otherwise "three-tools". These scenarios call the tools that Config.Workspace adds.
func ReplayBuiltin() Agent { return replaying(nil) }

func replaying(scenario *replay.Scenario) Agent {
	return Agent{
		scenario: scenario, suggestions: replay.Suggestions(scenario),
		source: func(profile jitter.Profile, seed int64) source.Source {
			return replay.New(replay.Options{Scenario: scenario, Jitter: profile, Seed: seed})
		},
	}
}
