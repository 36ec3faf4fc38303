//go:build linux

// Package compare measures the built binary beside its peers and through each of its interfaces, and writes Markdown
// tables. The script bench/run is its command line.
package compare

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// quickDivisor is how much smaller the generated inputs of a quick run are.
const quickDivisor = 50

// Run is one run of the comparison. Any error ends the test or benchmark that it belongs to.
type Run struct {
	testing.TB
	Out    io.Writer
	Binary string         // basin
	Peers  string         // the prefix in which the peers are installed; if empty, they are left out
	Only   *regexp.Regexp // which suites, groups of targets and kinds are run
	Quick  bool           // small inputs, whose times mean little

	python *python
	scored map[string]scores // by suite, since quality and targets share them
}

// scaled returns how many rows to generate where a full run has n.
func (r *Run) scaled(n int) int {
	if r.Quick {
		return n / quickDivisor
	}
	return n
}

func (r *Run) heading(title, text string) { fmt.Fprintf(r.Out, "\n%s\n\n%s\n\n", title, text) }

func (r *Run) columns(names ...string) {
	r.line(names...)
	r.line(slices.Repeat([]string{"---"}, len(names))...)
}

func (r *Run) line(cells ...string) { fmt.Fprintf(r.Out, "| %s |\n", strings.Join(cells, " | ")) }

// cost is the time that some work took, on the clock and on the CPUs of the process that did it.
type cost struct{ wall, cpu time.Duration }

func (c cost) plus(d cost) cost { return cost{c.wall + d.wall, c.cpu + d.cpu} }

// rate is rows a second, of each sort of time. It is zero for a peer that was left out.
type rate struct{ wall, cpu float64 }

func (c cost) rate(rows int) rate {
	return rate{float64(rows) / c.wall.Seconds(), float64(rows) / c.cpu.Seconds()}
}

func geometricMean(rates []rate) (mean rate) {
	mean = rate{1, 1}
	for _, r := range rates {
		mean.wall *= math.Pow(r.wall, 1/float64(len(rates)))
		mean.cpu *= math.Pow(r.cpu, 1/float64(len(rates)))
	}
	return mean
}

// round spells a positive number to three significant digits, with commas between thousands.
func round(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	text := strconv.FormatFloat(x, 'f', -1, 64)
	for at := len(text) - 3; at > 0 && x >= 1000; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func times(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }
