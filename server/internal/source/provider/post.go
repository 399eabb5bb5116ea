package provider

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	contract "github.com/yourcall/yourcall/server/internal/tool"
)

const maxReplyBytes = 100 << 20

var (
	errStalled = errors.New("stalled")
	errHuge    = errors.New("too large")
)

func newClient() *http.Client {
	// With no connection reused, none has gone stale while a person made up their mind.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, DisableKeepAlives: true}
	return &http.Client{
		Transport: sendOnce{transport},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0].URL
			if hostOf(next.URL) != hostOf(first) || next.URL.Scheme != first.Scheme || next.Method != http.MethodPost || len(via) > 3 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// sendOnce keeps net/http from sending a request again, which it does after some connection
// errors if it can rewind the body. A request may carry an approval.
type sendOnce struct{ http.RoundTripper }

func (t sendOnce) RoundTrip(request *http.Request) (*http.Response, error) {
	once := *request
	once.GetBody = nil
	return t.RoundTripper.RoundTrip(&once)
}

// response is the body of a reply. Only time spent waiting for it counts towards a stall.
type response struct {
	ctx         context.Context
	cancel      context.CancelCauseFunc
	status      int
	body        io.ReadCloser
	stallTimer  *time.Timer
	readTimeout time.Duration
	ending      bool
	bytes       int
	// connected is false if no byte of the request can have left.
	connected atomic.Bool
	// refusal is the body or the event in which the other side gave an error.
	refusal bytes.Buffer
	// err is why reading stopped, unless that was the body's end.
	err error
}

func (r *response) Read(into []byte) (int, error) {
	began := time.Now()
	r.stallTimer.Reset(r.readTimeout)
	n, err := r.body.Read(into)
	r.stallTimer.Stop()
	if r.ending {
		r.readTimeout -= time.Since(began)
	}
	if r.bytes += n; r.bytes > maxReplyBytes {
		err = errHuge
	}
	if err != nil && r.ctx.Err() != nil {
		err = context.Cause(r.ctx)
	}
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

// wait sets how long a read may take. Once the reply is ending, keep-alives do not prolong it.
func (r *response) wait(stall time.Duration, ending bool) {
	if r.readTimeout, r.ending = stall, ending; ending {
		r.readTimeout = min(stall, waitAfterEnd)
	}
}

func (r *response) close() {
	r.stallTimer.Stop()
	r.cancel(nil)
	if r.body != nil {
		_ = r.body.Close()
	}
}

// post sends a request and returns the stream that answers it. The caller closes the response,
// even after an error.
func (s *live) post(ctx context.Context, body object) (*response, io.Reader, error) {
	r := &response{readTimeout: s.Stall}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	r.stallTimer = time.AfterFunc(s.Stall, func() { r.cancel(errStalled) })

	traced := httptrace.WithClientTrace(r.ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { r.connected.Store(true) }})
	request, err := http.NewRequestWithContext(traced, http.MethodPost, s.endpoint.String(), bytes.NewReader(encode(body)))
	if err != nil {
		return r, nil, s.connectionFailure(err)
	}
	s.setHeaders(request.Header)
	s.setUser(request.Header, contract.UserOf(ctx))
	answer, err := s.client.Do(request) //nolint:bodyclose // response.close does
	if err != nil {
		return r, nil, s.connectionFailure(errors.Join(context.Cause(r.ctx), err))
	}
	r.status, r.body = answer.StatusCode, answer.Body

	reader := bufio.NewReader(r)
	if answer.StatusCode/100 != 2 {
		r.wait(s.Stall, true)
		return r, nil, s.statusFailure(answer, messageOf(io.TeeReader(reader, &r.refusal)))
	}
	// Servers label their streams carelessly, so the first byte is checked too.
	first, err := firstByte(reader)
	mediaType, _, _ := mime.ParseMediaType(answer.Header.Get("Content-Type"))
	switch {
	case err != nil:
		return r, nil, s.readFailure(err)
	case first == '<':
		return r, nil, s.say("provider.page")
	case mediaType == "application/json" && (first == '{' || first == '['):
		return r, nil, s.detailed("provider.whole", messageOf(io.TeeReader(reader, &r.refusal)))
	}
	return r, reader, nil
}

// firstByte takes the blanks and byte order mark from the start, and peeks at what follows.
func firstByte(reader *bufio.Reader) (byte, error) {
	for {
		b, err := reader.ReadByte()
		if err != nil {
			return 0, err
		}
		if bytes.IndexByte([]byte(" \t\r\n\ufeff"), b) < 0 {
			return b, reader.UnreadByte()
		}
	}
}
