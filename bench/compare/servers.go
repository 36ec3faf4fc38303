//go:build linux

package compare

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

const (
	clients = 32
	// rounds is how often a load is repeated. Basin and its peer take turns, since a disk's speed drifts.
	rounds = 3
	// seed picks streams of rows that no test uses.
	seed = 2718
)

// redis starts a Redis that syncs every write before it replies, on the same disk as Basin. It is nil without the peers.
func (r *Run) redis() *process {
	if r.Peers == "" {
		return nil
	}
	return r.start(func(port string) *exec.Cmd {
		return child(filepath.Join(r.Peers, "bin", "redis-server"), "--bind", "127.0.0.1", "--port", port, "--dir", r.TempDir(),
			"--save", "", "--appendonly", "yes", "--appendfsync", "always", "--auto-aof-rewrite-percentage", "0")
	})
}

// race loads Basin and a peer in turns with one-row messages, and reports the median round of each.
func (r *Run) race(t target, basin *process, ours []message, peer *process, theirs []message) {
	n := len(ours) / rounds
	var rates [2][rounds]rate
	for i := range rounds {
		rates[0][i] = basin.load(clients, ours[i*n:][:n]).rate(n)
		if peer != nil {
			rates[1][i] = peer.load(clients, theirs[i*n:][:n]).rate(n)
		}
	}
	for side := range rates {
		slices.SortFunc(rates[side][:], func(a, b rate) int { return cmp.Compare(a.wall, b.wall) })
	}
	r.report(t, rates[0][rounds/2], rates[1][rounds/2])
}

// trained starts a server with a subject's memory, full and slept, and returns n further rows, one to a body.
func (r *Run) trained(s subject.Subject, n int) (basin server, path string, rows []row.Body) {
	basin = r.serve(r.TempDir())
	path = basin.create(s.Name, s.Settings)
	basin.post(path+"/learn", subject.NDJSON(s.Records(seed, 0, s.Rows)))
	basin.post(path+"/sleep", row.Body{})
	for one := range slices.Chunk(s.Records(seed, s.Rows, s.Rows+n), 1) {
		rows = append(rows, subject.NDJSON(one))
	}
	return basin, path, rows
}

func (r *Run) appends() {
	redis := r.redis()
	for _, s := range subject.OneOfEachKind {
		basin, path, rows := r.trained(s, rounds*r.scaled(10_000))
		var adds []message
		for _, body := range rows {
			adds = append(adds, pipeline([]string{"XADD", s.Name, "*", "row", string(body.Data)}))
		}
		t := target{"durable one-row learns, 32 clients: " + s.Name, "Redis XADD, appendfsync always", 0.8, 2, true}
		r.race(t, basin.process, posts(path+"/learn", rows), redis, adds)
		basin.discard()
	}
}

func (r *Run) requests() {
	program := filepath.Join(r.TempDir(), "echo")
	if log, err := exec.Command("go", "build", "-o", program, "github.com/basindb/basin/bench/peers/echo").CombinedOutput(); err != nil {
		r.Fatalf("%v: %s", err, log)
	}
	echo := r.start(func(port string) *exec.Cmd { return child(program, "127.0.0.1:"+port) })
	for _, s := range subject.OneOfEachKind {
		basin, path, rows := r.trained(s, rounds*r.scaled(30_000))
		t := target{"one-row recalls, 32 clients: " + s.Name, "Echo, bare JSON echo", 0.7, 0.9, true}
		r.race(t, basin.process, posts(path+"/recall", rows), echo, posts("/", rows))
		basin.discard()
	}
}

// vectors measures a short run, much of which a landscape spends on its first naps, and a longer one.
func (r *Run) vectors() {
	r.storeVectors(r.scaled(10_000))
	r.storeVectors(r.scaled(50_000))
}

// storeVectors has one client store n vectors a batch at a time, and then look each of them up.
func (r *Run) storeVectors(n int) {
	const dimensions, batch = 128, 1000
	points, _ := blobs(dimensions, n)
	var bodies []row.Body
	var adds, searches []message
	for from := 0; from < n; from += batch {
		var records []subject.Record
		var add, search [][]string
		for i := from; i < min(n, from+batch); i++ {
			records = append(records, subject.Record{{Name: "embedding", List: points[i]}})
			var packed []byte
			for _, text := range points[i] {
				value, err := strconv.ParseFloat(text, 32)
				testbed.Check(r, err)
				packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(float32(value)))
			}
			add = append(add, []string{"VADD", "vectors", "FP32", string(packed), strconv.Itoa(i)})
			search = append(search, []string{"VSIM", "vectors", "FP32", string(packed)})
		}
		bodies, adds, searches = append(bodies, subject.NDJSON(records)), append(adds, pipeline(add...)), append(searches, pipeline(search...))
	}
	basin, redis := r.serve(r.TempDir()), r.redis()
	defer basin.discard()
	path := basin.create("vectors", api.Settings{Kind: api.KindLandscape, Fields: map[string]api.FieldType{"embedding": api.FieldTypeVector}})
	measure := func(work, peer string, ours, theirs []message) {
		var peerRate rate
		if redis != nil {
			peerRate = redis.load(1, theirs).rate(n)
		}
		work = fmt.Sprintf("%s of %s 128-dimension vectors, in batches", work, round(float64(n)))
		r.report(target{work, peer, 5, 20, true}, basin.load(1, ours).rate(n), peerRate)
	}
	measure("durable learn", "Redis VADD, appendfsync always", posts(path+"/learn", bodies), adds)
	measure("recall", "Redis VSIM", posts(path+"/recall", bodies), searches)
}
