package tool

import (
	"context"

	"github.com/yourcall/yourcall/app/words"
)

// outcomeError adds an outcome to an error without changing its text, which is written for the
// person and the model. errors.Is and errors.As find both.
type outcomeError struct {
	error
	also []error
}

func (e *outcomeError) Unwrap() []error { return append([]error{e.error}, e.also...) }

// NothingDone returns an error with the same text as err that also wraps ErrNothingDone.
func NothingDone(err error) error {
	return &outcomeError{err, []error{ErrNothingDone}}
}

// OutcomeUnknown returns an error with the same text as err that also wraps ErrOutcomeUnknown.
func OutcomeUnknown(err error) error {
	return &outcomeError{err, []error{ErrOutcomeUnknown}}
}

// Stopped returns nil until ctx ends, and then the error for a call that has had no effect yet.
func Stopped(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return &outcomeError{words.New("tools.stopped"), []error{ctx.Err(), ErrNothingDone}}
}

// Interrupted returns the error for a call that was under way when ctx ended.
func Interrupted(ctx context.Context) error {
	return &outcomeError{words.New("tools.interrupted"), []error{ctx.Err(), ErrOutcomeUnknown}}
}
