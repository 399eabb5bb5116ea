package tool

import "context"

// Describe is Prepare without Look, so it touches nothing outside the process. It suits a call that
// will not run here.
func (t *Tool) Describe(arguments string) Prepared {
	blind := *t
	blind.Look = nil
	return blind.Prepare(context.Background(), arguments)
}
