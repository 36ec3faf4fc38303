package feed

import (
	"bufio"
	"container/heap"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"iter"
	"os"

	"github.com/basindb/basin/row"
)

const (
	// maxRuns bounds the stretches that are followed; a file with more is not sorted.
	maxRuns = 1 << 14
	// cursorBytes is shared among the buffers of the stretches.
	cursorBytes = 8 << 20
)

// labelOrder follows the labels of a file. A row without one goes with the row before it.
type labelOrder struct {
	target  string
	runs    []int
	rowsOf  map[uint64]int // by the hash of a label
	current uint64
	waiting int // rows before the first label
}

func (o *labelOrder) add(batch *row.Batch) {
	field, known := batch.Schema.Index(o.target)
	if o.target == "" || !known {
		o.waiting += batch.Len()
		return
	}
	var values row.Row
	for i := 0; i < batch.Len() && len(o.runs) <= maxRuns; i++ {
		values, _ = batch.Row(i, values)
		if label := labelOf(values, field); label != 0 && label != o.current {
			o.runs, o.current, o.waiting = append(o.runs, o.waiting), label, 0
		}
		if o.runs == nil {
			o.waiting++
		} else {
			o.runs[len(o.runs)-1]++
			o.rowsOf[o.current]++
		}
	}
}

var labelSeed = maphash.MakeSeed()

// labelOf hashes the values of a field, in any order. It returns 0 if there are none.
func labelOf(values row.Row, field int32) (hash uint64) {
	for _, v := range values {
		if v.Field == field {
			v.Text = row.Fold(v.Text)
			hash += maphash.Comparable(labelSeed, v)
		}
	}
	return hash
}

// isSorted says whether each label has a stretch or two, where chance would give many more.
func (o *labelOrder) isSorted() bool {
	const stretchesEach, fewerThanChance = 2, 3
	var rows, squares float64
	for _, n := range o.rowsOf {
		rows, squares = rows+float64(n), squares+float64(n)*float64(n)
	}
	runs := len(o.runs)
	return runs > 1 && runs <= min(maxRuns, stretchesEach*len(o.rowsOf)) && float64(fewerThanChance*runs) <= rows-squares/rows
}

// Interleave reorders rows so that each stretch is spread evenly over the whole. It holds them in a temporary file.
func Interleave(schema *row.Schema, parts Parts, runs []int) Parts {
	return Assemble(func(yield func(Entry, error) bool) {
		file, err := os.CreateTemp("", "basin-sorted-")
		if err == nil {
			// Where an open file can be removed, nothing is left even after a kill.
			if os.Remove(file.Name()) != nil {
				defer os.Remove(file.Name()) //nolint:errcheck // only a temporary file
			}
			defer file.Close()
			s := spool{file: file}
			if err = s.fill(Entries(schema, parts), runs); err == nil {
				err = s.merge(yield)
			}
		}
		if err != nil {
			yield(Entry{}, fmt.Errorf("interleaving its rows: %w", err))
		}
	})
}

// spool holds records as a line, a length and a text, with a cursor on each stretch.
type spool struct {
	file    *os.File
	blank   row.Part
	cursors cursors
}

type cursor struct {
	records     *bufio.Reader
	taken, rows int
	rank        int
}

func (s *spool) fill(entries iter.Seq2[Entry, error], runs []int) error {
	out := bufio.NewWriterSize(s.file, pipeBytes)
	var record []byte
	var from, to int64
	held := 0
	for entry, err := range entries {
		if err != nil {
			return err
		}
		if len(s.cursors) == len(runs) {
			return errChanged
		}
		if to == 0 {
			s.blank = entry.In.Emptied()
		}
		record = append(binary.AppendUvarint(binary.AppendUvarint(record[:0], uint64(entry.Line)), uint64(len(entry.Text))), entry.Text...)
		if _, err := out.Write(record); err != nil {
			return err
		}
		if to, held = to+int64(len(record)), held+1; held == runs[len(s.cursors)] {
			records := bufio.NewReaderSize(io.NewSectionReader(s.file, from, to-from), int(min(to-from, pipeBytes, int64(cursorBytes/len(runs)))))
			s.cursors, from, held = append(s.cursors, &cursor{records: records, rows: held, rank: len(s.cursors)}), to, 0
		}
	}
	if len(s.cursors) < len(runs) {
		return errChanged
	}
	return out.Flush()
}

var errChanged = errors.New("the file has changed since it was checked")

func (s *spool) merge(yield func(Entry, error) bool) error {
	for heap.Init(&s.cursors); len(s.cursors) > 0; {
		c := s.cursors[0]
		line, lineErr := binary.ReadUvarint(c.records)
		length, lengthErr := binary.ReadUvarint(c.records)
		text := make([]byte, length)
		_, err := io.ReadFull(c.records, text)
		if err = errors.Join(lineErr, lengthErr, err); err != nil || !yield(Entry{row.Record{Line: int(line), Text: string(text)}, &s.blank}, nil) {
			return err
		}
		if c.taken++; c.taken == c.rows {
			heap.Pop(&s.cursors)
		} else {
			heap.Fix(&s.cursors, 0)
		}
	}
	return nil
}

// cursors is a heap with, on top, the stretch of which the smallest share has been taken.
type cursors []*cursor

func (h cursors) Less(i, j int) bool {
	a, b := float64(2*h[i].taken+1)/float64(h[i].rows), float64(2*h[j].taken+1)/float64(h[j].rows)
	return a < b || a == b && h[i].rank < h[j].rank
}

func (h cursors) Len() int      { return len(h) }
func (h cursors) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)   { *h = append(*h, c.(*cursor)) }

func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
