package migrations_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/memory/landscape"
	"github.com/basindb/basin/migrations"
)

var write = flag.Bool("write", false, "write the fixtures of the current format; never do so once it is released")

const (
	snapshotRows, tailRows = 120, 30
	attractorName          = "idle"
)

// holding is what a memory in a fixture must come back with.
type holding struct {
	Settings api.Settings
	Fields   []api.Field
	Rows     int64
	// Digest holds for as long as the kind learns as it did when the fixture was written, which a released
	// format outlasts. Remove it from the file then.
	Digest string `json:",omitempty"`
}

func holdings(bed *testbed.Bed) map[string]holding {
	all := map[string]holding{}
	for _, m := range bed.Engine.Memories() {
		described := m.Describe()
		all[m.Name()] = holding{described.Settings, described.Fields, described.Rows, bed.Digest(m.Name())}
	}
	return all
}

func lastLesson(s subject.Subject) engine.Lesson {
	return engine.Lesson{Body: subject.NDJSON(s.Records(1, snapshotRows, snapshotRows+tailRows)), Key: "last"}
}

// writeFixture saves every subject with a snapshot and a journal tail that has a sleep, a change and rows.
func writeFixture(t *testing.T, folder string) {
	testbed.Check(t, os.RemoveAll(folder))
	bed := testbed.Open(t, filepath.Join(folder, "data"), subject.Kinds...)
	for _, s := range subject.All {
		bed.Create(s.Name, s.Settings)
		bed.Learn(s.Name, subject.NDJSON(s.Records(1, 0, snapshotRows)))
	}
	bed.Stop()
	bed.Start()
	bed.Faults.Set(func(method string, call func() error) error {
		if method == "SaveSnapshot" {
			return testbed.ErrInjected // which leaves a sleep and a naming in the journal
		}
		return call()
	})
	for _, s := range subject.All {
		m := bed.Memory(s.Name)
		_ = m.Sleep(&api.SleepReport{})
		_, _, err := m.Learn(lastLesson(s))
		testbed.Check(t, errors.Join(err, m.Change(api.SettingsChange{Sleep: "off"})))
	}
	testbed.Check(t, bed.Memory("landscape").Command(new(landscape.Memory).NameCommand(1, attractorName)))
	var backup bytes.Buffer
	testbed.Check(t, bed.Engine.Backup(&backup))
	expected, err := json.Marshal(holdings(bed), json.Deterministic(true), jsontext.Multiline(true))
	bed.Crash()
	testbed.Check(t, errors.Join(err, os.WriteFile(filepath.Join(folder, "backup"), backup.Bytes(), 0o600), os.WriteFile(filepath.Join(folder, "holdings.json"), expected, 0o600)))
	for _, bulky := range []string{"ballast", "LOCK", "journal/DISCARD", "snapshots/DISCARD"} {
		testbed.Check(t, os.RemoveAll(filepath.Join(bed.Dir, bulky)))
	}
}

func TestEveryFormatOpensWhole(t *testing.T) {
	for format := 1; format <= migrations.Current(); format++ {
		folder := fmt.Sprint("testdata/format", format)
		if *write && format == migrations.Current() {
			writeFixture(t, folder)
		}
		expected, readErr := os.ReadFile(filepath.Join(folder, "holdings.json"))
		backup, err := os.ReadFile(filepath.Join(folder, "backup"))
		var want map[string]holding
		copied, restored := t.TempDir(), t.TempDir()
		testbed.Check(t, errors.Join(readErr, err, json.Unmarshal(expected, &want), os.CopyFS(copied, os.DirFS(filepath.Join(folder, "data")))))
		_, err = engine.Restore(bytes.NewReader(backup), restored)
		testbed.Check(t, err)
		for _, dir := range []string{copied, restored} {
			expectWhole(t, testbed.Open(t, dir, subject.Kinds...), want)
		}
	}
}

func expectWhole(t *testing.T, bed *testbed.Bed, want map[string]holding) {
	got := holdings(bed)
	for name, expected := range want {
		found := got[name]
		if expected.Digest == "" {
			found.Digest = ""
		}
		if !reflect.DeepEqual(found, expected) {
			t.Errorf("%s holds\n%+v, want\n%+v", name, found, expected)
		}
	}
	for _, s := range subject.All {
		if _, inFixture := want[s.Name]; inFixture {
			if learned, _, err := bed.Memory(s.Name).Learn(lastLesson(s)); err != nil || !learned.Replayed {
				t.Errorf("%s has lost its idempotency key: %+v, %v", s.Name, learned, err)
			}
			bed.Sleep(s.Name)
		}
	}
	if answers := bed.Recall("landscape", subject.NDJSON(subject.All[0].Records(1, 0, 20))); !bytes.Contains([]byte(answers), []byte(attractorName)) {
		t.Error("the attractor has lost its name")
	}
}
