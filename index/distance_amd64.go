//go:build !purego

package index

import "golang.org/x/sys/cpu"

func scan(values [][Lanes]float32, cue []Cell, bias *[Lanes]float32, rows *[Lanes]uint32, distances *[Lanes]float32, keys *[Lanes]uint32) {
	if cpu.X86.HasAVX2 {
		scanAVX2(values, cue, bias, rows, distances, keys)
	} else {
		scanPortable(values, cue, bias, rows, distances, keys)
	}
}

func smallest(keys [][Lanes]uint32, from uint32, out []uint32) {
	if cpu.X86.HasAVX2 {
		smallestAVX2(keys, from, out)
	} else {
		smallestPortable(keys, from, out)
	}
}

// scanAVX2 is scanPortable without bounds checks.
//
//go:noescape
func scanAVX2(values [][Lanes]float32, cue []Cell, bias *[Lanes]float32, rows *[Lanes]uint32, distances *[Lanes]float32, keys *[Lanes]uint32)

// smallestAVX2 is smallestPortable. It takes one pass over the keys for each that it finds, but never branches on them.
//
//go:noescape
func smallestAVX2(keys [][Lanes]uint32, from uint32, out []uint32)
