// Package signin asks an app's own service who a socket's user is, so that any scheme of cookies or
// tokens works.
package signin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"
)

const (
	// patience is how long the service may take. A slower one admits nobody.
	patience    = 5 * time.Second
	answerBytes = 64 << 10
	nameBytes   = 256
)

// ErrSignedOut means that the service knows no user for the credentials. Any other error means that it
// gave no clear answer, and may later.
var ErrSignedOut = errors.New("nobody is signed in")

// Credentials are what a socket has to show.
type Credentials struct {
	Cookies []string // the Cookie headers of its upgrade request
	Token   string   // the element's
}

// Service is a URL that answers a GET with 200 and {"user": "anna"}.
type Service struct {
	url    string
	client *http.Client
}

// New checks the service's address.
func New(address string) (*Service, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("the sign-in service needs an http or https URL, as in http://127.0.0.1:3000/whoami")
	}
	// A redirect would take the cookies elsewhere, and a login page's 200 must not pass for a user.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	transport := http.DefaultTransport.(*http.Transport).Clone()
	return &Service{address, &http.Client{Transport: transport, CheckRedirect: stay, Timeout: patience}}, nil
}

// Close closes the connections that are kept open.
func (s *Service) Close() error {
	s.client.CloseIdleConnections()
	return nil
}

// User returns the name of whoever the credentials belong to. No error holds a credential.
func (s *Service) User(ctx context.Context, credentials Credentials) (string, error) {
	if strings.ContainsFunc(credentials.Token, unicode.IsControl) { // no header can hold it
		return "", ErrSignedOut
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Cache-Control", "no-store")
	if len(credentials.Cookies) > 0 {
		request.Header.Set("Cookie", strings.Join(credentials.Cookies, "; "))
	}
	if credentials.Token != "" {
		request.Header.Set("Authorization", "Bearer "+credentials.Token)
	}
	response, err := s.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return "", failed.Err // the URL may hold a key
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		return readUser(response.Body)
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status/100 == 3:
		return "", ErrSignedOut
	}
	return "", fmt.Errorf("it answered with status %d, but must answer 200, 401 or 403", response.StatusCode)
}

func readUser(body io.Reader) (string, error) {
	var answer map[string]json.RawMessage
	text, err := io.ReadAll(io.LimitReader(body, answerBytes))
	if err != nil {
		return "", err
	}
	var user string
	if json.Unmarshal(text, &answer) != nil || answer["user"] == nil || json.Unmarshal(answer["user"], &user) != nil {
		return "", errors.New(`its answer must be JSON with the user's name as text, as in {"user": "anna"}`)
	}
	switch {
	case user == "":
		return "", ErrSignedOut
	case len(user) > nameBytes || user != strings.TrimSpace(user) || strings.ContainsFunc(user, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }):
		// The name goes to the agent's backend in a header, where two such names could become one.
		return "", fmt.Errorf("a user's name must be at most %d bytes of UTF-8, with no control characters or outer spaces", nameBytes)
	}
	return user, nil
}
