package host

import (
	"context"
	"sync"
)

var awake struct {
	sync.Mutex
	holders int
	stop    context.CancelFunc
}

// KeepAwake keeps the machine from sleeping until every caller has released it or
// this process ends. It returns at once, and does nothing where the system refuses.
func KeepAwake() (release func()) {
	awake.Lock()
	defer awake.Unlock()
	if awake.holders++; awake.holders == 1 {
		var held context.Context
		held, awake.stop = context.WithCancel(context.Background())
		go preventSleep(held)
	}
	return sync.OnceFunc(func() {
		awake.Lock()
		defer awake.Unlock()
		if awake.holders--; awake.holders == 0 {
			awake.stop()
		}
	})
}
