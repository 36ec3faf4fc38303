package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/basindb/basin/internal/pace"
)

// For so long after a recall a sleep gives way, in case more come. Resting in vain costs more, so it ends sooner.
const (
	restAfterRecall  = 50 * time.Millisecond
	yieldAfterRecall = time.Second
)

// turn is a mutex that knows whether a request waits for it.
type turn struct {
	sync.Mutex
	waiting atomic.Int32
}

func (t *turn) Lock() {
	t.waiting.Add(1)
	t.Mutex.Lock()
	t.waiting.Add(-1)
}

// lockPatiently is for upkeep, which is no reason to hurry a sleep.
func (t *turn) lockPatiently() { t.Mutex.Lock() }

// manner says how far the memory's sleep is to give way to the recalls of all memories.
func (m *Memory) manner() pace.Manner {
	switch quiet := time.Since(m.engine.epoch) - time.Duration(m.engine.lastRecall.Load()); {
	case quiet < restAfterRecall && m.turn.waiting.Load() == 0:
		return pace.Resting
	case quiet < yieldAfterRecall:
		return pace.Yielding
	}
	return pace.FlatOut
}

func (e *Engine) noteRecall(cues int) {
	e.Recalled.Add(int64(cues))
	e.lastRecall.Store(int64(time.Since(e.epoch)))
}
