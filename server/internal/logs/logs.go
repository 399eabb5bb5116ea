// Package logs keeps people's text and secrets out of the server's log.
package logs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"runtime"
)

// Redacting returns a logger that replaces two attributes before they reach another. "conversation" becomes
// a hash, since the ID of an anonymous user's chat is all that opens it. "panic" becomes the value's type,
// since a tool may panic with its arguments.
func Redacting(log *slog.Logger) *slog.Logger { return slog.New(redacting{log.Handler()}) }

type redacting struct{ slog.Handler }

func (h redacting) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	for attr := range record.Attrs {
		clean.AddAttrs(redact(attr))
	}
	return h.Handler.Handle(ctx, clean)
}

func (h redacting) WithAttrs(attrs []slog.Attr) slog.Handler {
	clean := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		clean[i] = redact(attr)
	}
	return redacting{h.Handler.WithAttrs(clean)}
}

func (h redacting) WithGroup(name string) slog.Handler { return redacting{h.Handler.WithGroup(name)} }

func redact(attr slog.Attr) slog.Attr {
	switch attr.Key {
	case "conversation":
		sum := sha256.Sum256([]byte(attr.Value.String()))
		return slog.String("conversation_hash", fmt.Sprintf("%x", sum[:6]))
	case "panic":
		if fault, ok := attr.Value.Any().(runtime.Error); ok { // it names only types and indexes
			return slog.String("fault", fault.Error())
		}
		return slog.String("panic_type", fmt.Sprintf("%T", attr.Value.Any()))
	}
	return attr
}
