package main

import (
	"os"
	"runtime/debug"
)

// paceCollector lets garbage grow to a third of the heap rather than double it, since the heap is mostly memories
// that stay. It returns a weight to be kept alive, which spares a small heap constant collections. Nothing touches
// the weight, so it takes no RAM.
func paceCollector() (weight []byte) {
	const garbagePercent, weightBytes = 33, 16 << 20
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(garbagePercent)
	return make([]byte, weightBytes)
}
