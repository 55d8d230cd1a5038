package router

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

// clock drives every time limit. It counts only time awake and online, ticks
// only while a timer runs, and keeps the machine awake meanwhile.
type clock struct {
	keepAwake func() (release func())
	online    func() bool

	mu      sync.Mutex
	running map[*timer]bool
	ticking bool
}

// timer calls expire once it has run for limit. A limit of 0 is none.
type timer struct {
	limit   time.Duration
	expire  func()
	elapsed atomic.Int64
}

func (t *timer) restart() { t.elapsed.Store(0) }

// set runs or pauses timers.
func (c *clock) set(running bool, timers ...*timer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running == nil {
		c.running = map[*timer]bool{}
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

// limit returns a context that ends with cause after this much working time.
func (c *clock) limit(ctx context.Context, limit time.Duration, cause error) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	t := &timer{limit: limit, expire: func() { cancel(cause) }}
	c.set(true, t)
	return ctx, func() {
		c.set(false, t)
		cancel(nil)
	}
}

func (c *clock) run() {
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
			defer c.keepAwake()()
		}
		if n%networkEvery == 0 {
			online := c.online()
			hadNetwork = hadNetwork || online
			offline = hadNetwork && !online
		}
		passed := min(time.Since(last), longestTick)
		last = time.Now()
		if offline {
			continue
		}
		for _, t := range timers {
			if elapsed := time.Duration(t.elapsed.Add(int64(passed))); t.limit > 0 && elapsed >= t.limit {
				t.expire()
			}
		}
	}
}

func (c *clock) runningTimers() []*timer {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ticking = len(c.running) > 0
	return slices.Collect(maps.Keys(c.running))
}
