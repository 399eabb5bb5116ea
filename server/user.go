package server

import (
	"errors"
	"net/http"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/web/access"
)

// Anonymous is the one name that all users share where the server cannot tell them apart.
const Anonymous = wire.Anonymous

// LocalUser is a Config.User for a server that only its own machine uses. It admits loopback
// clients that name a loopback host, all as Anonymous. Behind a reverse proxy on the same
// machine, every client can look like that.
func LocalUser(r *http.Request, _ string) (string, error) {
	if !access.IsLoopback(r.RemoteAddr) || !access.IsLoopback(r.Host) {
		return "", errors.New("the client is not on this machine")
	}
	return Anonymous, nil
}

// TokenUser returns a Config.User that admits whoever shows the secret as the element's token
// attribute, all as Anonymous. An empty secret admits nobody.
func TokenUser(secret string) func(r *http.Request, token string) (string, error) {
	policy := access.Policy{Token: secret}
	return func(_ *http.Request, token string) (string, error) {
		if secret == "" || !policy.AdmitsToken(token) {
			return "", errors.New("wrong token")
		}
		return Anonymous, nil
	}
}

// namedUser is Config.User, except that a user with no name is refused.
func (c Config) namedUser(r *http.Request, token string) (string, error) {
	user, err := c.User(r, token)
	if err == nil && user == "" {
		err = errors.New("the user has no name")
	}
	return user, err
}

func (c Config) accessPolicy() (*access.Policy, error) {
	policy := &access.Policy{AnyHost: !c.CheckHost}
	for _, origin := range c.AllowOrigins {
		if err := policy.AllowOrigin(origin); err != nil {
			return nil, err
		}
	}
	return policy, nil
}
