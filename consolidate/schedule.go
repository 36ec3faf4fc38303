package consolidate

import (
	"strings"
	"time"
	_ "time/tzdata" // so that CRON_TZ works on a machine without zone files

	cron "github.com/netresearch/go-cron"

	"github.com/basindb/basin/api"
)

// Off is the schedule of a memory that sleeps only on request.
const Off = "off"

// cronParser reads lines as cron does: a day matches by either its day of the month or its weekday.
var cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom)

// CheckSchedule returns a problem unless line is empty, Off, or a cron line that comes due.
func CheckSchedule(line string) error {
	if line == "" || line == Off {
		return nil
	}
	if _, err := cronParser.Parse(line); err != nil {
		return api.Errorf(api.CodeBadSettings, `"sleep" must be "off" or a cron line such as "0 3 * * *" or "CRON_TZ=Europe/Oslo 30 2 * * 0": %.200v`, err).In("sleep")
	}
	if next(line, time.Now()).IsZero() {
		return api.Errorf(api.CodeBadSettings, `the schedule %q never comes due; use "off" for that`, line).In("sleep")
	}
	return nil
}

// next returns the first time after the given one at which a schedule is due, or zero if there is none. Without
// CRON_TZ it goes by the server's zone.
//
// It goes by the wall clock, so a time that a clock change repeats is due once, and one that it skips is due just after.
func next(line string, after time.Time) time.Time {
	parsed, err := cronParser.Parse(strings.TrimSpace(line))
	if err != nil {
		return time.Time{}
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok { // @every
		return parsed.Next(after)
	}
	onWall := *spec
	onWall.Location = time.UTC
	for wall := onWall.Next(relabel(after.In(spec.Location), time.UTC)); !wall.IsZero(); wall = onWall.Next(wall) {
		due := relabel(wall, spec.Location)
		// For a skipped time, time.Date may answer with one before the gap.
		if due = due.Add(max(0, wall.Sub(relabel(due, time.UTC)))); due.After(after) {
			return due
		}
	}
	return time.Time{}
}

// relabel returns the time at which a clock in the zone reads as t's own does.
func relabel(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
