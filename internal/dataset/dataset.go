// Package dataset loads public data sets for benchmarks, from the folder that BASIN_SETS names. It has a
// subfolder for each job, holding NAME.csv.gz with the label in the last column, or NAME.ndjson.gz.
package dataset

import (
	"compress/gzip"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/row"
)

// Table is a set of labelled records.
type Table struct {
	Name    string
	Header  []string
	Records [][]string
}

// Event is a sequence or a basket. Label is 1 for an anomaly.
type Event struct {
	Items []string `json:"items"`
	Label int      `json:"label,omitzero"`
}

// Log is a set of events.
type Log struct {
	Name   string
	Events []Event
}

// Tables loads the tables of a job. It skips the benchmark if BASIN_SETS is not set.
func Tables(b testing.TB, job string) []Table {
	return load(b, job, ".csv.gz", func(name string, r io.Reader) (Table, error) {
		reader := csv.NewReader(r)
		header, err := reader.Read()
		if err != nil {
			return Table{}, err
		}
		records, err := reader.ReadAll()
		return Table{name, header, records}, err
	})
}

// Logs loads the sequences or baskets of a job. It skips the benchmark if BASIN_SETS is not set.
func Logs(b testing.TB, job string) []Log {
	return load(b, job, ".ndjson.gz", func(name string, r io.Reader) (Log, error) {
		log := Log{Name: name}
		for decoder := jsontext.NewDecoder(r); decoder.PeekKind() != 0; {
			var event Event
			if err := json.UnmarshalDecode(decoder, &event); err != nil {
				return log, err
			}
			log.Events = append(log.Events, event)
		}
		return log, nil
	})
}

func load[Set any](b testing.TB, job, suffix string, parse func(string, io.Reader) (Set, error)) (sets []Set) {
	folder := os.Getenv("BASIN_SETS")
	if folder == "" {
		b.Skip("BASIN_SETS names no folder of public sets")
	}
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	paths, _ := filepath.Glob(filepath.Join(folder, job, "*"+suffix))
	if paths == nil {
		b.Fatalf("no %s sets in %s", job, folder)
	}
	for _, path := range paths {
		file, err := os.Open(path)
		check(err)
		text, err := gzip.NewReader(file)
		check(err)
		set, err := parse(strings.TrimSuffix(filepath.Base(path), suffix), text)
		check(err)
		check(file.Close())
		sets = append(sets, set)
	}
	return sets
}

// CSV returns a body that holds the records under a header. Cells beyond the header, such as labels, are left out.
func CSV(header []string, records [][]string) row.Body {
	var text strings.Builder
	writer := csv.NewWriter(&text)
	_ = writer.Write(header) // a Builder never fails
	for _, record := range records {
		_ = writer.Write(record[:len(header)])
	}
	writer.Flush()
	return row.Body{Data: []byte(text.String()), Format: row.CSV}
}
