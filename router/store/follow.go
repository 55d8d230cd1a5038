package store

import "troika/router/task"

// Change is how much a write does to a task.
type Change int

// The changes that can be followed, the least first.
const (
	// AnyChange is a new event, or any write of the task.
	AnyChange Change = iota + 1
	NewState
)

type follower struct {
	id    task.ID
	least Change
}

// Follow returns a channel that closes when one task next changes by at least so
// much. Unlike those who wait on Cursor, a follower sleeps through other tasks' writes.
func (s *Store) Follow(id task.ID, least Change) (changed <-chan struct{}, done func()) {
	signal := make(chan struct{})
	s.followers.Store(signal, follower{id, least})
	return signal, func() { s.followers.Delete(signal) }
}

func (s *Store) touch(id task.ID, change Change) { s.touched[id] = max(s.touched[id], change) }

func (s *Store) wakeFollowers() {
	s.followers.Range(func(signal, value any) bool {
		if waiting := value.(follower); s.touched[waiting.id] >= waiting.least {
			s.followers.Delete(signal)
			close(signal.(chan struct{}))
		}
		return true
	})
}
