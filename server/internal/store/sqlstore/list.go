package sqlstore

import (
	"cmp"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
)

// Conversations returns an owner's chats, the latest first.
func (r Reader) Conversations(owner string, only []string) ([]wire.Conversation, error) {
	const query = `SELECT id, title, updated FROM conversations WHERE owner = $1 AND updated <> 0 `
	var all []wire.Conversation
	var c wire.Conversation
	var title []byte
	columns, keep := []any{&c.ID, &title, &c.Updated}, func() error {
		c.Title = string(title)
		all = append(all, c)
		return nil
	}
	var err error
	if only == nil {
		err = r.Each(query+`ORDER BY updated DESC LIMIT $2`, []any{owner, wire.MaxConversations}, columns, keep)
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(only))) {
		if err == nil {
			err = r.Each(query+`AND id = $2`, []any{owner, id}, columns, keep)
		}
	}
	slices.SortFunc(all, func(a, b wire.Conversation) int {
		return cmp.Or(cmp.Compare(b.Updated, a.Updated), cmp.Compare(a.ID, b.ID))
	})
	return all, err
}

// Untouched returns the versions of the conversations that have not changed since a time.
func (r Reader) Untouched(since time.Time) (map[string]int64, error) {
	return r.Numbers(`SELECT id, version FROM conversations WHERE touched < $1 AND wake = 0`, since.UnixMilli())
}

// Numbers runs a query whose rows are an ID and a number.
func (r Reader) Numbers(query string, args ...any) (map[string]int64, error) {
	all := map[string]int64{}
	var id string
	var number int64
	return all, r.Each(query, args, []any{&id, &number}, func() error {
		all[id] = number
		return nil
	})
}
