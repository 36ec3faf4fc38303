// Package index holds the search structures of the memories: the distance table of a landscape, and the bitset
// indexes of a combinatorial space. None holds anything that a memory could not rebuild from its snapshot.
package index

// Neighbour is a row of a table, and its squared distance from something.
type Neighbour struct {
	Distance float32
	Row      int32
}
