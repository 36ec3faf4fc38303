package main

import (
	"errors"
	"os"
	"runtime/debug"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/feed"
	"github.com/basindb/basin/row"
)

// layoutFlags adds the flags that say how an input is laid out.
func layoutFlags(cmd *cobra.Command) *feed.Layout {
	layout := &feed.Layout{}
	choiceFlag(cmd, &layout.Form, "input", "what the input holds (default: worked out); lines has items on each line, and text a sentence", feed.CSV, feed.JSON, feed.Lines, feed.Text)
	cmd.Flags().Func("delimiter", "the `CHARACTER` between cells or items, or tab (default: worked out)", func(text string) error {
		if text == "tab" || text == `\t` {
			text = "\t"
		}
		if len(text) != 1 || text[0] >= utf8.RuneSelf || strings.ContainsAny(text, "\"\r\n") {
			return errors.New("it takes one ASCII character, or tab")
		}
		layout.Delimiter = rune(text[0])
		return nil
	})
	cmd.Flags().Func("decimal", "the decimal `MARK` in CSV: . or , (default: worked out)", func(text string) error {
		if text != "." && text != "," {
			return errors.New("it takes . or ,")
		}
		layout.Decimal = rune(text[0])
		return nil
	})
	cmd.Flags().StringVar(&layout.GroupBy, "group-by", "", "concepts: make one row of the events that share this `COLUMN`")
	cmd.Flags().StringVar(&layout.Item, "item", "", "concepts: the `COLUMN` that names an event")
	cmd.MarkFlagsRequiredTogether("group-by", "item")
	return layout
}

// collectLazily suits a command that streams rows: it keeps little and drops a lot. Near the given heap, it collects
// rather than grow.
func collectLazily(heapBytes int64) {
	const growthPercent = 400
	debug.SetGCPercent(growthPercent)
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), heapBytes))
}

// openSource opens the file that the arguments name, or else standard input.
func openSource(args []string) (*feed.Source, error) {
	switch {
	case len(args) > 0:
		return feed.Open(args[0])
	case isTerminal(os.Stdin):
		return nil, errors.New("name a file, or pipe rows in; to type them, name the file -")
	}
	return feed.Open("-")
}

func inputOf(source *feed.Source, layout feed.Layout, kind api.Kind, schema *row.Schema) *feed.Input {
	return &feed.Input{Source: source, Layout: layout, Schema: schema, TakesLines: kind == api.KindConcepts}
}

func rowsOf(part row.Part) client.Rows {
	if part.Format == row.CSV {
		return client.CSV(part.Data).WithDialect(part.Delimiter, part.Decimal)
	}
	return client.JSON(part.Data)
}
