package tool

import "context"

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
