package terminal_test

import (
	"math"
	"testing"

	"github.com/basindb/basin/internal/exact"
)

// The tests integrate Zak's equation with ω = π and α = 1, so the rest points are the integers and a half period
// takes one unit of time.
const (
	walkGain  = 3    // γ, enough for a transit to fit into a half period
	walkSteps = 100  // of the integrator in a half period
	walkKick  = 1e-6 // how far ε displaces u from a rest point that has begun to repel
	capture   = 1e-4 // within this distance u has arrived; any nearer, the integrator would chatter
)

// transit integrates half period number half by midpoint steps, from a kick away from the rest point. It returns
// where u ends and when it arrived there, or +Inf.
func transit(gain, rest, kick float64, half, steps int) (end, arrival float64) {
	velocity := func(u, t float64) float64 { return gain * math.Cbrt(math.Sin(math.Pi*u)) * math.Sin(math.Pi*t) }
	u, dt := rest+kick, 1/float64(steps)
	for step := range steps {
		t := float64(half) + float64(step)*dt
		u += dt * velocity(u+dt/2*velocity(u, t), t+dt/2)
		if math.Abs(u-rest) >= 1-capture {
			return math.Round(u), float64(step+1) * dt
		}
	}
	return u, math.Inf(1)
}

// walk integrates from 0 and returns the rest point after each half period. The sign of epsilon picks each branch.
func walk(moves int, epsilon func(u float64) float64) []float64 {
	path, u := make([]float64, moves), 0.0
	for half := range path {
		u, _ = transit(walkGain, u, math.Copysign(walkKick, epsilon(u)), half, walkSteps)
		path[half] = u
	}
	return path
}

// noisy adds to a force a noise so faint that it decides only where the force is zero.
func noisy(force func(u float64) float64) func(u float64) float64 {
	random := exact.Stream(1)
	return func(u float64) float64 { return force(u) + 1e-9*(random.Float64()-0.5) }
}

func TestTransitTimes(t *testing.T) {
	beta := math.Gamma(1.0/3) * math.Gamma(1.0/2) / math.Gamma(1.0/3+1.0/2)
	for _, gain := range []float64{2.2, 3, 5, 10} {
		want := math.Acos(1-beta/gain) / math.Pi
		end, got := transit(gain, 0, 1e-9, 0, 4000)
		t.Logf("γ = %g: %.4f, formula %.4f, off by %.2f%%", gain, got, want, 100*math.Abs(got/want-1))
		if end != 1 || math.Abs(got/want-1) > 0.01 {
			t.Errorf("γ = %g ends at %g, or is off by more than 1%%", gain, end)
		}
	}
	if _, arrival := transit(2, 0, 1e-9, 0, 4000); !math.IsInf(arrival, 1) {
		t.Errorf("γ = 2 is below B/2, yet arrives at %g", arrival)
	}
}

func TestFairWalkIsBinomial(t *testing.T) {
	const walks, moves = 10_000, 20
	epsilon := noisy(func(float64) float64 { return 0 })
	ends := map[float64]float64{}
	var mean, square float64
	for range walks {
		end := walk(moves, epsilon)[moves-1]
		ends[end] += 1.0 / walks
		mean += end / walks
		square += end * end / walks
	}
	distance, binomial := 0.0, math.Pow(0.5, moves)
	for ups := range moves + 1 {
		distance += math.Abs(ends[float64(2*ups-moves)]-binomial) / 2
		binomial *= float64(moves-ups) / float64(ups+1)
	}
	variance := square - mean*mean
	t.Logf("mean %.3f, variance %.2f, total variation %.4f", mean, variance, distance)
	if math.Abs(mean) > 0.15 || math.Abs(variance-moves) > 1 || distance > 0.02 {
		t.Errorf("want the binomial, of mean 0 and variance %d", moves)
	}
}

func TestConfinedWalks(t *testing.T) {
	const moves = 40_000
	for _, c := range []struct {
		name  string
		force func(u float64) float64
		want  map[float64]float64
	}{
		{"linear", func(u float64) float64 { return -1e-6 * u }, map[float64]float64{-1: 1.0 / 4, 0: 1.0 / 2, 1: 1.0 / 4}},
		{"cubic", func(u float64) float64 { return 1e-6 * u * (0.5 - u) * (u - 1) }, map[float64]float64{-1: 1.0 / 6, 0: 1.0 / 3, 1: 1.0 / 3, 2: 1.0 / 6}},
	} {
		got := map[float64]float64{}
		for _, u := range walk(moves, noisy(c.force)) {
			got[u] += 1.0 / moves
		}
		for u, share := range got {
			if want, inside := c.want[u]; !inside || math.Abs(share-want) > 0.01 {
				t.Fatalf("%s: %.3f of the time at %g, want %.3f", c.name, share, u, want)
			}
		}
		t.Logf("%s: %.3f", c.name, got)
	}
}

// An even choice is one half period of the equation: this is why the package need not integrate.
func TestChooseMovesAsTheEquationDoes(t *testing.T) {
	const moves = 1000
	signs := seeded(5)
	branches := choices(signs, moves, 1, 1)
	unread := signs.Used()
	path := walk(moves, func(float64) float64 {
		sign := map[byte]float64{'-': -1, '+': 1}[unread[0]]
		unread = unread[1:]
		return sign
	})
	u := 0.0
	for i, branch := range branches {
		if u += float64(2*branch - 1); u != path[i] {
			t.Fatalf("move %d: the choices lead to %g, the equation to %g", i, u, path[i])
		}
	}
}
