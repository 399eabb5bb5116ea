package provider

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/yourcall/yourcall/server/internal/source/stream"
)

var (
	// ownHeaders are those that net/http sets, or needs to set, by itself.
	ownHeaders = []string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Accept-Encoding"}
	// publicHeaders name the app, in words that a reply may well use too.
	publicHeaders = []string{"User-Agent", "Origin", "Referer", "Http-Referer", "X-Title", "Accept", "Content-Type"}
)

// checkedHeader returns a copy of the extra headers. Its errors repeat no value, and no name that
// is not valid, since that may be a misplaced key.
func checkedHeader(given http.Header) (http.Header, error) {
	header := http.Header{}
	for name, values := range given {
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, errors.New("a header's name is empty, or has a space or another character that no name has; write it as in 'X-Team: blue'")
		}
		if slices.Contains(ownHeaders, http.CanonicalHeaderKey(name)) {
			return nil, fmt.Errorf("the header %s is set for each request and cannot be given; leave it out", name)
		}
		for _, value := range values {
			if value = strings.TrimSpace(value); !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("the header %s has a line break or a control character in its value; set it again", name)
			}
			header.Add(name, value)
		}
	}
	return header, nil
}

// headerSecrets are the values of the extra headers, and the credentials inside them, as in
// "Bearer KEY" or "session=KEY; theme=dark".
func headerSecrets(header http.Header) (keys []string) {
	for name, values := range header {
		if slices.Contains(publicHeaders, name) {
			continue
		}
		for _, value := range values {
			keys = append(keys, value)
			if _, credentials, found := strings.Cut(value, " "); found && strings.HasSuffix(name, "Authorization") {
				keys = append(keys, strings.TrimSpace(credentials))
			}
			for _, word := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(` ;,="`, r) }) {
				if len(word) >= realKeyBytes/2 {
					keys = append(keys, word)
				}
			}
		}
	}
	return keys
}

// credentialName matches the names of headers that hold a credential.
var credentialName = regexp.MustCompile(`(?i)auth|key|token|secret|cookie|pass|sign|credential|session|jwt`)

// credentialHeaders are the only ones whose values are hidden in a reply. Any other, such as a team's
// name, may well be part of what a model says or of a call's arguments, which must not change.
func credentialHeaders(header http.Header) http.Header {
	kept := header.Clone()
	maps.DeleteFunc(kept, func(name string, _ []string) bool { return !credentialName.MatchString(name) })
	return kept
}

func (s *live) setHeaders(header http.Header) {
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "text/event-stream")
	header.Set("User-Agent", "yourcall")
	name, scheme := "Authorization", "Bearer "
	if s.format == stream.Anthropic {
		header.Set("Anthropic-Version", "2023-06-01")
		name, scheme = "X-Api-Key", ""
	}
	if s.Key != "" {
		header.Set(name, scheme+s.Key)
		// Azure takes an Entra token, which is a JWT, only as a bearer token.
		if s.isAzure() && !strings.HasPrefix(s.Key, "eyJ") {
			header.Set("Api-Key", s.Key)
		}
	}
	for name, values := range s.Header {
		header[name] = slices.Clone(values)
	}
}
