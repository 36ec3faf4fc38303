package combine_test

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/basindb/basin/internal/combine"
)

func TestThoseWhoWaitAreServedTogetherAndInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var groups [][]int
		release := make(chan struct{})
		queue := combine.Queue[int]{Limit: 3, Serve: func(group []int) {
			<-release
			groups = append(groups, group)
		}}
		var callers sync.WaitGroup
		for i := range 6 {
			callers.Go(func() { queue.Do(i) })
			synctest.Wait()
		}
		close(release)
		callers.Wait()
		if want := [][]int{{0}, {1, 2, 3}, {4, 5}}; !slices.EqualFunc(groups, want, slices.Equal) {
			t.Errorf("got %v, want %v", groups, want)
		}
	})
}

func TestCallersWhoComeBackStayInOneGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const clients, rounds = 8, 20
		groups := 0
		queue := combine.Queue[int]{Limit: clients, Serve: func([]int) {
			groups++
			time.Sleep(4 * time.Millisecond)
		}}
		var callers sync.WaitGroup
		for i := range clients {
			callers.Go(func() {
				for range rounds {
					time.Sleep(time.Duration(i) * 50 * time.Microsecond)
					queue.Do(i)
				}
			})
		}
		if callers.Wait(); groups > rounds+1 {
			t.Errorf("%d groups for %d rounds", groups, rounds)
		}
	})
}
