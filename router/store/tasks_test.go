package store_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router/store"
	"troika/router/task"
)

func open(t *testing.T, dir string) *store.Store {
	db, err := store.Open(filepath.Join(dir, "troika.db"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func create(t *testing.T, db *store.Store, id task.ID, state task.State) {
	require.NoError(t, db.Create(&store.Record{Task: task.Task{ID: id, State: state}}, "text"))
}

func become(state task.State) func(*store.Record) {
	return func(r *store.Record) { r.State = state }
}

func TestStateMovesOnlyAlongTheTable(t *testing.T) {
	db := open(t, t.TempDir())
	for _, move := range []struct {
		from, to task.State
		allowed  bool
	}{
		{task.Queued, task.Running, true}, {task.Waiting, task.Cancelled, true}, {task.Review, task.Landed, true},
		{task.Landed, task.Review, true}, {task.Discarded, task.Review, true}, {task.Interrupted, task.Queued, true},
		{task.Running, task.Landed, false}, {task.Waiting, task.Discarded, false}, {task.Answered, task.Landed, false},
		{task.Landed, task.Discarded, false}, {task.Discarded, task.Landed, false}, {task.Failed, task.Running, false},
		{task.Review, "finished", false},
	} {
		id := task.ID(move.from + "-" + move.to)
		create(t, db, id, move.from)
		before, _ := db.Cursor()
		changed, done := db.Follow(id, store.NewState)
		_, err := db.Update(id, become(move.to), task.Event{Task: id, Kind: task.EventNoted})
		done()
		after, _ := db.Cursor()
		events, unread := db.EventsAfter(id, 0, after, 10)
		stored, missing := db.Get(id)
		require.NoError(t, errors.Join(unread, missing))
		if !move.allowed {
			require.Equal(t, &store.StateError{ID: id, From: move.from, To: move.to}, err)
			require.Equal(t, []any{move.from, before, 0}, []any{stored.State, after, len(events)}, "a refused move leaves no trace")
			continue
		}
		require.NoError(t, err)
		require.Equal(t, move.to, stored.State)
		require.Equal(t, string(move.to), events[1].Text)
		<-changed
	}
}

func TestOfTwoRivalMovesOneWins(t *testing.T) {
	db := open(t, t.TempDir())
	create(t, db, "a", task.Review)
	var won atomic.Int64
	var rivals sync.WaitGroup
	for _, state := range []task.State{task.Landed, task.Discarded} {
		rivals.Go(func() {
			if _, err := db.Update("a", become(state)); err == nil {
				won.Add(1)
			}
		})
	}
	rivals.Wait()
	require.EqualValues(t, 1, won.Load())
}

func TestCursorGoesOnAfterARestart(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	create(t, db, "a", task.Queued)
	create(t, db, "b", task.Queued)
	seen, _ := db.Cursor()
	require.NoError(t, db.Close())

	db = open(t, dir)
	_, err := db.Update("a", become(task.Interrupted))
	require.NoError(t, err)
	now, _ := db.Cursor()
	rows, err := db.Changed(seen, now)
	require.NoError(t, err)
	require.Len(t, rows, 1)
	require.Equal(t, task.Interrupted, rows[0].State)
}

func TestAFollowerSleepsThroughOtherTasks(t *testing.T) {
	db := open(t, t.TempDir())
	create(t, db, "a", task.Queued)
	anything, done := db.Follow("a", store.AnyChange)
	defer done()
	moved, done := db.Follow("a", store.NewState)
	defer done()
	woken := func(signal <-chan struct{}) bool {
		select {
		case <-signal:
			return true
		default:
			return false
		}
	}
	create(t, db, "b", task.Queued)
	require.NoError(t, db.Append(task.Event{Task: "b"}))
	require.False(t, woken(anything))
	require.NoError(t, db.Append(task.Event{Task: "a"}))
	require.True(t, woken(anything))
	require.False(t, woken(moved))
}

func TestAnUpdateWaitsForTheWriteLock(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	create(t, db, "a", task.Queued)
	other, err := sql.Open("sqlite", filepath.Join(dir, "troika.db"))
	require.NoError(t, err)
	defer other.Close()
	holder, err := other.Begin()
	require.NoError(t, err)
	_, err = holder.Exec(`DELETE FROM facts`)
	require.NoError(t, err)
	time.AfterFunc(100*time.Millisecond, func() { _ = holder.Rollback() })

	_, err = db.Update("a", become(task.Running))
	require.NoError(t, err)
}
