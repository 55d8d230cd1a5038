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
