package engine

import (
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/basindb/basin/internal/pace"
)

func TestASleepRestsOnlyWhileRecallsComeAndNoRequestWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := &Engine{epoch: time.Now()}
		m := e.newMemory(1, definition{})
		expect := func(when string, want pace.Manner) {
			if got := m.manner(); got != want {
				t.Errorf("%s, the manner is %d, want %d", when, got, want)
			}
		}
		m.turn.Lock()
		e.noteRecall(1)
		expect("after a recall", pace.Resting)

		var write sync.WaitGroup
		write.Go(m.turn.Lock)
		for m.turn.waiting.Load() == 0 {
			runtime.Gosched()
		}
		expect("while a write waits", pace.Yielding)
		m.turn.Unlock()
		write.Wait()
		expect("once it has had its turn", pace.Resting)

		time.Sleep(restAfterRecall)
		expect("when recalls are few", pace.Yielding)
		time.Sleep(yieldAfterRecall)
		expect("when they have stopped", pace.FlatOut)
	})
}
