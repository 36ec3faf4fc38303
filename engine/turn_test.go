package engine

import (
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestASleepRestsOnlyWhileRecallsComeAndNoWriteWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := &Engine{opened: time.Now()}
		m := e.newMemory(1, definition{})
		expect := func(when string, want bool) {
			if m.mayRest() != want {
				t.Errorf("%s, mayRest is %v", when, !want)
			}
		}
		m.turn.Lock()
		expect("before any recall", false)
		e.noteRecall(1)
		expect("after a recall", true)

		var write sync.WaitGroup
		write.Go(m.turn.Lock)
		for m.turn.waiting.Load() == 0 {
			runtime.Gosched()
		}
		expect("while a write waits", false)
		m.turn.Unlock()
		write.Wait()
		expect("once it has had its turn", true)

		time.Sleep(recallsLately)
		expect("when recalls have stopped", false)
	})
}
