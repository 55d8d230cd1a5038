package store

import (
	"encoding/json"

	"troika/router/task"
)

// PutApproval stores a request, or its answer.
func (s *Store) PutApproval(request task.Approval) error {
	text, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return s.exec(`INSERT OR REPLACE INTO approvals VALUES (?, ?)`, request.ID, string(text))
}

// Approvals returns up to two requests whose id starts with prefix.
func (s *Store) Approvals(prefix string) ([]task.Approval, error) {
	return all[task.Approval](s.db, `SELECT approval FROM approvals WHERE id >= ? AND id < ? LIMIT 2`, prefix, afterPrefix(prefix))
}

// Answered returns the requests of a task that a person has answered, oldest first.
func (s *Store) Answered(id task.ID) ([]task.Approval, error) {
	return all[task.Approval](s.db, `SELECT approval FROM events JOIN approvals ON approvals.id = event ->> 'call'
		WHERE events.task = ? AND event ->> 'kind' = ? ORDER BY seq`, id, task.EventAnswered)
}
