package runner

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/postgres"
)

// cluster is a world with two servers on a real PostgreSQL. The world's pool is that of the server
// which on has picked. The test decides when notices get lost, beats come and leases lapse.
type cluster struct {
	*world
	nodes   [2]*node
	current *node
	admin   *pgxpool.Pool
	outside chan func()
	// deaf loses notices, and away makes every use of the database fail.
	deaf, away atomic.Bool
	// beforeText is called between the reading of a head and that of its reply.
	beforeText func()
}

// node is a server and its store. Sockets cannot be used under synctest's clock, so the store is called outside it.
type node struct {
	c    *cluster
	db   *postgres.Store
	pool *Pool
	dead *atomic.Bool
	// paused makes it unsure of its lease, as after a long pause.
	paused   atomic.Bool
	listener atomic.Pointer[listener]
}

type listener struct {
	hear func(store.Notice)
	beat func()
}

func playCluster(t *testing.T, url string, test func(*cluster)) {
	c := &cluster{outside: make(chan func())}
	var err error
	if c.admin, err = pgxpool.New(t.Context(), url); err != nil {
		t.Fatal(err)
	}
	defer c.admin.Close()
	for i := range c.nodes {
		db, err := postgres.Open(t.Context(), url, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		c.nodes[i] = &node{c: c, db: db}
	}
	defer close(c.outside)
	go func() {
		for call := range c.outside {
			go call()
		}
	}()
	play(t, func(w *world) {
		c.world = w
		defer func() {
			for i := range c.nodes {
				if c.on(i).pool != nil {
					c.pool.Close()
					c.pool = nil
				}
			}
		}()
		c.on(0)
		test(c)
	})
}

// on picks the server that tabs open on, and that kill ends.
func (c *cluster) on(i int) *cluster {
	synctest.Wait()
	if c.current != nil {
		c.current.pool, c.current.dead = c.pool, c.dead
	}
	n := c.nodes[i]
	c.current, c.pool, c.dead, c.config.Store, c.config.Shared = n, n.pool, n.dead, n, n
	return c
}

// lapse ends the picked server's lease.
func (c *cluster) lapse() {
	synctest.Wait()
	if _, err := ask(c, func() (any, error) {
		return c.admin.Exec(context.Background(), `DELETE FROM yourcall.servers WHERE id = $1`, c.current.db.Lease())
	}); err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) reserved() (is bool) {
	_ = c.current.do(func() error {
		return c.admin.QueryRow(context.Background(), `SELECT true FROM yourcall.conversations WHERE reserved_until > now()`).Scan(&is)
	})
	return is
}

func (c *cluster) beat() {
	synctest.Wait()
	for _, n := range c.nodes {
		if l := n.listener.Load(); l != nil {
			l.beat()
			synctest.Wait()
		}
	}
}

func ask[T any](c *cluster, call func() (T, error)) (value T, err error) {
	if c.away.Load() {
		return value, store.ErrAway
	}
	var done sync.Mutex // synctest's clock stands still while a goroutine waits for one
	done.Lock()
	c.outside <- func() {
		defer done.Unlock()
		value, err = call()
	}
	done.Lock()
	defer done.Unlock()
	return value, err
}

func (n *node) do(call func() error) error {
	_, err := ask(n.c, func() (any, error) { return nil, call() })
	return err
}

func (n *node) Announce(notice store.Notice) {
	for _, other := range n.c.nodes {
		if l := other.listener.Load(); l != nil && other != n && !n.c.deaf.Load() {
			l.hear(notice)
		}
	}
}

func (n *node) Listen(ctx context.Context, hear func(store.Notice), beat func()) {
	n.listener.Store(&listener{hear, beat})
	<-ctx.Done()
	n.listener.Store(nil)
}

func (n *node) Lease() string                { return n.db.Lease() }
func (n *node) Leased(lease string) bool     { return !n.paused.Load() && lease == n.db.Lease() }
func (n *node) Close() error                 { return nil }
func (n *node) Commit(c *store.Change) error { return n.do(func() error { return n.db.Commit(c) }) }
func (n *node) Reserve(id string) error      { return n.do(func() error { return n.db.Reserve(id) }) }
func (n *node) Unreserve(id string)          { _ = n.do(func() error { n.db.Unreserve(id); return nil }) }

func (n *node) Wakes() (map[string]time.Time, error)       { return ask(n.c, n.db.Wakes) }
func (n *node) AllPermissions() ([]gate.Permission, error) { return ask(n.c, n.db.AllPermissions) }

func (n *node) Versions(ids []string) (map[string]int64, error) {
	return ask(n.c, func() (map[string]int64, error) { return n.db.Versions(ids) })
}

func (n *node) Conversation(id string) (store.Conversation, error) {
	return ask(n.c, func() (store.Conversation, error) { return n.db.Conversation(id) })
}

func (n *node) Conversations(owner string, only []string) ([]wire.Conversation, error) {
	return ask(n.c, func() ([]wire.Conversation, error) { return n.db.Conversations(owner, only) })
}

func (n *node) Untouched(since time.Time) (map[string]int64, error) {
	return ask(n.c, func() (map[string]int64, error) { return n.db.Untouched(since) })
}

func (n *node) Entries(id string, before int) ([]wire.Entry, error) {
	return ask(n.c, func() ([]wire.Entry, error) { return n.db.Entries(id, before) })
}

func (n *node) Text(id string) ([]string, error) {
	if n.c.beforeText != nil {
		n.c.beforeText()
	}
	return ask(n.c, func() ([]string, error) { return n.db.Text(id) })
}

func (n *node) Took(id, request string) (bool, error) {
	return ask(n.c, func() (bool, error) { return n.db.Took(id, request) })
}

func (n *node) Messages(id string, from int) ([]gate.Message, error) {
	return ask(n.c, func() ([]gate.Message, error) { return n.db.Messages(id, from) })
}

func (n *node) Calls(id string, from int) ([]gate.PastCall, error) {
	return ask(n.c, func() ([]gate.PastCall, error) { return n.db.Calls(id, from) })
}

func (n *node) Call(id, call string) (gate.Call, error) {
	return ask(n.c, func() (gate.Call, error) { return n.db.Call(id, call) })
}

func (n *node) Payload(id, digest string) (gate.Payload, error) {
	return ask(n.c, func() (gate.Payload, error) { return n.db.Payload(id, digest) })
}

func (n *node) Pieces(id, digest string, from int) ([]wire.Piece, error) {
	return ask(n.c, func() ([]wire.Piece, error) { return n.db.Pieces(id, digest, from) })
}

func (n *node) Permissions(owner, id string) ([]gate.Permission, error) {
	return ask(n.c, func() ([]gate.Permission, error) { return n.db.Permissions(owner, id) })
}

func (n *node) Records(only store.Filter, visit func(gate.Record) error) error {
	return n.do(func() error { return n.db.Records(only, visit) })
}
