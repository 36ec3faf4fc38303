package landscape

import (
	"cmp"
	"slices"

	"github.com/basindb/basin/api"
)

// A path shows at most so many points, and fewer if they would hold more than maxPathValues numbers.
const (
	maxPathPoints = 64
	maxPathValues = 1 << 15
)

// trace answers with the descent from a point, by way of the dent onto which it falls, to its well's attractor.
func (r *recaller) trace(s *scratch, point []float64, start int32, w *well) {
	m, path := r.memory, [][]float64{point}
	if m.sigma > 0 {
		p := newParticle(point)
		r.answer.Arrived = new(m.descend(s, p, func() bool {
			path = append(path, slices.Clone(p.at))
			return true
		}))
	} else {
		for at := start; at != none; at = m.Pressed[at].Down {
			path = append(path, m.Pressed[at].Centre)
		}
	}
	path = slices.CompactFunc(append(path, w.Centre), slices.Equal)

	shown := min(len(path), maxPathPoints, maxPathValues/len(point))
	r.answer.Path = make([]api.Point, shown)
	for i := range shown {
		r.answer.Path[i] = m.Space.spell(r.schema, path[i*(len(path)-1)/max(1, shown-1)])
	}
	r.answer.Center = r.answer.Path[shown-1]
}

// unusual lists the fields in which a point departs most from its nearest dents.
func (r *recaller) unusual(values, point []float64, near []shell) []api.Unusual {
	m, window := r.memory, r.memory.Space.Window
	expected, weights := make([]float64, len(point)), 0.0
	for _, sh := range near {
		weight := closeness(near[0].distance, sh.distance)
		weights += weight
		for i, x := range m.Pressed[sh.dent].Centre {
			expected[i] += float64(weight / weights * (x - expected[i]))
		}
	}

	var list []api.Unusual
	total := 0.0
	for f, first := range m.Space.spans(r.schema) {
		u := api.Unusual{Field: r.schema.Fields[f.Index].Name}
		for i := first * window; i < (first+f.axes())*window; i++ {
			off := float64(clip((point[i] - expected[i]) * m.Space.Axes[i/window].Gain))
			u.Share += float64(off * off)
		}
		for a := first; a < first+f.axes(); a++ {
			if axis := &m.Space.Axes[a]; axis.broken(values[a]) {
				u.Share += axis.Steady // a change in a constant counts for more than its size
			}
		}
		if f.Width == 0 {
			u.Expected = &expected[(first+1)*window-1]
		}
		if u.Share > 0 && values[first] != missing {
			list, total = append(list, u), total+u.Share
		}
	}
	slices.SortStableFunc(list, func(a, b api.Unusual) int { return cmp.Compare(b.Share, a.Share) })
	list = list[:min(len(list), r.query.Top)]
	for i := range list {
		list[i].Share /= total
	}
	return list
}
