// Package clock keeps time limits that stand still while the machine is asleep or offline.
package clock

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	tick = 100 * time.Millisecond
	// A gap between ticks that is longer than this is the machine asleep.
	longestTick = 3 * time.Second
	// networkEvery is how often the clock looks whether the network has gone.
	networkEvery = 20
)

// Clock drives every time limit. It counts only time awake and online, ticks
// only while a timer runs, and keeps the machine awake meanwhile.
type Clock struct {
	// KeepAwake holds off sleep until its result is called.
	KeepAwake func() (release func())
	Online    func() bool

	mu      sync.Mutex
	running map[*Timer]bool
	ticking bool
}

// Timer calls Expire once it has run for Limit. A limit of 0 is none.
type Timer struct {
	Limit   time.Duration
	Expire  func()
	elapsed atomic.Int64
}

// Elapsed returns how long the timer has run.
func (t *Timer) Elapsed() time.Duration { return time.Duration(t.elapsed.Load()) }

// Restart has the timer count on from elapsed.
func (t *Timer) Restart(elapsed time.Duration) { t.elapsed.Store(int64(elapsed)) }

// Set runs or pauses timers.
func (c *Clock) Set(running bool, timers ...*Timer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running == nil {
		c.running = map[*Timer]bool{}
	}
	for _, t := range timers {
		if running {
			c.running[t] = true
		} else {
			delete(c.running, t)
		}
	}
	if len(c.running) > 0 && !c.ticking {
		c.ticking = true
		go c.run()
	}
}

// Limit returns a context that ends with cause after this much working time.
func (c *Clock) Limit(ctx context.Context, limit time.Duration, cause error) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	t := &Timer{Limit: limit, Expire: func() { cancel(cause) }}
	c.Set(true, t)
	return ctx, func() {
		c.Set(false, t)
		cancel(nil)
	}
}

func (c *Clock) run() {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	last := time.Now()
	// A machine that never had a network, such as one with a local model, is not offline.
	var hadNetwork, offline bool
	for n := 1; ; n++ {
		<-ticker.C
		timers := c.runningTimers()
		if len(timers) == 0 {
			return
		}
		if n == networkEvery {
			// Not sooner: short tasks should not pay for starting it.
			defer c.KeepAwake()()
		}
		if n%networkEvery == 0 {
			online := c.Online()
			hadNetwork = hadNetwork || online
			offline = hadNetwork && !online
		}
		passed := min(time.Since(last), longestTick)
		last = time.Now()
		if offline {
			continue
		}
		for _, t := range timers {
			if elapsed := time.Duration(t.elapsed.Add(int64(passed))); t.Limit > 0 && elapsed >= t.Limit {
				t.Expire()
			}
		}
	}
}

func (c *Clock) runningTimers() []*Timer {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ticking = len(c.running) > 0
	return slices.Collect(maps.Keys(c.running))
}
