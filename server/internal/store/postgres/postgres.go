// Package postgres is the store that several servers share. PostgreSQL does the locking, the ordering and
// the passing of notices, and its clock alone decides whose lease has lapsed.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/sqlstore"
)

const (
	// defaultConnections is the size of the pool, unless the URL has pool_max_conns.
	defaultConnections = 8
)

// Reader implements store.Reader.
type Reader struct {
	sqlstore.Reader
	pool *pgxpool.Pool
	// queue ends the wait of all who queue for a connection, once the database has been silent for a lease's time.
	queue atomic.Pointer[queue]
}

// Store is one server's use of a database. It implements store.Store and store.Shared.
type Store struct {
	*Reader
	// control carries the lease and the notices, so that no load on the conversations holds them up.
	control *pgxpool.Pool
	log     *slog.Logger
	// name is in the application_name of this server's connections, and at the start of its leases.
	name string

	lease    atomic.Pointer[lease]
	renewing sync.Mutex
	outbox   chan store.Notice

	stop   context.CancelFunc
	chores sync.WaitGroup
}

// Open connects, makes or migrates the tables, and takes a lease.
func Open(ctx context.Context, url string, log *slog.Logger) (*Store, error) {
	s := &Store{log: log, name: newName(), outbox: make(chan store.Notice, outboxNotices)}
	config, err := parse(url, applicationName+" "+s.name)
	if err != nil {
		return nil, err
	}
	if s.Reader, err = connect(ctx, config); err != nil {
		return nil, err
	}
	config = config.Copy()
	config.MaxConns, config.MinConns = 2, 0
	if s.control, err = pgxpool.NewWithConfig(context.Background(), config); err != nil {
		s.pool.Close()
		return nil, err
	}
	if err = migrate(ctx, s.pool); err == nil {
		err = s.renew()
	}
	if err != nil {
		s.pool.Close()
		s.control.Close()
		return nil, fmt.Errorf("%s: %w", s.Name(), err)
	}
	log.Info("the journal is in " + s.Name())
	chores, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.chores.Go(func() { s.keepLease(chores) })
	s.chores.Go(func() { s.sendNotices(chores) })
	return s, nil
}

// Read connects to a database that a server has used, and changes nothing.
func Read(ctx context.Context, url string) (*Reader, error) {
	config, err := parse(url, applicationName)
	if err != nil {
		return nil, err
	}
	r, err := connect(ctx, config)
	if err != nil {
		return nil, err
	}
	format, err := readFormat(ctx, r.pool)
	if err == nil && format == 0 {
		err = errors.New("no yourcall server has used it")
	} else if err == nil {
		_, err = migrations.After(format)
	}
	if err != nil {
		r.pool.Close()
		return nil, fmt.Errorf("%s: %w", r.Name(), err)
	}
	return r, nil
}

const applicationName = "yourcall"

func parse(url, application string) (*pgxpool.Config, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, errors.New("the database must be a URL such as postgres://user:password@host/name")
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // pgx's own message may quote the password
		return nil, errors.New("the database's URL cannot be read; check its parameters, and percent-encode any sign in its password")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = defaultConnections
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = timeout
	}
	config.ConnConfig.RuntimeParams["application_name"] = application
	// Not as parameters of the connection, which a pooler may refuse.
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		return conn.Exec(ctx, `SET search_path = yourcall; SET default_transaction_isolation = 'read committed';
			SET client_encoding = 'UTF8'; SET jit = off`).Close()
	}
	return config, nil
}

func connect(ctx context.Context, config *pgxpool.Config) (*Reader, error) {
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	r := &Reader{pool: pool}
	r.Each = r.each
	r.newQueue()
	var encoding string
	if err = pool.QueryRow(ctx, `SHOW server_encoding`).Scan(&encoding); err == nil && encoding != "UTF8" {
		err = fmt.Errorf("its encoding is %s; make one with ENCODING 'UTF8'", encoding)
	}
	if err != nil {
		pool.Close()
		if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
			err = refusal // without the attempts before it, such as one with TLS
		}
		return nil, fmt.Errorf("cannot use %s: %w", r.Name(), err)
	}
	return r, nil
}

// Name says which database it is, without the password.
func (r *Reader) Name() string {
	c := r.pool.Config().ConnConfig
	return fmt.Sprintf("the database %s at %s:%d", c.Database, c.Host, c.Port)
}

// Close ends the reading.
func (r *Reader) Close() error {
	r.pool.Close()
	return nil
}

// Close gives the lease up, so that other servers need not wait for it to lapse.
func (s *Store) Close() error {
	s.stop()
	s.chores.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), beat)
	defer cancel()
	_, _ = s.control.Exec(ctx, `DELETE FROM servers WHERE id = $1`, s.Lease()) // otherwise it lapses
	s.control.Close()
	return s.Reader.Close()
}
