package index

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"
)

// spaceSampler draws rows and receptors over a few columns and bits, the low ones commoner.
type spaceSampler struct{ *rand.Rand }

var sampledBins = []int{2, 9, MaxBins}

func newSpaceSampler() spaceSampler { return spaceSampler{rand.New(rand.NewPCG(1, 2))} }

func (s spaceSampler) pattern() (p Pattern) {
	for bit := range int32(60) {
		if s.IntN(int(bit*bit)/8+4) < 3 {
			p.Bits = append(p.Bits, bit)
		}
	}
	for _, bins := range sampledBins[:s.IntN(len(sampledBins)+1)] {
		if p.Bins = append(p.Bins, uint8(s.IntN(bins))); s.IntN(10) == 0 {
			p.Bins[len(p.Bins)-1] = NoBin
		}
	}
	return p
}

func (s spaceSampler) receptors() (receptors []Receptor) {
	for range 1 + s.IntN(MaxReceptors) {
		if column := s.IntN(3 * len(sampledBins)); column < len(sampledBins) {
			receptors = append(receptors, ThresholdReceptor(column, 1+s.IntN(sampledBins[column]-1), s.IntN(2) == 0))
		} else {
			receptors = append(receptors, BitReceptor(int32(s.IntN(1+s.IntN(70)))))
		}
	}
	return receptors
}

func activates(p Pattern, receptors []Receptor) bool {
	return !slices.ContainsFunc(receptors, func(r Receptor) bool {
		if r.IsBit() {
			return !slices.Contains(p.Bits, r.Bit())
		}
		column, bin, below := r.Threshold()
		return p.Bin(column) == NoBin || below != (int(p.Bin(column)) < bin)
	})
}

func TestClustersMatchAsAScanWould(t *testing.T) {
	var clusters Clusters
	var scratch Matcher
	var added [][]Receptor
	sampler, firings := newSpaceSampler(), 0
	for range 1000 {
		p, want := sampler.pattern(), []int32(nil)
		for id, receptors := range added {
			if activates(p, receptors) {
				want = append(want, int32(id))
			}
		}
		if got := clusters.Match(nil, &p, &scratch); !slices.Equal(got, want) {
			t.Fatalf("%v fires %v, want %v", p, got, want)
		}
		firings += len(want)
		receptors := sampler.receptors()
		if _, found := clusters.Find(Conjoin(receptors)); !found {
			clusters.Add(Conjoin(receptors), func(column int) int { return sampledBins[column] })
			added = append(added, receptors)
		}
	}
	if firings < 1000 {
		t.Errorf("only %d firings were checked", firings)
	}
}

func TestEqualConditionsAreEqualConjunctions(t *testing.T) {
	above := func(bin int) Receptor { return ThresholdReceptor(1, bin, false) }
	below := func(bin int) Receptor { return ThresholdReceptor(1, bin, true) }
	got := Conjoin([]Receptor{below(9), above(2), BitReceptor(0), above(4), below(7), BitReceptor(0)})
	if want := (Conjunction{BitReceptor(0), above(4), below(7)}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWindowCoversAsAScanWould(t *testing.T) {
	const slots = 300
	var window Window
	var rows []Pattern
	var cover, scratch bitset.BitSet
	sampler := newSpaceSampler()
	for i := range 5 * slots {
		if i < slots {
			rows = append(rows, Pattern{})
		}
		p := sampler.pattern()
		window.Put(i%slots, &rows[i%slots], &p)
		rows[i%slots] = p
		receptors, want := sampler.receptors(), []uint(nil)
		receptors = receptors[:min(len(receptors), 2)]
		for slot, row := range rows {
			if activates(row, receptors) {
				want = append(want, uint(slot))
			}
		}
		if window.Cover(&cover, receptors, &scratch); !slices.Equal(cover.AppendTo(nil), want) {
			t.Fatalf("%v covers %v, want %v", receptors, &cover, want)
		}
	}
}

func TestAFocusSumsAsAScanWould(t *testing.T) {
	const slots = 1000
	var residuals Residuals
	var focus Focus
	sampler, levels := newSpaceSampler(), make([]int, slots)
	for range 3 * slots {
		slot := sampler.IntN(slots)
		levels[slot] = sampler.IntN(2*MaxLevel+1) - MaxLevel
		residuals.Set(slot, levels[slot])
	}
	focus.Reset(&residuals)
	for range 8 { // from dense to sparse
		rows, up, down, left := bitset.New(slots), 0, 0, []int(nil)
		for slot := range levels {
			if sampler.IntN(2) == 0 {
				levels[slot] = 0
				continue
			}
			rows.Set(uint(slot))
			if up, down = up+max(levels[slot], 0), down+max(-levels[slot], 0); levels[slot] != 0 {
				left = append(left, slot)
			}
		}
		if gotUp, gotDown := focus.Sum(rows); gotUp != up || gotDown != down {
			t.Errorf("sums are %d and %d, want %d and %d", gotUp, gotDown, up, down)
		}
		focus.Narrow(rows)
		listed := Focus{slices.Clone(focus.words), slices.Clone(focus.points)}
		if got := slices.Collect(listed.Slots()); !slices.Equal(got, left) {
			t.Errorf("slots are %v, want %v", got, left)
		}
	}
}
