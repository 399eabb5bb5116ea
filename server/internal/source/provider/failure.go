package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

func (s *live) say(key string, pairs ...string) words.Phrase {
	return words.New(key, append(pairs, "host", cmp.Or(s.Name, s.host))...)
}

// detailed ends a sentence with someone else's words, if there are any, as one short line.
func (s *live) detailed(key, detail string, pairs ...string) words.Phrase {
	if detail = stream.OneLine(s.secrets.hide(detail)); detail != "" {
		detail = " (" + detail + ")"
	}
	return s.say(key, append(pairs, "detail", detail)...)
}

// failedMidway explains an error inside a stream. The cause stays a phrase only if there was nothing
// to take out of it, since its arguments would still hold a secret.
func (s *live) failedMidway(cause words.Phrase) words.Phrase {
	problem, detail := s.detailed("provider.failed", cause.Text), words.New("provider.detail").With("cause", cause)
	if cause.Key != "" && problem.Args["detail"] == detail.Text {
		return problem.With("detail", detail)
	}
	return problem
}

// statusFailure explains a status other than 2xx.
func (s *live) statusFailure(answer *http.Response, detail string) words.Phrase {
	code := answer.StatusCode
	key := "provider.refused"
	switch {
	// What a provider says with a 401 tends to quote a part of the key.
	case code == http.StatusUnauthorized && len(s.Header) > 0:
		return s.say("provider.key_or_header")
	case code == http.StatusUnauthorized && s.isModel():
		return s.say("provider.key", "variable", s.variable)
	case code == http.StatusUnauthorized:
		return s.say("provider.credentials")
	case code == http.StatusPaymentRequired:
		key = "provider.unpaid"
	case code == http.StatusForbidden:
		key = "provider.forbidden"
	case code == http.StatusNotFound:
		key = "provider.missing"
	case code == http.StatusTooManyRequests:
		key = "provider.limited"
	case code >= 500:
		key = "provider.down"
	case code/100 == 3:
		if target, err := answer.Location(); err == nil {
			return s.say("provider.moved", "target", s.secrets.hide(target.Scheme+"://"+target.Host+target.EscapedPath()))
		}
	}
	pairs := []string{"status", strconv.Itoa(code)}
	if wait := retryAfter(answer.Header); wait > 0 && (code == http.StatusTooManyRequests || code >= 500) {
		key, pairs = key+".for", append(pairs, "count", strconv.Itoa(wait))
	}
	return s.detailed(key, detail, pairs...)
}

// retryAfter is the wait in seconds. A date is measured by the server's own clock.
func retryAfter(header http.Header) int {
	value := header.Get("Retry-After")
	seconds, _ := strconv.ParseFloat(value, 64)
	if until, err := http.ParseTime(value); err == nil {
		now, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		seconds = until.Sub(now).Seconds()
	}
	if seconds > 0 && seconds < math.MaxInt32 {
		return int(math.Ceil(seconds))
	}
	return 0
}

// connectionFailure explains a request that got no answer.
func (s *live) connectionFailure(err error) words.Phrase {
	if errors.Is(err, syscall.ECONNREFUSED) {
		return s.say("provider.closed")
	}
	for _, cause := range []error{errStalled, io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE} {
		if errors.Is(err, cause) {
			return s.readFailure(cause)
		}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return s.detailed("provider.unreachable", err.Error())
}

// readFailure explains a reply that stopped before its end.
func (s *live) readFailure(err error) words.Phrase {
	switch {
	case errors.Is(err, errStalled):
		return s.say("provider.stalled", "count", strconv.Itoa(int(math.Ceil(s.Stall.Seconds()))))
	case errors.Is(err, errHuge):
		return s.say("provider.huge")
	}
	return s.say("provider.cut")
}

// messageOf finds the sentence in an error's body. A web page has none.
func messageOf(body io.Reader) string {
	data, _ := io.ReadAll(io.LimitReader(body, 64<<10))
	data = bytes.TrimSpace(data)
	var value any
	if json.Unmarshal(data, &value) == nil {
		return cmp.Or(stream.UpstreamCause(gjson.ParseBytes(data)), messageIn(value))
	}
	if len(data) == 0 || bytes.IndexByte([]byte("<{["), data[0]) >= 0 {
		return ""
	}
	return string(data)
}

func messageIn(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		if len(value) > 0 {
			return messageIn(value[0])
		}
	case object:
		for _, name := range []string{"error", "message", "detail", "msg", "errorText", "errors"} {
			if text := messageIn(value[name]); text != "" {
				return text
			}
		}
	}
	return ""
}
