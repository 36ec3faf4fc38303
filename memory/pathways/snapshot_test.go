package pathways_test

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory/pathways"
)

func TestRestartsAndDroppedSleepsChangeNothing(t *testing.T) {
	settings := api.Settings{Side: 6} // crowded, and short of ports too
	steady, restarted, random := newRig(t, settings), newRig(t, settings), seeded(1)
	g := deal(random, 8, 4)
	for round := range 100 {
		rows := make([][]string, 37)
		for i := range rows {
			rows[i] = append([]string{fmt.Sprint(round, "-", i)}, g.row(random, random.IntN(len(g)))...)
		}
		for _, r := range []rig{steady, restarted} {
			if r.Learn(baskets(rows...)); round%30 == 29 {
				r.Sleep()
			}
		}
		restarted.Recall(baskets(rows...))
		restarted.Memory.Sleep(nil)
		restarted.Restart()
		if steady.Digest() != restarted.Digest() || !reflect.DeepEqual(steady.Memory.Describe(), restarted.Memory.Describe()) {
			t.Fatalf("round %d: %v became %v, or the digests differ", round, steady.Memory.Describe(), restarted.Memory.Describe())
		}
	}
	for name, count := range steady.Memory.Describe().Counts {
		if count == 0 {
			t.Errorf("the stream never exercised %s", name)
		}
	}
}

func TestDamagedSnapshotIsRefusedOrHarmless(t *testing.T) {
	settings := api.Settings{Side: 3}
	r, random := newRig(t, settings), seeded(1)
	g := deal(random, 2, 3)
	r.Learn(g.stream(random, 25))
	var snapshot bytes.Buffer
	if err := r.Memory.Snapshot(&snapshot, nil); err != nil {
		t.Fatal(err)
	}
	if pathways.Kind.New(api.Settings{Side: 4}).Restore(r.Schema, snapshot.Bytes(), nil) == nil {
		t.Error("a grid of another side took the snapshot")
	}
	rows := g.stream(random, 10)
	for i := range snapshot.Len() {
		if pathways.Kind.New(settings).Restore(r.Schema, snapshot.Bytes()[:i], nil) == nil {
			t.Fatalf("the first %d bytes were taken for a snapshot", i)
		}
		for _, flip := range []byte{1, 8, 64} {
			damaged := bytes.Clone(snapshot.Bytes())
			damaged[i] ^= flip
			if r.Memory = pathways.Kind.New(settings); r.Memory.Restore(r.Schema, damaged, nil) == nil {
				r.Follow(rows)
				r.Sleep()
				r.Restart()
			}
		}
	}
}
