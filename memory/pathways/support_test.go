package pathways_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory/pathways"
	"github.com/basindb/basin/row"
)

// rig is a memory under test.
type rig struct {
	*memtest.Driver[api.PathwaysAnswer]
}

func newRig(t testing.TB, settings api.Settings) rig {
	t.Helper()
	return rig{memtest.New[api.PathwaysAnswer](t, pathways.Kind, settings)}
}

func baskets(rows ...[]string) row.Body {
	events := make([]dataset.Event, len(rows))
	for i, items := range rows {
		events[i].Items = items
	}
	return memtest.Rows(events...)
}

// repeat learns the same items n times.
func (r rig) repeat(n int, items ...string) { r.Learn(baskets(slices.Repeat([][]string{items}, n)...)) }

func (r rig) picture() api.Pathways { return r.Memory.(*pathways.Memory).Pathways(r.Schema) }

func (r rig) count(name string) int { return r.Memory.Describe().Counts[name] }

// ask answers one cue in JSON.
func (r rig) ask(cue string) []api.ChannelResponse { return r.Recall(memtest.JSON(cue))[0].Responses }

// isClean says whether all the partners respond, and nothing else reaches a fifth of the weakest of them.
func isClean(responses []api.ChannelResponse, partners ...string) bool {
	if len(responses) < len(partners) {
		return false
	}
	top, rest := responses[:len(partners)], responses[len(partners):]
	for _, response := range top {
		if !slices.Contains(partners, response.Channel) {
			return false
		}
	}
	return len(rest) == 0 || rest[0].Strength < top[len(top)-1].Strength/5
}

// groups are sets of channels that fire together.
type groups [][]string

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// deal shuffles n × size channels into n groups.
func deal(random *rand.Rand, n, size int) groups {
	channels := make([]string, n*size)
	for i, number := range random.Perm(n * size) {
		channels[i] = fmt.Sprint("c", number)
	}
	return slices.Collect(slices.Chunk(channels, size))
}

// strayShare is the share of rows that hold a random channel besides their group.
const strayShare = 0.3

// row returns group i, at times with a stray channel.
func (g groups) row(random *rand.Rand, i int) []string {
	if random.Float64() >= strayShare {
		return g[i]
	}
	other := g[random.IntN(len(g))]
	return append(slices.Clone(g[i]), other[random.IntN(len(other))])
}

// stream returns about so many rows of each group, in random order.
func (g groups) stream(random *rand.Rand, each int) row.Body {
	rows := make([][]string, each*len(g))
	for i := range rows {
		rows[i] = g.row(random, random.IntN(len(g)))
	}
	return baskets(rows...)
}

func asItem(channel string) row.Body  { return baskets([]string{channel}) }
func asField(channel string) row.Body { return memtest.Rows(map[string]float64{channel: 1}) }

// clean returns the share of the groups' channels that are answered by their own group alone.
func (r rig) clean(g groups, cue func(channel string) row.Body) float64 {
	r.Query.Top = len(g[0])
	clean := 0
	for _, group := range g {
		for i, channel := range group {
			if isClean(r.Recall(cue(channel))[0].Responses, slices.Delete(slices.Clone(group), i, i+1)...) {
				clean++
			}
		}
	}
	return float64(clean) / float64(len(g)*len(g[0]))
}
