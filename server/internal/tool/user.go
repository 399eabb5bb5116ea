package tool

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

type userKey struct{}

// WithUser returns a context that names the owner of the conversation that the work is for. The
// contexts that the gate gives to Look and to a source carry it.
func WithUser(ctx context.Context, user string) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

// UserOf returns the user that WithUser put in a context, or "".
func UserOf(ctx context.Context) string {
	user, _ := ctx.Value(userKey{}).(string)
	return user
}

// UserHeader tells a backend or an MCP server whom a request is for. They may trust it only beside a
// secret of their own.
const UserHeader = "X-Yourcall-User"

// SetUserHeader names a user, if there is one. Any character but printable ASCII is percent-encoded, as
// is the percent sign.
func SetUserHeader(header http.Header, user string) {
	if user == "" {
		return
	}
	var encoded strings.Builder
	for i, b := range []byte(user) {
		if outer := i == 0 || i == len(user)-1; b < ' ' || b > '~' || b == '%' || b == ' ' && outer {
			fmt.Fprintf(&encoded, "%%%02X", b)
		} else {
			encoded.WriteByte(b)
		}
	}
	header.Set(UserHeader, encoded.String())
}
