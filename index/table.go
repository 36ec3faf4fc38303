package index

import "math"

// Table finds the rows nearest to a cue, by squared distance plus each row's bias.
//
// Rows lie in blocks, each around a pivot. A search skips a block when its pivot and radius show that it holds
// nothing near enough, so the results do not depend on how rows are shared among blocks; only the time does.
type Table struct {
	dimensions int
	balls      []ball
	pivots     []block // of the balls, by Lanes
	places     []place // by row
}

// ball is a block, none of whose rows lies farther than radius from the pivot.
type ball struct {
	block
	pivot  []float32
	radius float32
}

type place struct{ block, lane int16 }

// NewTable returns an empty table.
func NewTable(dimensions int) *Table { return &Table{dimensions: dimensions} }

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.places) }

// AddBlock adds an empty block and returns its number. The bias counts only in Search.NextBlock.
func (t *Table) AddBlock(pivot []float32, bias float32) int {
	number := len(t.balls)
	if number%Lanes == 0 {
		t.pivots = append(t.pivots, newBlock(t.dimensions))
	}
	pivots := &t.pivots[number/Lanes]
	pivots.rows[number%Lanes] = uint32(number)
	pivots.set(number%Lanes, pivot, bias)
	t.balls = append(t.balls, ball{block: newBlock(t.dimensions), pivot: append([]float32(nil), pivot...)})
	return number
}

// HasRoom says whether a block can take another row.
func (t *Table) HasRoom(block int) bool { return t.balls[block].size < Lanes }

// Add puts the next row into a block that has room.
func (t *Table) Add(block int, point []float32, bias float32) {
	b, row := &t.balls[block], len(t.places)
	b.rows[b.size] = uint32(row)
	t.places = append(t.places, place{int16(block), int16(b.size)})
	b.size++
	t.Move(row, point, bias)
}

// Move changes a row.
func (t *Table) Move(row int, point []float32, bias float32) {
	at := t.places[row]
	b := &t.balls[at.block]
	b.set(int(at.lane), point, bias)
	b.radius = max(b.radius, root(SquaredDistance(point, b.pivot)))
}

// Widen adds dimensions, in which every row and pivot is zero.
func (t *Table) Widen(more int) {
	t.dimensions += more
	for i := range t.balls {
		b := &t.balls[i]
		b.values = append(b.values, make([][Lanes]float32, more)...)
		b.pivot = append(b.pivot, make([]float32, more)...)
	}
	for i := range t.pivots {
		t.pivots[i].values = append(t.pivots[i].values, make([][Lanes]float32, more)...)
	}
}

// Bytes returns about how much RAM the table takes.
func (t *Table) Bytes() int {
	const perLane, laneExtras = 4, 3 // a lane also has a bias, a row and a place
	return (len(t.balls) + len(t.pivots)) * Lanes * perLane * (t.dimensions + laneExtras)
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Rows returns the numbers of the rows, block by block.
func (t *Table) Rows() []int32 {
	rows := make([]int32, 0, t.Len())
	for i := range t.balls {
		for _, row := range t.balls[i].rows[:t.balls[i].size] {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
