package subject

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/basindb/basin/row"
)

// Cell is one named value of a record: Text, or List if that is not nil.
type Cell struct {
	Name, Text string
	List       []string
}

// Record is a row that can be written in any format.
type Record []Cell

// NDJSON writes records in the plainest way.
func NDJSON(records []Record) row.Body {
	var text bytes.Buffer
	for _, r := range records {
		text.WriteString(object(r, true) + "\n")
	}
	return row.Body{Data: text.Bytes()}
}

// Disguise writes records in a random format, order of keys and spelling of names, none of which may matter.
func Disguise(records []Record, random *rand.Rand) row.Body {
	respell := []func(string) string{strings.ToUpper, strings.ToLower, func(name string) string { return " " + name + " " }}[random.IntN(3)]
	disguised := make([]Record, len(records))
	for i, r := range records {
		for _, at := range random.Perm(len(r)) {
			disguised[i] = append(disguised[i], Cell{respell(r[at].Name), r[at].Text, r[at].List})
		}
	}
	switch random.IntN(3) {
	case 0:
		return NDJSON(disguised)
	case 1:
		return table(disguised, []rune{',', ';', '\t'}[random.IntN(3)])
	}
	var objects []string
	for _, r := range disguised {
		objects = append(objects, object(r, random.IntN(2) == 0))
	}
	return row.Body{Data: []byte("[" + strings.Join(objects, ",\n") + "]")}
}

func object(r Record, bareNumbers bool) string {
	scalar := func(text string) string {
		if _, err := strconv.ParseFloat(text, 64); err == nil && bareNumbers {
			return text
		}
		return strconv.Quote(text)
	}
	var members []string
	for _, c := range r {
		value := scalar(c.Text)
		if c.List != nil {
			var items []string
			for _, item := range c.List {
				items = append(items, scalar(item))
			}
			value = "[" + strings.Join(items, ",") + "]"
		}
		members = append(members, strconv.Quote(c.Name)+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func table(records []Record, delimiter rune) row.Body {
	lines := [][]string{{"id"}} // so that even empty records have a header and a line
	for _, r := range records {
		for _, c := range r {
			if !slices.Contains(lines[0], c.Name) {
				lines[0] = append(lines[0], c.Name)
			}
		}
	}
	for i, r := range records {
		line := make([]string, len(lines[0]))
		line[0] = "r" + strconv.Itoa(i)
		for _, c := range r {
			line[slices.Index(lines[0], c.Name)] = c.Text + strings.Join(c.List, "|")
		}
		lines = append(lines, line)
	}
	var text bytes.Buffer
	writer := csv.NewWriter(&text)
	writer.Comma = delimiter
	_ = writer.WriteAll(lines) // a Buffer never fails
	return row.Body{Data: text.Bytes(), Format: row.CSV}
}
