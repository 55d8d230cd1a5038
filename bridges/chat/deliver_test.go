package chat

import (
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTimeOfflineDoesNotHoldTheOutboxBack(t *testing.T) {
	r := &courier{conversation: &conversation{provider: Provider{Gap: time.Second}}, failures: 40}
	offline := fmt.Errorf("%w: %w", ErrUnanswered, &net.OpError{Op: "dial", Err: errors.New("no route")})
	require.Equal(t, 15*time.Second, r.pauseAfter(offline))
	require.False(t, mayHaveArrived(offline))
	require.Equal(t, 10*time.Minute, r.pauseAfter(errors.New("refused")))
}
