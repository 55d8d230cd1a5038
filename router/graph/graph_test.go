package graph

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

func leaf(id string, state task.LeafState, needs ...string) store.Leaf {
	return store.Leaf{Leaf: task.Leaf{ID: id, State: state, Needs: needs}}
}

func done(id string, order int, needs ...string) store.Leaf {
	finished := leaf(id, task.LeafDone, needs...)
	finished.Order, finished.Given = order, needs
	finished.Output, finished.Merged = worktree.Revision(id), worktree.Revision("up to "+id)
	return finished
}

func TestSkippedLeafStandsForItsNeedsUntilItIsRetried(t *testing.T) {
	g := New("", []store.Leaf{leaf("a", task.LeafRunning), leaf("b", task.LeafSkipped, "a"), leaf("c", task.LeafPending, "b")})
	require.True(t, g.Blocked(2))
	require.Equal(t, []int{1, 2}, g.Put(done("a", 1)))
	require.Equal(t, []int{0}, g.Sources(2))
	require.Empty(t, g.Put(leaf("b", task.LeafPending, "a")))
	require.True(t, g.Blocked(2))
}

func TestRecipeHoldsWhatALeafNeedsAndNothingElse(t *testing.T) {
	g := New("", []store.Leaf{
		done("base", 1), done("left", 2, "base"), done("apart", 3), done("right", 4, "base"),
		leaf("some", task.LeafReady, "left", "right"), leaf("all", task.LeafReady, "left", "apart", "right"),
	})
	start, changes := g.Recipe(g.Index["some"])
	require.EqualValues(t, "right", start.Output)
	require.Equal(t, []store.Leaf{g.Leaves[g.Index["left"]]}, changes)

	start, changes = g.Recipe(g.Index["all"])
	require.EqualValues(t, "up to right", start.Output)
	require.Empty(t, changes)
}
