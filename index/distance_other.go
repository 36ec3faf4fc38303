//go:build !amd64 || purego

package index

func scan(values [][Lanes]float32, cue []Cell, bias *[Lanes]float32, rows *[Lanes]uint32, distances *[Lanes]float32, keys *[Lanes]uint32) {
	scanPortable(values, cue, bias, rows, distances, keys)
}

func smallest(keys [][Lanes]uint32, from uint32, out []uint32) { smallestPortable(keys, from, out) }
