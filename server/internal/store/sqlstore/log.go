package sqlstore

import (
	"errors"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// Records visits the log from its start. It reads in short transactions, so a slow visitor does not
// hold up a running server.
func (r Reader) Records(only store.Filter, visit func(gate.Record) error) error {
	var last int64
	which := `conversation = $2`
	if only.Conversation == "" {
		which = `$2 = ''`
	}
	for {
		var batch []gate.Record
		var data []byte
		err := r.Each(`SELECT n, data FROM log WHERE n > $1 AND `+which+` ORDER BY n LIMIT 100`,
			[]any{last, only.Conversation}, []any{&last, &data}, func() error {
				batch = append(batch, gate.Record{})
				return store.Decode(data, &batch[len(batch)-1])
			})
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, record := range batch {
			if !only.Picks(record) {
				continue
			}
			// The chat may have been deleted since the batch was read.
			if err := r.attachPayload(&record); err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
			if err := visit(record); err != nil {
				return err
			}
		}
	}
}

func (r Reader) attachPayload(record *gate.Record) error {
	switch record.Kind {
	case gate.Proposed, gate.Edited, gate.Allowed, gate.Denied, gate.Unasked:
	default:
		return nil
	}
	payload, err := r.Payload(record.Conversation, record.Digest)
	if err != nil {
		return err
	}
	record.Arguments = payload.Arguments
	pages, err := list[[]wire.Piece](r, 0, `SELECT data FROM pieces WHERE conversation = $1 AND digest = $2 ORDER BY start`,
		record.Conversation, record.Digest)
	record.Payload = slices.DeleteFunc(slices.Concat(pages...), func(piece wire.Piece) bool {
		return piece.Kind == wire.Raw // it repeats Arguments
	})
	return err
}
