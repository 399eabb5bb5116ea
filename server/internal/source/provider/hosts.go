package provider

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// isUnder reports whether a host is one of the domains, or below one.
func isUnder(host string, domains ...string) bool {
	for _, domain := range domains {
		if strings.HasSuffix("."+host, "."+domain) {
			return true
		}
	}
	return false
}

// isGemini and isClaude go by the model's name too, since gateways pass a request on as it is.
func (s *live) isGemini() bool {
	return !s.isClaude() && (isUnder(s.host, "googleapis.com") || strings.Contains(strings.ToLower(s.Model), "gemini"))
}

func (s *live) isClaude() bool { return strings.Contains(strings.ToLower(s.Model), "claude") }

// bindsThinking reports whether the model's thinking is valid only after the same prefix.
func (s *live) bindsThinking() bool {
	return s.format == stream.Anthropic || s.format == stream.OpenAIChat && s.isClaude()
}

var azureDomains = []string{"openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com", "api.cognitive.microsoft.com", "openai.azure.us", "openai.azure.cn"}

// isAzure also knows Azure OpenAI behind a gateway, by its paths or its header.
func (s *live) isAzure() bool {
	return s.isModel() && (isUnder(s.host, azureDomains...) || strings.Contains(s.endpoint.Path, "/openai/deployments/") || s.Header.Get("Api-Key") != "")
}

// openAIReasons matches the names of OpenAI's reasoning models.
var openAIReasons = regexp.MustCompile(`(?i)^(o\d|gpt-[5-9])`)

// tokenLimitField names the limit in Chat Completions. OpenAI's reasoning models refuse the older
// name, and other servers the newer.
func (s *live) tokenLimitField() string {
	if isUnder(s.host, "api.openai.com") || openAIReasons.MatchString(s.Model) || s.isAzure() && !mistralModel.MatchString(s.Model) {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

// kindAt is the kind to use at an address. OpenAI's newest models refuse tools on Chat Completions, so its own
// host gets Responses, unless the address names the other endpoint.
func kindAt(kind, address string) string {
	at, err := url.Parse(cmp.Or(address, openAIURL))
	if kind == "openai" && err == nil && isUnder(hostOf(at), "api.openai.com") && !strings.HasSuffix(strings.TrimRight(at.Path, "/"), dialects[kind].path) {
		return "openai-responses"
	}
	return kind
}
