// Package provider makes a source.Source of a live model or of someone else's agent backend.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// DefaultStall is how long a provider may be silent, unless Config says otherwise.
const DefaultStall = time.Minute

// Config says where the agent is.
type Config struct {
	// Kind is openai, openai-responses, anthropic, ai-sdk or ag-ui.
	Kind string
	// URL is a model API's base URL or full endpoint, by default that of the hosted API.
	// For ai-sdk and ag-ui it is the endpoint.
	URL string
	// Model is ignored by ai-sdk and ag-ui.
	Model  string
	System string
	// Name, if set, takes the host's place in what a person is told.
	Name string
	// Record is a folder that gets a recording of each conversation.
	Record string
	// Key is by default OPENAI_API_KEY or ANTHROPIC_API_KEY. For ai-sdk and ag-ui it is a bearer
	// token, with no default.
	Key string
	// Header is added to each request, over the usual headers. Its values are kept secret as a key is.
	Header http.Header
	// Stall is the longest silence, before or during a reply.
	Stall time.Duration
	// MaxTokens limits a model's reply. Zero means 8192 for anthropic, and no limit for openai.
	MaxTokens int
	// ContextTokens is the size of a model's context. With zero, it is learnt from a refusal.
	ContextTokens int
	// AGUIDeny says what an AG-UI backend is sent for a call that was not allowed. The default is
	// DenySafely. DenyResume always stays on the thread, with {"approved": false} or a cancellation,
	// which is dangerous: a backend that tests the answer for truth runs the tool on either.
	AGUIDeny string
}

// dialect is what differs between the kinds.
type dialect struct {
	format stream.Format
	// defaultURL, path and variable are a model API's default URL, its endpoint below /v1 and the
	// environment variable of its key. An agent backend has none.
	defaultURL, path, variable string
	// body makes the request.
	body func(s *live, r prepared) (object, error)
	// watcher reads from a response what the decoder leaves out and has to go back.
	watcher func(kept *state, r prepared) watcher
}

// watcher is given each chunk's data. The calls that the chunk begins are already in the layout.
type watcher func(data []byte, begun []*part)

const openAIURL = "https://api.openai.com/v1"

var dialects = map[string]dialect{
	"openai":           {stream.OpenAIChat, openAIURL, "/chat/completions", "OPENAI_API_KEY", openAIBody, watchOpenAI},
	"openai-responses": {stream.OpenAIResponses, openAIURL, "/responses", "OPENAI_API_KEY", responsesBody, watchResponses},
	"anthropic":        {stream.Anthropic, "https://api.anthropic.com/v1", "/messages", "ANTHROPIC_API_KEY", anthropicBody, watchAnthropic},
	"ai-sdk":           {format: stream.AISDK, body: aiSDKBody, watcher: watchAISDK},
	"ag-ui":            {format: stream.AGUI, body: agUIBody, watcher: watchAGUI},
}

func (d dialect) isModel() bool { return d.defaultURL != "" }

// live is the source for a model or backend that is reached over HTTP.
type live struct {
	Config
	dialect
	endpoint *url.URL
	host     string
	// origin marks the states that this source can use: a signature is void anywhere else.
	origin string
	// secrets are kept out of errors and recordings, and credentials out of replies too.
	secrets, credentials secrets
	client               *http.Client
	// refusesTools is set once the model has said that it cannot use tools.
	refusesTools atomic.Bool
}

// New checks a Config and returns its source. It sends nothing.
func New(config Config) (source.Source, error) {
	config.URL = strings.TrimSpace(config.URL)
	kind := kindAt(config.Kind, config.URL)
	d, known := dialects[kind]
	if !known {
		return nil, fmt.Errorf("--provider %q is unknown; use openai, openai-responses, anthropic, ai-sdk or ag-ui", config.Kind)
	}
	var err error
	if config.Header, err = checkedHeader(config.Header); err != nil {
		return nil, err
	}
	config.Key = strings.TrimSpace(cmp.Or(config.Key, os.Getenv(d.variable)))
	config.Stall = cmp.Or(config.Stall, DefaultStall)
	switch {
	case config.Stall < 0 || config.MaxTokens < 0:
		return nil, errors.New("the stall time-out and the token limit cannot be negative")
	case strings.ContainsFunc(config.Key, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, fmt.Errorf("%s has a line break or another character that no key has; set it again", cmp.Or(d.variable, "the key"))
	case config.AGUIDeny != "" && config.AGUIDeny != DenySafely && config.AGUIDeny != DenyResume:
		return nil, fmt.Errorf("--ag-ui-deny %q is unknown; use %s or %s", config.AGUIDeny, DenySafely, DenyResume)
	case config.AGUIDeny == DenyResume && d.format != stream.AGUI:
		return nil, fmt.Errorf("--ag-ui-deny is for --provider ag-ui, not %s", config.Kind)
	case config.ContextTokens < 0:
		return nil, errors.New("--context-tokens cannot be negative")
	case config.ContextTokens > 0 && !d.isModel():
		return nil, fmt.Errorf("--context-tokens is for a model's API; an %s backend shortens its own history", config.Kind)
	case config.URL != "":
	case !d.isModel():
		return nil, fmt.Errorf("--provider %s needs --url, the address of your agent's endpoint", config.Kind)
	case config.Model == "":
		return nil, fmt.Errorf("--provider %s needs --model", config.Kind)
	case config.Key == "" && config.Header.Get("Authorization")+config.Header.Get("X-Api-Key") == "":
		return nil, fmt.Errorf("--provider %s needs a key in %s, or the --url of a server that needs none", config.Kind, d.variable)
	}
	endpoint, err := d.endpointOf(cmp.Or(config.URL, d.defaultURL))
	if err != nil {
		return nil, err
	}
	if config.Record != "" {
		if err := os.MkdirAll(config.Record, 0o700); err != nil {
			return nil, fmt.Errorf("--record needs a folder that can be written: %w", err)
		}
	}
	s := &live{Config: config, dialect: d, endpoint: endpoint, host: hostOf(endpoint), origin: kind, client: newClient()}
	if len(config.Header) > 0 {
		// The headers are for the address that was given, and the next would refuse a request without them.
		s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	if d.isModel() {
		s.origin += " " + s.host + " " + config.Model
	}
	s.secrets = secretsOf(append(headerSecrets(config.Header), config.Key), endpoint)
	s.credentials = secretsOf(append(headerSecrets(credentialHeaders(config.Header)), config.Key), endpoint).real()
	return s, nil
}

// Host is the host, with its port unless that is the scheme's own.
func (s *live) Host() string { return s.host }

func (d dialect) endpointOf(address string) (*url.URL, error) {
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Hostname() == "" || (endpoint.Scheme != "http" && endpoint.Scheme != "https") {
		// The address may hold a password, so it is not repeated.
		return nil, errors.New("--url is not an address that starts with http:// or https://, such as http://127.0.0.1:11434/v1")
	}
	if !d.isModel() {
		return endpoint, nil
	}
	path := strings.TrimRight(endpoint.Path, "/")
	if !strings.HasSuffix(path, d.path) {
		if d.format != stream.Anthropic && path == "" && isUnder(hostOf(endpoint), azureDomains...) {
			path = "/openai/v1"
		}
		// OpenAI's clients take a base URL that includes the version; Anthropic's, one without.
		if path == "" || (d.format == stream.Anthropic && !strings.HasSuffix(path, "/v1")) {
			path += "/v1"
		}
		path += d.path
	}
	endpoint.Path = path
	return endpoint, nil
}

func hostOf(address *url.URL) string {
	usual := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return strings.TrimSuffix(strings.ToLower(address.Host), usual)
}
