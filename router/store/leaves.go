package store

import (
	"database/sql"
	"encoding/json"
	"errors"

	"troika/router/plan"
	"troika/router/task"
	"troika/worktree"
)

// ErrLeafMoved is the error of a swap whose leaf is no longer as the caller saw it.
var ErrLeafMoved = errors.New("the leaf has moved on")

// Leaf is one leaf of a plan, with what dispatch keeps of it.
type Leaf struct {
	task.Leaf
	Spec plan.Leaf `json:"spec"`
	// Lease grows with every change, so a late or doubled worker holds a stale one.
	Lease int `json:"lease"`
	// Follows makes the leaf start on the work of the first so many done leaves too. It is set by a conflict with them.
	Follows int `json:"follows,omitempty"`
	// Given names the done leaves that the leaf's files were made from.
	Given []string `json:"given,omitempty"`
	// Failure is what a conductor may know of a failure. It holds none of the leaf's output.
	Failure string `json:"failure,omitempty"`
	// Findings are the verifier's remarks on a done leaf. Unverified says that it was wanted and could not vouch for it.
	Findings   []task.Comment `json:"findings,omitempty"`
	Unverified bool           `json:"unverified,omitempty"`
	// Order counts the done leaves, from 1. Such a leaf turned Input into Output, and the plan's files into Merged.
	Order  int               `json:"order,omitempty"`
	Input  worktree.Revision `json:"input,omitempty"`
	Output worktree.Revision `json:"output,omitempty"`
	Merged worktree.Revision `json:"merged,omitempty"`
}

// PutPlan stores a plan's context, and adds or replaces leaves, in one step.
func (s *Store) PutPlan(id task.ID, context string, leaves []Leaf) error {
	return s.write(func(tx *sql.Tx) error {
		for _, leaf := range leaves {
			if err := putLeaf(tx, id, leaf); err != nil {
				return err
			}
		}
		return put(tx, contextKey(id), context)
	})
}

func contextKey(id task.ID) string { return "context/" + string(id) }

func putLeaf(tx *sql.Tx, id task.ID, leaf Leaf) error {
	shown, err := json.Marshal(leaf.Leaf)
	if err != nil {
		return err
	}
	whole, err := json.Marshal(leaf)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO leaves (plan, id, shown, whole) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET shown = ?3, whole = ?4`,
		id, leaf.ID, string(shown), string(whole))
	return err
}

// Plan returns a plan's context and leaves, in the order that they were written.
func (s *Store) Plan(id task.ID) (context string, leaves []Leaf, err error) {
	if context, err = Fact[string](s, contextKey(id)); err != nil {
		return "", nil, err
	}
	leaves, err = all[Leaf](s.db, `SELECT whole FROM leaves WHERE plan = ? ORDER BY position`, id)
	return context, leaves, err
}

// ShownLeaves returns a plan's leaves as clients see them.
func (s *Store) ShownLeaves(id task.ID) ([]task.Leaf, error) {
	return all[task.Leaf](s.db, `SELECT shown FROM leaves WHERE plan = ? ORDER BY position`, id)
}

// SwapLeaf stores next if the leaf still has next's lease, and returns it with a
// new one. The plan's task changes in the same step, to hold what is now merged.
func (s *Store) SwapLeaf(id task.ID, next Leaf) (Leaf, error) {
	err := s.write(func(tx *sql.Tx) error {
		current, err := one[Leaf](tx, `SELECT whole FROM leaves WHERE plan = ? AND id = ?`, id, next.ID)
		if err != nil {
			return err
		}
		if current.Lease != next.Lease || current.State == task.LeafDone {
			return ErrLeafMoved
		}
		next.Lease++
		record, err := get(tx, id)
		if err != nil {
			return err
		}
		if next.State == task.LeafDone {
			whole := record.Attempt(1)
			whole.Revision, whole.Checks, whole.Verdict = next.Merged, []task.Check{}, ""
		}
		return errors.Join(putLeaf(tx, id, next), s.save(tx, record, nil))
	})
	return next, err
}
