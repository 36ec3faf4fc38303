package rules

import (
	"math"
	"slices"
)

const (
	driftSpan             = 1000 // rows over which the usual surprise is measured
	driftSlack    float32 = 0.25 // standard deviations of excess that a row may have for free
	driftAlarm    float32 = 30   // summed excess that raises the alarm
	leastVariance float32 = 0.01 // or one error in a faultless stream would raise it
	driftFade     float32 = 0.5  // of every potential at an alarm
)

// drift watches for a lasting rise in surprise, with a CUSUM test. It is shown only the rows at which the label
// changes, so each block of a sorted file counts once, and does not pass for a change in the world.
type drift struct {
	Previous []labelID `cbor:"previous"` // the labels of the last row
	Run      int64     `cbor:"run"`
	Mixed    bool      `cbor:"mixed"`   // a label has come back after another, so the stream is not a file sorted by label
	Watched  int       `cbor:"watched"` // rows since the last alarm, up to driftSpan
	Mean     float32   `cbor:"mean"`
	Variance float32   `cbor:"variance"`
	Excess   float32   `cbor:"excess"`
	Calm     int64     `cbor:"calm"` // the last row with no excess
}

// follow returns how many rows just before this one had the same labels.
func (d *drift) follow(labels []labelID) int64 {
	if d.Run++; !slices.Equal(labels, d.Previous) {
		d.Previous, d.Run = append(d.Previous[:0], labels...), 0
	}
	return d.Run
}

func (d *drift) watch(surprise float32, rowNumber int64) {
	d.Watched = min(d.Watched+1, driftSpan)
	deviation, rate := surprise-d.Mean, 1/float32(d.Watched)
	d.Mean += float32(rate * deviation)
	d.Variance += float32(rate * (float32(deviation*deviation) - d.Variance))
	d.Excess += deviation/float32(math.Sqrt(float64(d.Variance+leastVariance))) - driftSlack
	if d.Excess <= 0 {
		d.Excess, d.Calm = 0, rowNumber
	}
}

func (d *drift) alarmed() bool { return d.Excess >= driftAlarm }

// startOver forgets the rows from before the change, and fades what they taught. The indexes must be rebuilt.
func (m *model) startOver() {
	m.Window.keepNewest(m.Drift.Calm)
	m.Drift.Excess, m.Drift.Watched, m.Drift.Calm, m.Space.Bar = 0, 0, m.Rows, startBar
	m.Tally.DriftAlarms++
	m.cutSoon()
	for i := range m.Space.Clusters {
		m.Space.Clusters[i].Merit = 0
		m.Space.Clusters[i].Synapses.scale(driftFade)
	}
	for i := range m.Dictionary.Bits {
		m.Dictionary.Bits[i].Synapses.scale(driftFade)
	}
	for i := range m.Labels.All {
		l := &m.Labels.All[i]
		l.Bias.Potential *= driftFade
		for j := range l.Slopes {
			l.Slopes[j].Potential *= driftFade
		}
	}
}
