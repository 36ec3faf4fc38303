package examples_test

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/server"
)

// expectOutput runs an example against a new server, and returns what the pattern captures of its output.
func expectOutput(t *testing.T, example, pattern string) []string {
	bed := testbed.Open(t, t.TempDir(), subject.Kinds...)
	handler, err := server.New(bed.Store, bed.Engine, consolidate.New(bed.Engine, bed.Store, testbed.Quiet), testbed.Key, testbed.Quiet)
	testbed.Check(t, err)
	web := httptest.NewServer(handler)
	defer web.Close()

	_, err = os.ReadFile(example + "/main.go") // so that a change to it voids a cached result
	testbed.Check(t, err)
	cmd := exec.Command("go", "run", "./"+example)
	cmd.Env = append(os.Environ(), "BASIN_URL="+web.URL, "BASIN_KEY="+testbed.Key)
	output, err := cmd.CombinedOutput()
	captured := regexp.MustCompile(pattern).FindStringSubmatch(string(output))
	if err != nil || captured == nil {
		t.Fatalf("%v, and no %s in:\n%s", err, pattern, output)
	}
	t.Logf("\n%s", output)
	return captured[1:]
}

func TestCategoriseRoutesEachTicketForTheRightReason(t *testing.T) {
	expectOutput(t, "categorise", `refund: billing .*\n.*has refund.*\n.*come: shipping .*\n.*has parcel.*\n.*password: accounts .*\n.*has password`)
}

func TestStatesKeepTheirIDsWhenAThirdAppears(t *testing.T) {
	const idle, busy = `load (?:\d|1\d), `, `load [78]\d, `
	ids := expectOutput(t, "states", `^(?:Monday: state (\d+) "", `+idle+`.*\n|Monday: state (\d+) "", `+busy+`.*\n){2}`+
		`(?:Tuesday: state (\d+) "idle", `+idle+`.*\n|Tuesday: state (\d+) "", `+busy+`.*\n){2}Tuesday: state \d+ "", load 4\d, .*\n$`)
	if ids[0] != ids[2] || ids[1] != ids[3] {
		t.Errorf("idle and busy had the ids %v, and then %v", ids[:2], ids[2:])
	}
}

func TestAnomaliesFlagsOnlyTheOddRequests(t *testing.T) {
	expectOutput(t, "anomalies", `^small: ordinary\nlarge: ordinary\nsmall but slow: unusual, .*\nquery storm: unusual, mostly in queries\n$`)
}
