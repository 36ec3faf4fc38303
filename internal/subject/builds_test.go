package subject_test

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/subject"
)

// wantedDigests passes the first build's digests to the others.
const wantedDigests = "BASIN_TEST_DIGESTS"

func TestEveryBuildLearnsTheSameBits(t *testing.T) {
	var digests []string
	for _, s := range subject.All {
		d := memtest.New[jsontext.Value](t, s.Kind(), s.Settings)
		d.Learn(subject.NDJSON(s.Records(1, 0, s.Rows)))
		d.Sleep()
		digests = append(digests, s.Name+" "+d.Digest())
	}
	got := strings.Join(digests, "\n")
	if want := os.Getenv(wantedDigests); want != "" {
		if got != want {
			t.Fatalf("digests:\n%s\nwant:\n%s", got, want)
		}
		return
	}
	if runtime.GOARCH != "amd64" {
		t.Skip("the builds compared are those of amd64")
	}
	for name, env := range map[string][]string{
		"fusing compiler":   {"GOAMD64=v3"},
		"portable routines": {"GOAMD64=v1", "GODEBUG=cpu.avx2=off,cpu.fma=off"},
	} {
		test := exec.Command("go", "test", "-count=1", "-run", "^"+t.Name()+"$", ".")
		test.Env = append(append(os.Environ(), env...), wantedDigests+"="+got)
		if output, err := test.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, output)
		}
	}
}

// The arm64 compiler fuses every product that it may, so its listing shows each one that was left unrounded.
func TestNoKindFusesAProduct(t *testing.T) {
	build := exec.Command("go", "build", "-gcflags=-S", "../../memory/...", "../../index", "../../row", "../exact")
	build.Env = append(os.Environ(), "GOARCH=arm64")
	listing, err := build.CombinedOutput()
	if err != nil || !strings.Contains(string(listing), "FMULD") {
		t.Fatalf("no listing: %v\n%.2000s", err, listing)
	}
	for _, line := range regexp.MustCompile(`\(\S+\)\tFN?M(ADD|SUB)[SD]`).FindAll(listing, -1) {
		t.Errorf("%s", line)
	}
}
