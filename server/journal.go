package server

import (
	"context"

	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/postgres"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
)

// ErrDataInUse is wrapped by New's error when another Handler or process has Config.Data open.
var ErrDataInUse = sqlite.ErrInUse

// journal is where a Handler keeps everything. shared is nil if it is the Handler's alone.
type journal struct {
	store.Store
	shared store.Shared
}

func openJournal(ctx context.Context, config Config) (journal, error) {
	if config.Database == "" {
		file, err := sqlite.Open(config.Data)
		return journal{Store: file}, err
	}
	database, err := postgres.Open(ctx, config.Database, config.Log)
	return journal{database, database}, err
}

// usable reports whether the journal has answered lately. It asks nothing, so it is never slow.
func (j journal) usable() bool { return j.shared == nil || j.shared.Leased(j.shared.Lease()) }
