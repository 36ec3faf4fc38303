package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
)

// unknownTotal makes a progress bar a spinner with a count.
const unknownTotal = -1

// newProgress returns a bar on standard error that shows only on a terminal, and that Finish wipes.
func newProgress(doing string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	const width, redraw = 20, 100 * time.Millisecond
	return progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(isTerminal(os.Stderr)), progressbar.OptionSetDescription(doing),
		progressbar.OptionSetWidth(width), progressbar.OptionThrottle(redraw), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionSetSpinnerChangeInterval(0))...)
}

// whileSaying shows a word on a terminal for as long as some work takes.
func whileSaying(doing string, work func() error) error {
	if isTerminal(os.Stderr) {
		fmt.Fprint(os.Stderr, doing, "…")
		defer fmt.Fprint(os.Stderr, "\r", strings.Repeat(" ", len(doing)+1), "\r")
	}
	return work()
}
