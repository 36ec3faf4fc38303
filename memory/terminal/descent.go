// Package terminal holds the two uses of Zak's terminal dynamics, whose rest points are reached and left in
// finite time: a descent that arrives, and choices made by a string of signs.
//
// In Zak's equation du/dt = γ·∛sin(ωu/α)·sin(ωt) + ε(t), every half period moves u to a neighbouring rest point,
// and the sign of a vanishing ε says which. The package serves that outcome in closed form, because a numerical
// integrator chatters around each rest point and the chatter would outvote the sign.
package terminal

import (
	"math"

	"github.com/basindb/basin/internal/exact"
)

// stepTime is how long the flow runs in one step. It gives a path of about twenty points from the rim of a well.
const stepTime = 0.25

// Stride returns the share, in (0, 1], of a gradient of length slope that one step of descent takes.
//
// The step is the exact solution of dx/dt = -g/|g|^(2/3) in a well of curvature 1, so the energy never rises where
// the curvature is at most 1, and a lone well is reached in ⌈6·slope^(2/3)⌉ steps whatever the tolerance.
func Stride(slope float64) float64 {
	// slope^(2/3) falls at the constant rate 2/3, and spent is the share of it that this step uses up.
	spent := float64(2 * stepTime / 3 * exact.Pow(min(slope, math.MaxFloat64), -2.0/3))
	if spent >= 1 || math.IsNaN(spent) {
		return 1
	}
	// This is 1 - (1-spent)^(3/2), in a form that does not cancel to zero on a steep slope.
	root := math.Sqrt(1 - spent)
	return min(1, spent*(2-spent+root)/(1+root))
}
