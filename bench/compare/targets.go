//go:build linux

package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/basindb/basin/internal/score"
)

// target is a ratio of Basin's rate to a peer's that it should reach, and a higher one to aim for.
type target struct {
	work, peer string
	reach, aim float64
	byClock    bool // it is judged by wall time rather than CPU time, as servers that wait for a disk must be
}

// Targets measures Basin's speed as ratios to its peers'.
func (r *Run) Targets() {
	r.heading("## Targets", "Rates are rows a second of CPU time, and of wall time. The ratio in bold is the one that is judged. "+
		"Libraries run on one thread, on rows already in RAM; Basin's rates include HTTP, parsing, the journal and the reply.")
	r.columns("work", "peer", "Basin, CPU", "peer, CPU", "ratio", "Basin, wall", "peer, wall", "ratio", "reach", "aim for", "verdict")
	for _, group := range []struct {
		name    string
		measure func()
	}{
		{"streams", r.streams},
		{"clusters", r.onSets("clusters", "learn, sleep and recall", 0.7)},
		{"anomaly", r.onSets("anomaly", "learn, sleep and recall", 0.7)},
		{"completion", r.onSets("completion", "learn, sleep and fill in", 0.4)},
		{"classify", r.onSets("classify", "answer and learn each row", 1)},
		{"sequences", r.onSets("sequences", "learn and sleep", 1)},
		{"appends", r.appends},
		{"vectors", r.vectors},
		{"requests", r.requests},
	} {
		if r.Only.MatchString(group.name) {
			group.measure()
		}
	}
}

func (r *Run) report(t target, ours, theirs rate) {
	reach, aim := fmt.Sprint(t.reach, "x"), fmt.Sprint(t.aim, "x")
	if theirs == (rate{}) {
		r.line(t.work, t.peer, round(ours.cpu), "", "", round(ours.wall), "", "", reach, aim, "no peer")
		return
	}
	ratio := rate{ours.wall / theirs.wall, ours.cpu / theirs.cpu}
	judged, byCPU, byWall := ratio.cpu, "**"+times(ratio.cpu)+"**", times(ratio.wall)
	if t.byClock {
		judged, byCPU, byWall = ratio.wall, times(ratio.cpu), "**"+times(ratio.wall)+"**"
	}
	verdict := "short"
	if judged >= t.aim {
		verdict = "aim met"
	} else if judged >= t.reach {
		verdict = "reached"
	}
	r.line(t.work, t.peer, round(ours.cpu), round(theirs.cpu), byCPU, round(ours.wall), round(theirs.wall), byWall, reach, aim, verdict)
}

func (r *Run) onSets(name, work string, reach float64) func() {
	return func() {
		if !haveSets() {
			return
		}
		s := suites[slices.IndexFunc(suites, func(s suite) bool { return s.name == name })]
		all, theirs := r.score(s), rate{}
		if len(all) > 1 {
			theirs = all[1].rate()
		}
		r.report(target{work: name + ": " + work, peer: s.peers[0], reach: reach, aim: 2}, all[0].rate(), theirs)
	}
}

// blobs returns points from 20 Gaussian blobs of unit width, and the blob of each.
func blobs(dimensions, n int) (points [][]string, truth []int) {
	const count, span = 20, 60
	random := rand.New(rand.NewPCG(1, uint64(dimensions)))
	centres := make([]float64, count*dimensions)
	for i := range centres {
		centres[i] = span * (random.Float64() - 0.5)
	}
	for range n {
		blob, point := random.IntN(count), make([]string, dimensions)
		for j := range point {
			point[j] = strconv.FormatFloat(centres[blob*dimensions+j]+random.NormFloat64(), 'f', 3, 64)
		}
		points, truth = append(points, point), append(truth, blob)
	}
	return points, truth
}

// streams has a landscape learn and recall long streams of blobs. Its rates count only if it finds them.
func (r *Run) streams() {
	const (
		hdbscanRows = 3000 // it slows down with more
		faissRows   = 1536 // about as many as a landscape has dents
		leastARI    = 0.7
	)
	birch := func(reach float64) target { return target{peer: "Birch, told the width", reach: reach, aim: 2} }
	forest := target{peer: "IsolationForest", reach: 1, aim: 2}
	hdbscan := target{peer: "HDBSCAN", reach: 4, aim: 10}
	faiss := target{peer: "faiss, bare search", reach: 0.3, aim: 1}
	for _, stream := range []struct {
		dimensions, rows         int
		learn, recall            target
		learnerRows, recallsFrom int // the rows that each peer is taught
	}{
		{2, 200_000, birch(1), forest, 200_000, 200_000},
		{16, 100_000, birch(0.5), forest, 100_000, 100_000},
		{128, 40_000, hdbscan, faiss, hdbscanRows, faissRows},
		{768, 20_000, hdbscan, faiss, hdbscanRows, faissRows},
	} {
		n := r.scaled(stream.rows)
		points, truth := blobs(stream.dimensions, n)
		header := make([]string, stream.dimensions)
		for j := range header {
			header[j] = "x" + strconv.Itoa(j)
		}
		rows := csvBatches(header, points)
		basin := r.serve(r.TempDir())
		ours := basin.perform("blobs", task{settings: landscape, lessons: rows, cues: rows})
		basin.discard()
		var found []int
		for _, a := range ours.answers {
			found = append(found, a.attractor())
		}
		if ari := score.AdjustedRand(truth, found); ari < leastARI && !r.Quick {
			r.Errorf("the blobs in %d dimensions were not found: ARI %.2f", stream.dimensions, ari)
		}
		var learn, recall rate
		if r.Peers != "" {
			taught := points[:min(n, stream.learnerRows)]
			learn = r.ask(stream.learn.peer, task{lessons: csvBatches(header, taught)}).learn.rate(len(taught))
			taught = points[:min(n, stream.recallsFrom)]
			recall = r.ask(stream.recall.peer, task{lessons: csvBatches(header, taught), cues: rows}).recall.rate(n)
		}
		stream.learn.work = fmt.Sprintf("landscape learn, %d dimensions", stream.dimensions)
		stream.recall.work = fmt.Sprintf("landscape recall, %d dimensions", stream.dimensions)
		r.report(stream.learn, ours.learn.rate(n), learn)
		r.report(stream.recall, ours.recall.rate(n), recall)
	}
}
