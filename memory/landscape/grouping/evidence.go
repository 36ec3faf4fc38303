package grouping

import (
	"math"

	"github.com/basindb/basin/internal/exact"
)

// The clues about two linked parts. Each is a pure number, mostly the logarithm of a ratio, that does not change
// with the scale of the fields or of the masses.
const (
	intrinsicDimension = iota
	leak               // the share of the smaller part's volume that flows to the larger
	leakRoot           // the same on a scale that sets the larger leaks apart
	jointShare         // both parts' share of all rows
	smallShare         // the smaller part's
	coarseness         // how far a dent's rows spread, against the distance between dents
	lowDip             // how far the border's density lies below the thinner part's
	highDip            // and below the denser part's
	barrier            // the lower peak's density above the highest crossing
	separation         // the distance of the centres against the parts' deviations along that line
	remoteness         // and against their whole extent
	lowTrough          // along that line, the rows around the lesser centre against those where the parts meet
	highTrough         // and those around the greater
	fineDip            // as lowDip, by the unsmoothed density over the nearest few
	crossings          // the arcs between the parts
	slope              // the smaller part's density above the larger's
	firstOfSides
)

// The clues that are given twice, for the smaller part and then for the larger.
const (
	size       = iota // its dents
	waist             // the flow across its middle, against its volume
	exposure          // the flow to all other parts, against its volume
	stride            // the length of the crossing arcs against its own
	prominence        // its peak's density above its mean
	elongation        // the share of its variance that lies along the line between the centres
	perSide
)

type evidence [firstOfSides + 2*perSide]float64

// logWithin returns the logarithm of x, held within bounds, so that the judge sees nothing far from what it was fitted on.
func logWithin(x, low, high float64) float64 { return exact.Log(min(max(x, low), high)) }

// weigh gathers the evidence on two tidied parts and the link between them.
func (p *partition) weigh(small, large int32, l link) (e evidence) {
	parts := [2]*part{&p.parts[small], &p.parts[large]}
	clouds := [2]*cloud{p.sketch.cloud(small, parts[0].dents, parts[0].mass), p.sketch.cloud(large, parts[1].dents, parts[1].mass)}
	line, flow := p.sketch.profile(clouds), float64(l.flow)

	var dips [2]float64
	for side, part := range parts {
		outflow := 0.0
		for _, l := range part.links {
			outflow += float64(l.flow)
		}
		level := part.density / part.volume
		dips[side] = min(max(level-float64(l.density)/flow, -1.5), 3)
		own := e[firstOfSides+side*perSide:]
		own[size] = exact.Log(float64(len(part.dents)))
		own[waist] = logWithin(part.waist/part.volume, 0.002, 1)
		own[exposure] = logWithin(outflow/part.volume, 0.002, 1)
		own[stride] = logWithin((float64(l.length)/flow+tiny)/(part.length/part.volume+tiny), 0.4, 8)
		own[prominence] = min(part.peak-level, 2)
		own[elongation] = logWithin(line.deviation[side]*line.deviation[side]*line.distance/clouds[side].variance, 0.01, 1)
	}

	e[intrinsicDimension] = logWithin(p.dimension, 1, 16)
	e[leak] = logWithin(flow/parts[0].volume, 0.0005, 1)
	e[leakRoot] = math.Sqrt(flow / parts[0].volume)
	e[jointShare] = logWithin((parts[0].mass+parts[1].mass)/p.total, 0.005, 1)
	e[smallShare] = logWithin(parts[0].mass/p.total, 0.001, 1)
	e[coarseness] = p.coarseness
	e[lowDip], e[highDip] = min(dips[0], dips[1]), max(dips[0], dips[1])
	e[barrier] = min(min(parts[0].peak, parts[1].peak)-float64(l.saddle), 2)

	e[fineDip] = min(max(min(parts[0].grain/parts[0].volume, parts[1].grain/parts[1].volume)-float64(l.grain)/flow, -1.5), 3)
	e[crossings] = logWithin(float64(l.arcs), 1, 500)
	e[slope] = dips[0] - dips[1]
	apart := line.distance - clouds[0].doubt - clouds[1].doubt
	e[separation] = logWithin(apart/line.distance/(line.deviation[0]+line.deviation[1]), 0.6, 3.5)
	e[remoteness] = logWithin(apart/(clouds[0].variance+clouds[1].variance), 0.05, 20)
	dent := parts[0].mass / float64(len(parts[0].dents))
	e[lowTrough] = logWithin((min(line.crest[0], line.crest[1])+dent)/(line.trough+dent), 0.4, 8)
	e[highTrough] = logWithin((max(line.crest[0], line.crest[1])+dent)/(line.trough+dent), 0.4, 20)
	return e
}
