package gate

// chain is a list that never changes, and grows at its end without being copied. So each state of a
// long reply shares nearly all its memory with the one before. nil is the empty list.
type chain[T any] struct {
	before *chain[T]
	last   T
	count  int
}

func (c *chain[T]) len() int {
	if c == nil {
		return 0
	}
	return c.count
}

func (c *chain[T]) with(item T) *chain[T] { return &chain[T]{c, item, c.len() + 1} }

// first returns the start of the list, of at most n items.
func (c *chain[T]) first(n int) *chain[T] {
	for c.len() > n {
		c = c.before
	}
	return c
}

func (c *chain[T]) all() []T {
	items := make([]T, c.len())
	for ; c != nil; c = c.before {
		items[c.count-1] = c.last
	}
	return items
}
