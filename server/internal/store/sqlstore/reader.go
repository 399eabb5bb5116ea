package sqlstore

import (
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// Conversation returns a conversation's head.
func (r Reader) Conversation(id string) (c store.Conversation, err error) {
	var data []byte
	if err = r.One(`SELECT owner, version, data FROM conversations WHERE id = $1`, []any{id}, &c.Owner, &c.Version, &data); err == nil {
		err = store.Decode(data, &c.Head)
	}
	return c, err
}

// Wakes returns the Wake of every conversation that has one.
func (r Reader) Wakes() (map[string]time.Time, error) {
	return r.Times(`SELECT id, wake FROM conversations WHERE wake <> 0`)
}

// Times runs a query whose rows are an ID and a time.
func (r Reader) Times(query string, args ...any) (map[string]time.Time, error) {
	numbers, err := r.Numbers(query, args...)
	times := map[string]time.Time{}
	for id, milliseconds := range numbers {
		times[id] = time.UnixMilli(milliseconds)
	}
	return times, err
}

// Entries returns the page of the transcript that ends before an N. A page of very long
// entries has fewer of them.
func (r Reader) Entries(conversation string, before int) ([]wire.Entry, error) {
	const pageBytes = 4 << 20
	entries, err := list[wire.Entry](r, pageBytes,
		`SELECT data FROM entries WHERE conversation = $1 AND n < $2 ORDER BY n DESC LIMIT $3`,
		conversation, before, wire.PageEntries)
	slices.Reverse(entries)
	return entries, err
}

// Text returns the stored parts of the reply that is arriving.
func (r Reader) Text(conversation string) ([]string, error) {
	var all []string
	var part []byte
	err := r.Each(`SELECT text FROM texts WHERE conversation = $1 ORDER BY start`, []any{conversation}, []any{&part},
		func() error {
			all = append(all, string(part))
			return nil
		})
	return all, err
}

// Messages returns the model's history from a message on.
func (r Reader) Messages(conversation string, from int) ([]gate.Message, error) {
	return list[gate.Message](r, 0, `SELECT data FROM messages WHERE conversation = $1 AND n >= $2 ORDER BY n`,
		conversation, from)
}

// Call returns the record of a call.
func (r Reader) Call(conversation, id string) (k gate.Call, err error) {
	var data []byte
	if err = r.One(`SELECT data FROM calls WHERE conversation = $1 AND id = $2`, []any{conversation, id}, &data); err == nil {
		err = store.Decode(data, &k)
	}
	return k, err
}

// Calls returns the calls from a message on, in order.
func (r Reader) Calls(conversation string, from int) ([]gate.PastCall, error) {
	var all []gate.PastCall
	var record, arguments []byte
	err := r.Each(`SELECT c.data, COALESCE(p.arguments, '{}') FROM calls c
		LEFT JOIN payloads p ON p.conversation = c.conversation AND p.digest = c.digest
		WHERE c.conversation = $1 AND c.message >= $2 ORDER BY c.message, c.place`,
		[]any{conversation, from}, []any{&record, &arguments}, func() error {
			all = append(all, gate.PastCall{Arguments: string(arguments)})
			return store.Decode(record, &all[len(all)-1].Call)
		})
	return all, err
}

// Payload returns what is kept under a digest.
func (r Reader) Payload(conversation, digest string) (gate.Payload, error) {
	var arguments, seen []byte
	err := r.One(`SELECT arguments, seen FROM payloads WHERE conversation = $1 AND digest = $2`,
		[]any{conversation, digest}, &arguments, &seen)
	return gate.Payload{Arguments: string(arguments), Seen: seen}, err
}

// Pieces returns a payload's pieces from an index to the end of the page that holds it.
func (r Reader) Pieces(conversation, digest string, from int) ([]wire.Piece, error) {
	var start int
	var data []byte
	err := r.One(`SELECT start, data FROM pieces WHERE conversation = $1 AND digest = $2 AND start <= $3
		ORDER BY start DESC LIMIT 1`,
		[]any{conversation, digest, from}, &start, &data)
	if err != nil {
		return nil, err
	}
	var page []wire.Piece
	if err := store.Decode(data, &page); err != nil {
		return nil, err
	}
	return page[min(from-start, len(page)):], nil
}

// Took reports whether a Send was taken before.
func (r Reader) Took(conversation, request string) (bool, error) {
	var count int
	err := r.One(`SELECT COUNT(*) FROM requests WHERE conversation = $1 AND id = $2`,
		[]any{conversation, Raw(request)}, &count)
	return count > 0, err
}

// Permissions returns those that hold in a conversation, oldest first.
func (r Reader) Permissions(owner, conversation string) ([]gate.Permission, error) {
	return list[gate.Permission](r, 0, `SELECT data FROM permissions WHERE owner = $1 AND conversation IN ($2, '')
		ORDER BY granted, subject`, owner, conversation)
}

// AllPermissions returns everyone's.
func (r Reader) AllPermissions() ([]gate.Permission, error) {
	return list[gate.Permission](r, 0, `SELECT data FROM permissions`)
}
