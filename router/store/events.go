package store

import (
	"database/sql"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"troika/router/task"
)

// Append adds events to the log.
func (s *Store) Append(events ...task.Event) error {
	return s.write(func(tx *sql.Tx) error { return s.append(tx, events) })
}

func (s *Store) append(tx *sql.Tx, events []task.Event) error {
	for _, event := range events {
		s.cursor++
		s.touch(event.Task, AnyChange)
		event.Seq, event.Time = s.cursor, time.Now()
		text, err := json.Marshal(event)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(`INSERT INTO events VALUES (?, ?, ?)`, event.Seq, event.Task, string(text)); err != nil {
			return err
		}
	}
	return nil
}

// EventsAfter returns a task's first events after one cursor and up to another.
func (s *Store) EventsAfter(id task.ID, after, upTo int64, limit int) ([]task.Event, error) {
	return all[task.Event](s.db, `SELECT event FROM events WHERE task = ? AND seq > ? AND seq <= ? ORDER BY seq LIMIT ?`, id, after, upTo, limit)
}

// EventsBefore returns a task's last events before a cursor, oldest first.
func (s *Store) EventsBefore(id task.ID, before int64, limit int) ([]task.Event, error) {
	events, err := all[task.Event](s.db, `SELECT event FROM events WHERE task = ? AND seq < ? ORDER BY seq DESC LIMIT ?`, id, before, limit)
	slices.Reverse(events)
	return events, err
}

// Events yields all of a task's events.
func (s *Store) Events(id task.ID) iter.Seq2[task.Event, error] {
	return each[task.Event](s.db, `SELECT event FROM events WHERE task = ? ORDER BY seq`, id)
}
