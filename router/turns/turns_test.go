package turns

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestGateAdmitsInOrderAndACancelledWaiterLeavesNoGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gate
		outcomes := make(chan string, 4)
		enter := func(ctx context.Context, name string, limit int) {
			go func() {
				if err := g.enter(ctx, func(held int) bool { return held < limit }, func() {}); err != nil {
					name += " " + err.Error()
				}
				outcomes <- name
			}()
			synctest.Wait()
		}
		impatient, giveUp := context.WithCancelCause(t.Context())
		enter(t.Context(), "first", 1)
		enter(impatient, "second", 1)
		enter(t.Context(), "third", 2)
		enter(t.Context(), "fourth", 2)
		require.Equal(t, "first", <-outcomes)
		require.Empty(t, outcomes, "a wider limit does not jump the queue")

		giveUp(errors.New("gave up"))
		require.ElementsMatch(t, []string{"second gave up", "third"}, []string{<-outcomes, <-outcomes})
		synctest.Wait()
		require.Empty(t, outcomes)
		g.leave()
		require.Equal(t, "fourth", <-outcomes)
		require.Equal(t, 2, g.held)
	})
}

func TestKeyedValueLivesUntilItsLastUserIsDone(t *testing.T) {
	var values Keyed[string, int]
	first, firstDone := values.Use("a")
	second, secondDone := values.Use("a")
	require.Same(t, first, second)
	firstDone()
	require.Len(t, values.entries, 1)
	secondDone()
	require.Empty(t, values.entries)
}

func TestNumbersReuseTheSmallestThatIsFree(t *testing.T) {
	var slots Numbers
	one, release := slots.Take()
	two, _ := slots.Take()
	release()
	again, _ := slots.Take()
	require.Equal(t, []int{1, 2, 1}, []int{one, two, again})
}
