package engine

import (
	"sync"
	"sync/atomic"
	"time"
)

// recallsLately is for how long after a recall another is expected. It is short, since a sleep rests in vain for so long.
const recallsLately = 50 * time.Millisecond

// turn is a mutex that knows whether anybody waits for it.
type turn struct {
	sync.Mutex
	waiting atomic.Int32
}

func (t *turn) Lock() {
	t.waiting.Add(1)
	t.Mutex.Lock()
	t.waiting.Add(-1)
}

// mayRest says that a sleep is to take its time: some memory is being asked, and no write to this one waits.
func (m *Memory) mayRest() bool {
	return m.turn.waiting.Load() == 0 && m.engine.uptime() < time.Duration(m.engine.askedUntil.Load())
}

func (e *Engine) noteRecall(cues int) {
	e.Recalled.Add(int64(cues))
	e.askedUntil.Store(int64(e.uptime() + recallsLately))
}

func (e *Engine) uptime() time.Duration { return time.Since(e.opened) }
