package logs

import (
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"strings"
)

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// WithoutQuotes takes the quotations out of a message of net/http's, which quotes what a peer sent.
func WithoutQuotes(message string) string { return quoted.ReplaceAllLiteralString(message, `"…"`) }

// Libraries returns a writer for the log package, to which net/http reports. Each write becomes a warning.
func Libraries(log *slog.Logger) io.Writer { return libraries{log} }

type libraries struct{ log *slog.Logger }

func (l libraries) Write(line []byte) (int, error) {
	l.log.Warn(WithoutQuotes(strings.TrimSpace(string(line))))
	return len(line), nil
}

// Recovering logs a handler's panic in place of net/http, which would print its value.
func Recovering(log *slog.Logger, next http.Handler) http.Handler {
	log = Redacting(log)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			cause := recover()
			if cause == nil {
				return
			}
			if cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it in the same way
				log.Error("recovered from a panic", "panic", cause, "stack", string(debug.Stack()))
			}
			panic(http.ErrAbortHandler)
		}()
		next.ServeHTTP(w, r)
	})
}
