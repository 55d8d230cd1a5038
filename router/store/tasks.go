package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"

	"troika/router/task"
)

// StateError is a change that the task's state does not allow.
type StateError struct {
	ID   task.ID
	From task.State
	To   task.State
}

func (e *StateError) Error() string {
	return fmt.Sprintf("task %s is %s, so it cannot become %s", e.ID, e.From, e.To)
}

// Create stores a new task with its whole text and its first events.
func (s *Store) Create(record *Record, text string, events ...task.Event) error {
	return s.write(func(tx *sql.Tx) error {
		if err := put(tx, textKey(record.ID), text); err != nil {
			return err
		}
		return s.save(tx, record, events)
	})
}

// Text returns the user's words that started a task.
func (s *Store) Text(id task.ID) (string, error) { return Fact[string](s, textKey(id)) }

func textKey(id task.ID) string { return "text/" + string(id) }

// Get returns one task.
func (s *Store) Get(id task.ID) (*Record, error) { return get(s.db, id) }

func get(from querier, id task.ID) (*Record, error) {
	return one[*Record](from, `SELECT record FROM records WHERE id = ?`, id)
}

// Update changes a task and appends events in one step. change sees the stored
// task and no other write comes between, so it can compare before it swaps; it
// must not call the store. A move that the state table lacks is a *StateError.
func (s *Store) Update(id task.ID, change func(*Record), events ...task.Event) (*Record, error) {
	var record *Record
	err := s.write(func(tx *sql.Tx) (err error) {
		if record, err = get(tx, id); err != nil {
			return err
		}
		from := record.State
		if change(record); !from.CanBecome(record.State) {
			return &StateError{id, from, record.State}
		}
		if record.State != from {
			events = append(events, task.Event{Task: id, Kind: task.EventState, Text: string(record.State)})
			s.touch(id, NewState)
		}
		return s.save(tx, record, events)
	})
	return record, err
}

func (s *Store) save(tx *sql.Tx, record *Record, events []task.Event) error {
	record.derive(time.Now())
	s.touch(record.ID, AnyChange)
	whole, err := json.Marshal(record)
	if err != nil {
		return err
	}
	row, err := json.Marshal(record.Row())
	if err != nil {
		return err
	}
	if _, err := tx.Exec(`INSERT INTO records VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2`, record.ID, string(whole)); err != nil {
		return err
	}
	if err := s.append(tx, events); err != nil {
		return err
	}
	s.cursor++
	_, err = tx.Exec(`INSERT INTO tasks (id, parent, repo, state, title, version, row) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
		ON CONFLICT DO UPDATE SET state = ?4, version = ?6, row = ?7`,
		record.ID, record.Parent, record.Repo, record.State, record.Title, s.cursor, string(row))
	return err
}

// Filter chooses among the tasks that users sent. Each empty field matches all.
type Filter struct {
	Repo   string
	States []task.State
	// Words must each be in the title, or start the id.
	Words []string
	// Before continues a list below this task.
	Before task.ID
	Limit  int
}

// List returns the matching tasks, newest first.
func (s *Store) List(filter Filter) ([]task.Row, error) {
	query, args := `SELECT row FROM tasks WHERE parent = ''`, []any{}
	where := func(condition string, values ...any) {
		query, args = query+" AND "+condition, append(args, values...)
	}
	if filter.Repo != "" {
		where(`repo = ?`, filter.Repo)
	}
	if len(filter.States) > 0 {
		query = strings.Replace(query, "tasks", "tasks INDEXED BY tasks_by_state", 1)
		where(among("state", filter.States))
	}
	for _, word := range filter.Words {
		pattern := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(word) + "%"
		where(`(title LIKE ? ESCAPE '\' OR id LIKE ? ESCAPE '\')`, "%"+pattern, pattern)
	}
	if filter.Before != "" {
		where(`number < (SELECT number FROM tasks WHERE id = ?)`, filter.Before)
	}
	return all[task.Row](s.db, query+` ORDER BY number DESC LIMIT ?`, append(args, filter.Limit)...)
}

func among[T ~string](column string, values []T) (condition string, list string) {
	text, _ := json.Marshal(values) // a list of strings always encodes
	return column + ` IN (SELECT value FROM json_each(?))`, string(text)
}

// Rows returns those of the tasks that exist, the last changed first.
func (s *Store) Rows(ids []task.ID) ([]task.Row, error) {
	condition, list := among("id", ids)
	return all[task.Row](s.db, `SELECT row FROM tasks WHERE `+condition+` ORDER BY version DESC`, list)
}

// InState returns every task in one of these states, leaves included.
func (s *Store) InState(states ...task.State) ([]*Record, error) {
	condition, list := among("state", states)
	return all[*Record](s.db, `SELECT record FROM tasks JOIN records USING (id) WHERE `+condition+` ORDER BY number`, list)
}

// Records yields every task, oldest first.
func (s *Store) Records() iter.Seq2[*Record, error] {
	return each[*Record](s.db, `SELECT record FROM tasks JOIN records USING (id) ORDER BY number`)
}

// Matching returns up to two tasks whose id starts with prefix: enough to tell whether it is ambiguous.
func (s *Store) Matching(prefix string) ([]task.ID, error) {
	return all[task.ID](s.db, `SELECT json_quote(id) FROM tasks WHERE id >= ? AND id < ? LIMIT 2`, prefix, afterPrefix(prefix))
}

// RowIfChanged is Changed for one task.
func (s *Store) RowIfChanged(id task.ID, after, upTo int64) ([]task.Row, error) {
	return all[task.Row](s.db, `SELECT row FROM tasks WHERE id = ? AND version > ? AND version <= ?`, id, after, upTo)
}

// Changed returns the tasks that changed after one cursor and up to another, leaves included.
func (s *Store) Changed(after, upTo int64) ([]task.Row, error) {
	return all[task.Row](s.db, `SELECT row FROM tasks WHERE version > ? AND version <= ? ORDER BY version`, after, upTo)
}

// Repos returns the root of every checkout that has had a task, the last used first.
func (s *Store) Repos() ([]string, error) {
	// Stepping from one repository to the next reads a row each, however many tasks there are.
	return all[string](s.db, `WITH RECURSIVE repos (root) AS (
			SELECT min(repo) FROM tasks WHERE parent = ''
			UNION ALL SELECT (SELECT min(repo) FROM tasks WHERE parent = '' AND repo > root) FROM repos WHERE root IS NOT NULL)
		SELECT json_quote(root) FROM repos WHERE root IS NOT NULL
		ORDER BY (SELECT max(number) FROM tasks WHERE parent = '' AND repo = root) DESC`)
}
