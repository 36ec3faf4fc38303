package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/display"
	"github.com/basindb/basin/row"
)

// inputCellWidth is the most that a table shows of a cell of the input.
const inputCellWidth = 32

// answerPrinter prints a batch of cues beside their answers.
type answerPrinter func(input row.Format, cues []row.Record, answers []jsontext.Value) error

func newAnswerPrinter(w io.Writer, chosen format, m api.Memory, explain bool) answerPrinter {
	switch {
	case chosen == asJSON:
		return func(input row.Format, cues []row.Record, answers []jsontext.Value) error {
			return printJSON(w, input, cues, answers)
		}
	case chosen == asTable || chosen == "" && isTerminal(os.Stdout):
		table := &answerTable{out: w, sheet: sheet{memory: m, view: viewOf(m, viewStyle{display.Number, explain, true})}}
		return table.print
	}
	exact := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
	s, out := sheet{memory: m, view: viewOf(m, viewStyle{exact, explain, false})}, csv.NewWriter(w)
	return func(input row.Format, cues []row.Record, answers []jsontext.Value) error {
		rows, err := s.rows(input, cues, answers)
		for _, cells := range rows {
			for i, cell := range cells {
				cells[i] = display.Cell(cell)
			}
		}
		if err != nil {
			return err
		}
		return out.WriteAll(rows)
	}
}

// printJSON writes one object a line. The input is as it was written, or for CSV an object of its cells.
func printJSON(w io.Writer, input row.Format, cues []row.Record, answers []jsontext.Value) error {
	out := bufio.NewWriter(w)
	var line []byte
	for i, cue := range cues {
		line = append(strconv.AppendInt(append(line[:0], `{"line":`...), int64(cue.Line), 10), `,"input":`...)
		if input == row.CSV {
			line = appendCells(line, cue.Cells)
		} else if written := jsontext.Value(cue.Text); written.Compact() == nil { // it has been read as JSON
			line = append(line, written...)
		}
		line = append(append(append(line, `,"answer":`...), answers[i]...), '}')
		_, _ = out.WriteString(display.JSONLine(string(line)) + "\n") // Flush reports it
	}
	return out.Flush()
}

// appendCells writes the named cells as an object. They are valid UTF-8, so quoting cannot fail.
func appendCells(text []byte, cells []row.Cell) []byte {
	text = append(text, '{')
	for _, cell := range cells {
		if cell.Name != "" {
			text, _ = jsontext.AppendQuote(text, cell.Name)
			text, _ = jsontext.AppendQuote(append(text, ':'), cell.Text)
			text = append(text, ',')
		}
	}
	return append(bytes.TrimSuffix(text, []byte{','}), '}')
}

// sheet lays cues and answers out in columns, which the first batch settles.
type sheet struct {
	memory api.Memory
	view   answerView
	names  []string       // of the input's columns
	places map[string]int // by folded name
}

// rows returns a row for each cue, after the header if this is the first batch.
func (s *sheet) rows(input row.Format, cues []row.Record, answers []jsontext.Value) (rows [][]string, err error) {
	if s.places == nil {
		s.settle(input, cues)
		header := slices.Clone(s.names)
		for _, name := range s.view.columns {
			if _, taken := s.places[row.Fold(name)]; taken {
				name = "answer." + name
			}
			header = append(header, name)
		}
		rows = append(rows, header)
	}
	for i, cue := range cues {
		cells := make([]string, len(s.names))
		for at, cell := range cue.Cells {
			known := true
			if input == row.JSON {
				at, known = s.places[cell.Key]
			}
			if known {
				cells[at] = cell.Text
			}
		}
		answer, err := s.view.cells(answers[i])
		if err != nil {
			return nil, err
		}
		rows = append(rows, append(cells, answer...))
	}
	return rows, nil
}

// settle takes the columns of CSV as they are. For JSON it takes the names in the batch and, where more rows may well
// follow, the memory's other fields.
func (s *sheet) settle(input row.Format, cues []row.Record) {
	s.places = map[string]int{}
	add := func(name, key string) {
		if _, ok := s.places[key]; !ok || input == row.CSV {
			s.places[key], s.names = len(s.names), append(s.names, name)
		}
	}
	if input == row.CSV {
		cues = cues[:1]
	}
	for _, cue := range cues {
		for _, cell := range cue.Cells {
			add(cell.Name, cell.Key)
		}
	}
	if len(cues) == cuesPerRequest {
		for _, f := range s.memory.Fields {
			add(f.Name, row.Fold(f.Name))
		}
	}
}

// answerTable shows the answers, and as many of the input's columns as fit beside them.
type answerTable struct {
	out   io.Writer
	sheet sheet
	table display.Table
	shown int // columns of the input
}

func (t *answerTable) print(input row.Format, cues []row.Record, answers []jsontext.Value) error {
	first := t.sheet.places == nil
	rows, err := t.sheet.rows(input, cues, answers)
	if err != nil {
		return err
	}
	inputs := len(t.sheet.names)
	for _, cells := range rows {
		for i, cell := range cells[:inputs] {
			cells[i] = display.Shorten(cell, inputCellWidth)
		}
	}
	if first {
		t.shown = fitting(rows, inputs)
	}
	for _, cells := range rows {
		if t.shown < inputs {
			cells = slices.Replace(cells, t.shown, inputs, "…")
		}
		t.table.Add(cells...)
	}
	return t.table.Flush(t.out)
}

// fitting returns how many of the first columns fit beside those of the answers. A few are shown in any case.
func fitting(rows [][]string, inputs int) (shown int) {
	const fewest = 3
	widths := make([]int, len(rows[0]))
	for _, cells := range rows {
		for i, cell := range cells {
			widths[i] = max(widths[i], display.Width(cell)+display.Gap)
		}
	}
	room := terminalWidth() - display.Width("…")
	for _, width := range widths[inputs:] {
		room -= width
	}
	for ; shown < inputs && (shown < fewest || widths[shown] <= room); shown++ {
		room -= widths[shown]
	}
	return shown
}
