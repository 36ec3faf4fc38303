package landscape_test

import (
	"math"
	"slices"
	"testing"

	"github.com/basindb/basin/api"
)

// The experiments of Janson and Marsden, on synthetic stimuli. Each runs with the paper's sigma and with none.

const noteG, noteA, noteB = 388.0, 434.0, 490.0

// song is "Mary had a little lamb", a note for each beat.
var song = []float64{
	noteB, noteA, noteG, noteA, noteB, noteB, noteB, noteB, noteA, noteA, noteA, noteA, noteB, noteB, noteB, noteB,
	noteB, noteA, noteG, noteA, noteB, noteB, noteB, noteB, noteA, noteA, noteB, noteA, noteG, noteG, noteG, noteG,
}

type phrase [4]float64

func songPhrases() map[phrase]bool {
	phrases, twice := map[phrase]bool{}, slices.Concat(song, song)
	for beat := range song {
		phrases[phrase(twice[beat:])] = true
	}
	return phrases
}

func nearestNote(pitch float64) float64 {
	return slices.MinFunc(song, func(a, b float64) int { return int(math.Abs(a-pitch) - math.Abs(b-pitch)) })
}

func phraseOf(a api.Attractor) (p phrase) {
	for i, pitch := range a.Center["x0"].List {
		p[i] = nearestNote(pitch)
	}
	return p
}

// listen plays the song 36 times, a little out of tune.
func listen(t *testing.T, settings api.Settings) *driver {
	d, r := newDriver(t, settings), random(1)
	var pitches [][]float64
	for beat := range 36 * len(song) {
		pitches = append(pitches, []float64{song[beat%len(song)] + r.NormFloat64()})
	}
	d.Learn(table(pitches...))
	d.Sleep()
	return d
}

func expectPeaks(t *testing.T, d *driver, tolerance float64, want ...float64) {
	t.Helper()
	var got []float64
	for _, a := range major(d) {
		got = append(got, a.Center["x0"].Number)
	}
	slices.Sort(got)
	t.Logf("attractors at %.3f", got)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("want them within %g of %v", tolerance, want)
	}
}

func TestTwoPeaks(t *testing.T) {
	r := random(1)
	var independent, correlated [][]float64
	x := 1.0
	for i := range 10_000 {
		independent = append(independent, []float64{[]float64{-1, 1, 1}[i%3] + 0.4*r.NormFloat64()})
		for range 20 { // a viscous particle in a tilted double well, shaken by white noise
			const step, tilt, shake = 0.01, 0.1, 0.6
			x += step*(x-x*x*x+tilt) + shake*math.Sqrt(step)*r.NormFloat64()
		}
		correlated = append(correlated, []float64{x})
	}
	for name, stimuli := range map[string][][]float64{"independent": independent, "correlated": correlated} {
		for sigma, tolerance := range map[float64]float64{math.Sqrt(0.1): 0.15, 0: 0.25} {
			t.Run(name, func(t *testing.T) {
				d := newDriver(t, api.Settings{Sigma: sigma})
				d.Learn(table(stimuli...))
				d.Sleep()
				expectPeaks(t, d, tolerance, -1, 1)
				if low, high := ask(d, -0.6), ask(d, 0.6); low.Mass == 0 || low.Mass >= high.Mass {
					t.Errorf("the wells hold %g and %g rows, want the second to be deeper", low.Mass, high.Mass)
				}
			})
		}
	}
}

func TestNotesOfTheSong(t *testing.T) {
	for _, sigma := range []float64{math.Sqrt(5), 0} {
		expectPeaks(t, listen(t, api.Settings{Sigma: sigma}), 1, noteG, noteA, noteB)
	}
}

func TestPhrasesOfTheSong(t *testing.T) {
	for _, sigma := range []float64{math.Sqrt(5), 0} {
		d, unheard := listen(t, api.Settings{Sigma: sigma, Window: 4}), songPhrases()
		for _, a := range major(d) {
			if !unheard[phraseOf(a)] {
				t.Errorf("with sigma %g, %v is no phrase of the song, or is found twice", sigma, a.Center)
			}
			delete(unheard, phraseOf(a))
		}
		if commonest := phraseOf(major(d)[0]); len(unheard) > 0 || commonest != (phrase{noteB, noteB, noteB, noteB}) {
			t.Errorf("with sigma %g, %v are not found, and the deepest is %v", sigma, unheard, commonest)
		}
	}
}

func TestWanderPlaysOnlyPhrasesOfTheSong(t *testing.T) {
	for _, sigma := range []float64{math.Sqrt(5), 0} {
		d, phrases := listen(t, api.Settings{Sigma: sigma, Window: 4}), songPhrases()
		var played []float64
		for i, step := range wander(t, d, api.Wander{Steps: 500, Seed: 1}).Path {
			a, err := land(d).Attractor(d.Schema, step.Number)
			if err != nil {
				t.Fatal(err)
			}
			if played = append(played, phraseOf(a)[3]); i >= 3 && !phrases[phrase(played[i-3:])] {
				t.Fatalf("with sigma %g it played %v", sigma, played[i-3:])
			}
		}
		if len(played) != 500 {
			t.Errorf("with sigma %g it played %d notes of 500", sigma, len(played))
		}
	}
}
