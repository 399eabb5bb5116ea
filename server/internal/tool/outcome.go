package tool

import "context"

// outcomeError reads as its text alone, which is written for the person and the model, while
// errors.Is finds what it wraps.
type outcomeError struct {
	text    string
	wrapped []error
}

func (e *outcomeError) Error() string   { return e.text }
func (e *outcomeError) Unwrap() []error { return e.wrapped }

// NothingDone returns an error with the same text as err that also wraps ErrNothingDone.
func NothingDone(err error) error {
	return &outcomeError{err.Error(), []error{err, ErrNothingDone}}
}

// OutcomeUnknown returns an error with the same text as err that also wraps ErrOutcomeUnknown.
func OutcomeUnknown(err error) error {
	return &outcomeError{err.Error(), []error{err, ErrOutcomeUnknown}}
}

// Stopped returns nil until ctx ends, and then the error for a call that has had no effect yet.
func Stopped(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return &outcomeError{"the call was stopped before it did anything", []error{ctx.Err(), ErrNothingDone}}
}

// Interrupted returns the error for a call that was under way when ctx ended.
func Interrupted(ctx context.Context) error {
	return &outcomeError{"the call was stopped while it ran, and may or may not have taken effect", []error{ctx.Err(), ErrOutcomeUnknown}}
}
