package row

import (
	"regexp"
	"strings"
)

const (
	idKey = "id"

	// Epoch seconds from 1989 to 2103. Milli-, micro- and nanoseconds scale them by thousands.
	firstEpoch, lastEpoch = 6e8, 4.2e9

	clockPattern = `\d{1,2}:\d{2}(:\d{2}([.,]\d+)?)? ?([ap]m)?`
	monthPattern = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	dayPattern   = `\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/]\d{1,2}[-/](\d{4}|\d{2})|\d{1,2}\.\d{1,2}\.\d{4}|[0-3]\d\.[01]\d\.\d{2}` +
		`|\d{1,2}(st|nd|rd|th|\.)?[- ]?` + monthPattern + `[-, ]*\d{2,4}|` + monthPattern + ` \d{1,2}(st|nd|rd|th)?,? \d{4}`
	zonePattern = ` ?(z|[a-z]{3,4})? ?([-+]\d{2}(:?\d{2})?)?( [a-z]{3,4})?`
)

var (
	indexName = regexp.MustCompile(`^(unnamed: \d+)?$`)
	codeName  = regexp.MustCompile(`[._ -]id$`)
	dateName  = regexp.MustCompile(`(^|[._ -])date$`)
	timeName  = regexp.MustCompile(`(^|[._ -])(t|ts|at|when|created|updated|modified)([._ -](s|ms|us|ns))?$|time|epoch|edat$`)
	date      = regexp.MustCompile(`^(?i:((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(` + dayPattern + `)([t, ]+` + clockPattern + zonePattern + `)?|` + clockPattern + `)$`)
)

// isDate says whether a trimmed cell spells a date, a time of day, or both.
func isDate(text string) bool {
	const shortest, longest = len("0:00"), 60
	if len(text) < shortest || len(text) > longest || !strings.ContainsAny(text[len(text)-shortest:], "0123456789ZzMmTtCc") {
		return false
	}
	// The pattern is slow. The commonest dates need none of it, and few other cells have three digits.
	if isISODay(text) {
		return true
	}
	digits := 0
	for i := range len(text) {
		if text[i]-'0' <= 9 {
			digits++
		}
	}
	return digits >= 3 && date.MatchString(text)
}

func isISODay(text string) bool {
	const layout = "0000-00-00"
	if len(text) != len(layout) {
		return false
	}
	for i := range len(layout) {
		if layout[i] == '-' && text[i] != '-' || layout[i] == '0' && text[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// isTimestamp says whether x, under the given folded name, is a moment rather than a measurement.
func isTimestamp(key string, x float64) bool {
	if dateName.MatchString(key) {
		return true
	}
	for unit := 1.0; unit <= 1e9; unit *= 1000 {
		if firstEpoch*unit <= x && x <= lastEpoch*unit {
			return timeName.MatchString(key)
		}
	}
	return false
}
