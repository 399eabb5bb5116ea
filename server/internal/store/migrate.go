package store

import "fmt"

// Migrations are the SQL scripts that make a store's format, in order. A store that has had the first
// n of them is in format n. A script that has been released never changes: add another.
type Migrations []string

// Format is the format that this program writes, and the newest that it reads.
func (m Migrations) Format() int { return len(m) }

// After returns the scripts that a store in a format still needs. The store must run them and record
// its new format in one transaction, so that a failure leaves it as it was.
func (m Migrations) After(format int) ([]string, error) {
	if format > len(m) {
		return nil, fmt.Errorf("%w (format %d; this one reads up to %d); upgrade yourcall", ErrNewer, format, len(m))
	}
	return m[format:], nil
}
