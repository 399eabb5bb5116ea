package provider

import "strings"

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
