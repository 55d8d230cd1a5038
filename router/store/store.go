// Package store keeps tasks, approvals, spend and the event log in SQLite.
package store

import (
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	_ "modernc.org/sqlite" // the database driver

	"troika/router/task"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotFound is the error for an id that names nothing.
var ErrNotFound = errors.New("not found")

// Store is the engine's database. Its methods take no context: a step that has
// been taken must be recorded even when its task is being cancelled.
type Store struct {
	db      *sql.DB
	path    string
	reserve reserve

	// writing orders all writes, so that a cursor never skips one.
	writing sync.Mutex
	cursor  int64
	changed chan struct{}
	// touched are the tasks that the write under way changes or adds events to.
	touched map[task.ID]Change
	// followers maps each channel from Follow to its follower.
	followers sync.Map
}

// Open opens the database at path, creating and migrating it as needed.
func Open(path string) (*Store, error) {
	// SQLite would let everyone read a new file, and gives its log the same mode. Opening it reports any trouble.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	spare := reserve(path + "-reserve")
	s, err := open(path, spare)
	if spare.spendOn(err) {
		s, err = open(path, spare)
	} else if err == nil {
		spare.keep()
	}
	if outOfRoom(err) {
		return nil, fmt.Errorf("the disk is full: free some space for %s", filepath.Dir(path))
	}
	return s, err
}

func open(path string, spare reserve) (*Store, error) {
	// Even a reader can hold the write lock for a moment, and a transaction that has already read does not wait for it.
	const pragmas = "?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-1024)"
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+pragmas)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, path: path, reserve: spare, changed: make(chan struct{}), touched: map[task.ID]Change{}}
	if err = s.migrate(); err == nil {
		err = db.QueryRow(`SELECT max(coalesce((SELECT max(seq) FROM events), 0), coalesce((SELECT max(version) FROM tasks), 0))`).Scan(&s.cursor)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return s, nil
}

func (s *Store) migrate() error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var applied int
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&applied); err != nil {
		return err
	}
	if applied > len(names) {
		return errors.New("a newer Troika wrote this database; upgrade Troika to open it")
	}
	for i, name := range names[applied:] {
		script, err := migrations.ReadFile(name)
		if err != nil {
			return err
		}
		err = s.write(func(tx *sql.Tx) error {
			_, err := tx.Exec(fmt.Sprintf("%s\nPRAGMA user_version = %d", script, applied+i+1))
			return err
		})
		if err != nil {
			return fmt.Errorf("apply %s: %w", name, err)
		}
	}
	return nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Shrink closes all idle connections but one, and empties that one's cache.
func (s *Store) Shrink() {
	const usual = 2
	s.db.SetMaxIdleConns(1)
	defer s.db.SetMaxIdleConns(usual)
	_, _ = s.db.Exec(`PRAGMA shrink_memory`) // a failure only leaves the cache full
}

// Sync makes every write so far survive a power cut, not only a crash.
func (s *Store) Sync() error {
	// Not a checkpoint, which flushes nothing while a reader or another checkpoint is in its way.
	log, err := os.OpenFile(s.path+"-wal", os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // the last connection flushed it as it closed
	} else if err != nil {
		return err
	}
	return errors.Join(log.Sync(), log.Close())
}

// Cursor returns the position of the newest change, and a channel that closes at the next one.
func (s *Store) Cursor() (int64, <-chan struct{}) {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.cursor, s.changed
}

// write runs change in a transaction, and wakes watchers if it moved the cursor.
func (s *Store) write(change func(*sql.Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	before := s.cursor
	clear(s.touched)
	if err = change(tx); err == nil {
		err = tx.Commit()
	}
	if err != nil {
		_ = tx.Rollback() // err is the one to report
		s.cursor = before
		s.reserve.spendOn(err) // the next try has room
		return err
	}
	if s.cursor != before {
		close(s.changed)
		s.changed = make(chan struct{})
		s.wakeFollowers()
	}
	return nil
}

func (s *Store) exec(query string, args ...any) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	})
}

type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// each decodes the JSON in the only column of each row.
func each[T any](from querier, query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := from.Query(query, args...)
		if err != nil {
			yield(none, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var text sql.RawBytes
			var value T
			if err = rows.Scan(&text); err == nil {
				err = json.Unmarshal(text, &value)
			}
			if !yield(value, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

func all[T any](from querier, query string, args ...any) ([]T, error) {
	values := []T{}
	for value, err := range each[T](from, query, args...) {
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func one[T any](from querier, query string, args ...any) (T, error) {
	for value, err := range each[T](from, query, args...) {
		return value, err
	}
	var none T
	return none, ErrNotFound
}

// afterPrefix bounds a range query over the keys that start with prefix.
func afterPrefix(prefix string) string { return prefix + "\U0010FFFF" }
