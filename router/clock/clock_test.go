package clock

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// machine is what a clock sees of the computer.
type machine struct {
	awake  atomic.Int64
	online atomic.Bool
}

// onMachine runs a test in virtual time. It also fails if the clock goes on ticking afterwards.
func onMachine(t *testing.T, test func(*testing.T, *Clock, *machine)) {
	synctest.Test(t, func(t *testing.T) {
		m := new(machine)
		c := &Clock{Online: m.online.Load, KeepAwake: func() func() {
			m.awake.Add(1)
			return func() { m.awake.Add(-1) }
		}}
		test(t, c, m)
		time.Sleep(2 * tick)
		require.Zero(t, m.awake.Load())
	})
}

func TestTimerCountsOnlyWhileItRuns(t *testing.T) {
	onMachine(t, func(t *testing.T, c *Clock, m *machine) {
		var expired atomic.Bool
		minute := &Timer{Limit: time.Minute, Expire: func() { expired.Store(true) }}
		run := func(length time.Duration) {
			c.Set(true, minute)
			time.Sleep(length)
			require.EqualValues(t, 1, m.awake.Load())
			c.Set(false, minute)
			time.Sleep(time.Hour)
		}
		run(50 * time.Second)
		minute.Restart(0)
		run(50 * time.Second)
		require.False(t, expired.Load())
		run(11 * time.Second)
		require.True(t, expired.Load(), "a machine that never had a network is not offline")
	})
}

func TestLimitStandsStillOffline(t *testing.T) {
	onMachine(t, func(t *testing.T, c *Clock, m *machine) {
		m.online.Store(true)
		limited, stop := c.Limit(t.Context(), time.Minute, context.DeadlineExceeded)
		defer stop()
		time.Sleep(30 * time.Second)
		m.online.Store(false)
		time.Sleep(10 * time.Minute)
		require.NoError(t, limited.Err())

		m.online.Store(true)
		back := time.Now()
		<-limited.Done()
		require.Equal(t, context.DeadlineExceeded, context.Cause(limited))
		require.InDelta(t, 30, time.Since(back).Seconds(), 3)
	})
}
