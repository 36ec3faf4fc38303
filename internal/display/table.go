package display

import (
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

// Gap is the room between two columns.
const Gap = 2

// Table lines cells up in columns, by their width on a terminal.
type Table struct {
	Indent string

	rows   [][]string
	widths []int // which only grow, so that rows written later line up too
}

// Add adds a row, such as the header.
func (t *Table) Add(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		if safe[i] = Line(cell); i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		t.widths[i] = max(t.widths[i], uniseg.StringWidth(safe[i]))
	}
	t.rows = append(t.rows, safe)
}

// Flush writes the rows that have been added since it was last called.
func (t *Table) Flush(w io.Writer) error {
	var text strings.Builder
	for _, cells := range t.rows {
		var line strings.Builder
		for i, cell := range cells {
			line.WriteString(cell + strings.Repeat(" ", t.widths[i]-uniseg.StringWidth(cell)+Gap))
		}
		text.WriteString(strings.TrimRight(t.Indent+line.String(), " ") + "\n")
	}
	t.rows = nil
	_, err := io.WriteString(w, text.String())
	return err
}

// Width returns how many columns of a terminal a cell takes.
func Width(cell string) int { return uniseg.StringWidth(Line(cell)) }

// Shorten cuts a cell to a width, and marks the cut.
func Shorten(cell string, width int) string {
	if cell = Line(cell); uniseg.StringWidth(cell) <= width {
		return cell
	}
	end, used := 0, 1
	for letters := uniseg.NewGraphemes(cell); letters.Next() && used+letters.Width() <= width; used += letters.Width() {
		_, end = letters.Positions()
	}
	return cell[:end] + "…"
}
