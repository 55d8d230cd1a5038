package chat

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router"
)

func TestTimeOfflineDoesNotHoldTheOutboxBack(t *testing.T) {
	r := &courier{conversation: &conversation{provider: Provider{Gap: time.Second}}, failures: 40}
	offline := fmt.Errorf("%w: %w", ErrUnanswered, &net.OpError{Op: "dial", Err: errors.New("no route")})
	require.Equal(t, 15*time.Second, r.pauseAfter(offline))
	require.False(t, mayHaveArrived(offline))
	require.Equal(t, 10*time.Minute, r.pauseAfter(errors.New("refused")))
}

func TestAnAnswerGoesAfterRequestsAndBeforeAnyResult(t *testing.T) {
	inOrder := []parcel{
		{&post{Request: "id"}, &thread{}},
		{&post{Note: &Card{}}, nil},
		{&post{News: "review"}, &thread{Followed: true}},
		{&post{News: "review"}, &thread{}},
		{&post{Note: &Card{}, Aside: true}, nil},
	}
	for i, later := range inOrder[1:] {
		require.Less(t, inOrder[i].rank(), later.rank())
	}
}

func TestManyLongLinesShareOneCardsRoom(t *testing.T) {
	c := &conversation{service: &router.Service{}, provider: Provider{Room: 3000}}
	line := strings.Repeat("长", longestLine)
	require.Equal(t, []string{line, line}, c.seal(Card{Lines: []string{line, line}}).Lines)
	require.Equal(t, slices.Repeat([]string{strings.Repeat("长", 100) + "…"}, 30), c.seal(Card{Lines: slices.Repeat([]string{line}, 30)}).Lines)
}
