package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/basindb/basin/internal/display"
)

// format is a way to print results.
type format string

const (
	asTable format = "table"
	asCSV   format = "csv"
	asJSON  format = "json"
)

// choice is the value of a flag that takes one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

// choiceFlag adds such a flag, with its completions.
func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, words ...T) {
	c := choice[T]{value: value}
	for _, word := range words {
		c.words = append(c.words, string(word))
	}
	cmd.Flags().Var(c, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return strings.Join(c.words, "|") }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("it takes one of %s", strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}

// formatFlag adds --format to a command that prints for people unless it is asked for JSON.
func formatFlag(cmd *cobra.Command) *format {
	chosen := new(asTable)
	choiceFlag(cmd, chosen, "format", "how to print the result", asTable, asJSON)
	return chosen
}

// say prints one line, in which no control character survives.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, display.Line(fmt.Sprintf(format, args...)))
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// terminalWidth returns the width of standard output, or a usual one if that is no terminal.
func terminalWidth() int {
	const usual = 120
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		return width
	}
	return usual
}

func count[N int | int64 | uint64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}

func rowCount[N int | int64](n N) string { return count(n, "row", "rows") }

func byteCount[N int | int64](n N) string { return humanize.IBytes(uint64(n)) }

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func moment(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format("2006-01-02 15:04")
}

// joined spells each element of a list, and joins them.
func joined[T any](list []T, separator string, spell func(T) string) string {
	words := make([]string, len(list))
	for i, element := range list {
		words[i] = spell(element)
	}
	return strings.Join(words, separator)
}
