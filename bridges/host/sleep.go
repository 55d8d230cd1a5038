package host

import (
	"context"
	"time"
)

// Sleep pauses, and returns early with the cause if ctx ends.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return context.Cause(ctx)
}
