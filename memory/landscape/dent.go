package landscape

import (
	"sync"

	"github.com/basindb/basin/index"
)

// none is the index of no dent and of no well.
const none = -1

// dent stands for rows that lie close together.
type dent struct {
	Centre []float64 `cbor:"centre"`
	Mass   float64   `cbor:"mass"`
	Spread float32   `cbor:"spread"` // the mean distance of its rows from its centre
	Reach  float32   `cbor:"reach"`  // a cue within this distance is in its well
	Pitch  float32   `cbor:"pitch"`  // the distance between neighbouring rows around it
	Well   int32     `cbor:"well"`
	Down   int32     `cbor:"down"` // the next dent towards the attractor, or none
	Region int32     `cbor:"region"`
	Known  int32     `cbor:"known"` // its rows held no axis from this one on, so Centre has guesses there
	Label  int       `cbor:"label"` // the key of the name that its rows were given, or 0
}

// bias is added to a dent's distance from anything. Without it a heavy dent, whose rows' noise has averaged out,
// would be near everything.
func (d *dent) bias() float32 { return float32(d.Spread / 2) }

// absorb merges in another dent at the given distance. It writes over the centre.
func (d *dent) absorb(other *dent, distance float32, window int) {
	share := other.Mass / (d.Mass + other.Mass)
	d.Spread = float32(float64((1-share)*(float64(d.Spread)+float64(share*float64(distance)))) + float64(share*float64(other.Spread)))
	d.Mass += other.Mass

	blended := len(d.Centre)
	if d.Known != other.Known { // values replace guesses
		blended = int(min(d.Known, other.Known)) * window
		if other.Known > d.Known {
			d.Known = other.Known
			copy(d.Centre[blended:], other.Centre[blended:])
		}
	}
	centre := d.Centre[:blended]
	for i, x := range other.Centre[:blended] {
		centre[i] += float64(share * (x - centre[i]))
	}
}

// scratch is the working space for one row or cue.
type scratch struct {
	index.Search
	values  []float64 // by axis
	point   []float64
	cue     []index.Cell
	scaled  []float32
	shells  []shell
	counted []float64 // by region
	kriging kriging
	matches []int32 // the dents that agree with the cue in all that it holds
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) release() { scratches.Put(s) }
