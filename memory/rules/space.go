package rules

import (
	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/pace"
)

const (
	maxClusters  = 4096 // a nap evicts a quarter beyond this
	clusterReach = 8    // synapses of one cluster

	// A hypothesis is admitted if its gain beats the bar. Newborns that fail on their first new rows raise the bar
	// and those that succeed lower it, so a noisy stream breeds few clusters and a clean one many.
	startBar, lowestBar, highestBar float32 = 1, 0.5, 10

	trialRows           = 4
	barRate     float32 = 0.1
	trialMargin float32 = 0.05  // by which successes must outweigh failures
	barRelax    float32 = 0.001 // towards startBar at each surprise, or a bar that admits nothing would stay
)

// cluster is a conjunction of receptors, and what it says of labels when they are all active.
type cluster struct {
	If       index.Conjunction `cbor:"if"`
	Synapses synapses          `cbor:"synapses"`
	Merit    float32           `cbor:"merit"` // log loss saved on rows that were new when it met them
	Trial    trial             `cbor:"trial"`
}

// trial is the claim with which a cluster was born.
type trial struct {
	_     struct{} `cbor:",toarray"`
	Label labelID
	Sign  int8
	Rows  int8 // on which it is still to be tested
}

// space is the combinatorial space: the clusters, and the bar for new ones.
type space struct {
	Clusters []cluster `cbor:"clusters"`
	Bar      float32   `cbor:"bar"`

	index index.Clusters
}

// zeal is high while newborns prove right.
func (s *space) zeal() float32 { return startBar / s.Bar }

// effort is the number of points that look at a surprise. Few do in a noisy stream, which a high bar or the need
// to blunt the potentials betrays. Some always do, since what looks like noise may be a rule yet to be found.
func (m *model) effort() float32 {
	const least, blunt = 0.1, 0.7
	zeal := m.Space.zeal() * min(1, m.Calibration.Sharpness.Value/blunt)
	return max(least, zeal*zeal)
}

// reindex also merges clusters whose conditions have become equal, and drops those with no synapse left.
func (s *space) reindex(n *numbers, p pace.Pace) {
	old := s.Clusters
	s.Clusters, s.index = old[:0], index.Clusters{}
	for _, c := range old {
		p.Step()
		if len(c.Synapses) > 0 {
			s.add(c, n)
		}
	}
	clear(old[len(s.Clusters):])
}

// add merges c into the cluster with the same condition, or else appends it. It returns the one that holds it.
func (s *space) add(c cluster, n *numbers) *cluster {
	id, found := s.index.Find(c.If)
	if !found {
		s.index.Add(c.If, n.bins)
		s.Clusters = append(s.Clusters, c)
		return &s.Clusters[len(s.Clusters)-1]
	}
	twin := &s.Clusters[id]
	twin.Merit += c.Merit
	for _, added := range c.Synapses {
		twin.connect(added)
	}
	return twin
}

func (c *cluster) connect(added synapse) bool {
	return c.Synapses.connect(added, abs(added.Weight.Potential), clusterReach)
}

// testClusters credits the clusters that fired on a new row that was not settled, and moves the bar by how the
// newborns did.
func (m *model) testClusters(r *reading) {
	s, residual := &m.Space, m.nursery.residual
	var verdict float32
	for _, id := range r.fired {
		c := &s.Clusters[id]
		for i := range c.Synapses {
			label, w := c.Synapses[i].Label, c.Synapses[i].Weight.Potential
			p := r.raw[label]
			c.Merit += float32(w * (residual[label] + float32(0.5*w*p*(1-p))))
		}
		if t := &c.Trial; t.Rows > 0 {
			t.Rows--
			verdict += float32(float32(t.Sign)*residual[t.Label]) - float32(trialMargin*abs(residual[t.Label]))
		}
	}
	if verdict != 0 {
		s.Bar = min(highestBar, max(lowestBar, s.Bar*float32(exact.Exp(float64(-barRate*verdict)))))
	}
}
