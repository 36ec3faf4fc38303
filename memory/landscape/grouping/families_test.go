package grouping_test

import (
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/shapes"
	"github.com/basindb/basin/memory/landscape"
)

// BenchmarkFamilies scores a whole landscape, before and after a final sleep, on seeds that are kept out of fitting.
func BenchmarkFamilies(b *testing.B) {
	const firstSeed, seeds, floor, sleepGain = 100_000, 8, 0.85, 0.04
	for name, families := range map[string][]shapes.Family{"tuning": shapes.Tuning, "unseen": shapes.Unseen} {
		b.Run(name, func(b *testing.B) {
			var awake, slept float64
			for _, family := range families {
				for seed := range uint64(seeds) {
					set := family.Generate(firstSeed + seed)
					d := memtest.New[api.LandscapeAnswer](b, landscape.Kind, api.Settings{})
					d.Learn(set.CSV())
					awake += score(d, set) / float64(seeds*len(families))
					d.Sleep()
					slept += score(d, set) / float64(seeds*len(families))
				}
			}
			b.ReportMetric(awake, "awake-ari")
			b.ReportMetric(slept, "ari")
			if slept < floor || awake < slept-sleepGain {
				b.Errorf("ARI %.3f awake and %.3f after sleep; want %v, and a gain under %v", awake, slept, floor, sleepGain)
			}
		})
	}
}

func score(d *memtest.Driver[api.LandscapeAnswer], set shapes.Set) float64 {
	ids := make([]int, len(set.Rows))
	for i, answer := range d.Recall(set.CSV()) {
		if answer.Attractor != nil {
			ids[i] = *answer.Attractor
		}
	}
	return shapes.Score(set.Labels, ids)
}
