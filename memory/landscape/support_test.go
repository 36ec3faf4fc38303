package landscape_test

import (
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory/landscape"
)

type (
	answer = api.LandscapeAnswer
	driver = memtest.Driver[answer]
)

func newDriver(t testing.TB, settings api.Settings) *driver {
	t.Helper()
	return memtest.New[answer](t, landscape.Kind, settings)
}

// ids returns each answer's attractor, or 0.
func ids(answers []answer) []int {
	found := make([]int, len(answers))
	for i, a := range answers {
		if a.Attractor != nil {
			found[i] = *a.Attractor
		}
	}
	return found
}

func isNovel(a answer) bool { return *a.Novelty > 0.95 }

func isOutside(a answer) bool { return a.Attractor == nil }

func share(answers []answer, holds func(answer) bool) (share float64) {
	for _, a := range answers {
		if holds(a) {
			share += 1 / float64(len(answers))
		}
	}
	return share
}
