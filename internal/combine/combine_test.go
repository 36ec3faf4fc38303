package combine_test

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"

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
