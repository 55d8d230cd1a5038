package store

import (
	"database/sql"
	"encoding/json"
	"errors"
)

// Fact returns the value kept under key, or the zero value when there is none.
// Facts are the small things that need no table: trust, consent, what was learned.
func Fact[T any](s *Store, key string) (T, error) {
	value, err := one[T](s.db, `SELECT value FROM facts WHERE key = ?`, key)
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return value, err
}

// Facts returns the values whose key starts with prefix, in the order of their keys.
func Facts[T any](s *Store, prefix string) ([]T, error) {
	return all[T](s.db, `SELECT value FROM facts WHERE key >= ? AND key < ? ORDER BY key`, prefix, afterPrefix(prefix))
}

// Put keeps value, as JSON, under key.
func (s *Store) Put(key string, value any) error {
	return s.write(func(tx *sql.Tx) error { return put(tx, key, value) })
}

func put(tx *sql.Tx, key string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO facts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2`, key, string(text))
	return err
}

// Delete removes the fact under key.
func (s *Store) Delete(key string) error { return s.exec(`DELETE FROM facts WHERE key = ?`, key) }

// DeleteAll removes the facts whose key starts with prefix.
func (s *Store) DeleteAll(prefix string) error {
	return s.exec(`DELETE FROM facts WHERE key >= ? AND key < ?`, prefix, afterPrefix(prefix))
}
