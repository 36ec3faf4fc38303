package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// The heap is mostly memories that stay, so garbage may add a third to it rather than double it.
	garbagePercent = 33
	// leastGarbage spares a small heap a collection at every large request.
	leastGarbage = 24 << 20
)

// paceCollector sets how much garbage may gather, now and again after each collection, unless GOGC says.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	const smallestHeap = 4 << 20 // that the runtime reckons with
	debug.SetGCPercent(int(max(garbagePercent, 100*leastGarbage/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
