package provider

import (
	"encoding/base64"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// secrets are the keys that a provider may echo, in each spelling, the longest first.
type secrets []string

// realKeyBytes tells a key from a placeholder such as "ollama", which local servers ask for and
// which a reply may well contain as a word.
const realKeyBytes = 16

func secretsOf(keys []string, endpoint *url.URL) secrets {
	for _, d := range dialects {
		keys = append(keys, strings.TrimSpace(os.Getenv(d.variable)))
	}
	if password, ok := endpoint.User.Password(); ok {
		keys = append(keys, password, base64.StdEncoding.EncodeToString([]byte(endpoint.User.Username()+":"+password)))
	}
	for name, values := range endpoint.Query() {
		if !strings.Contains(name, "version") {
			keys = append(keys, values...)
		}
	}
	var all secrets
	for _, key := range keys {
		if len(key) >= 4 {
			inJSON := strings.Trim(string(encode(key)), `"`)
			all = append(all, key, inJSON, strings.ReplaceAll(inJSON, "/", `\/`), url.QueryEscape(key))
		}
	}
	slices.SortStableFunc(all, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(all)
}

// hide is for the text of an error.
func (s secrets) hide(text string) string {
	for _, secret := range s {
		if len(secret) >= realKeyBytes {
			text = strings.ReplaceAll(text, secret, "[key]")
		} else if strings.Contains(text, secret) { // a short one may be part of an ordinary word
			text = regexp.MustCompile(`(^|[^A-Za-z]|\\[nrt])`+regexp.QuoteMeta(secret)+`($|[^A-Za-z])`).ReplaceAllString(text, "$1[key]$2")
		}
	}
	return text
}

// real leaves out the placeholders, for use on a reply.
func (s secrets) real() secrets {
	return slices.DeleteFunc(slices.Clone(s), func(secret string) bool { return len(secret) < realKeyBytes })
}
