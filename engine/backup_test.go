package engine_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/testbed"
)

func unzip(t *testing.T, zipped []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	testbed.Check(t, err)
	content, err := io.ReadAll(reader)
	testbed.Check(t, err)
	return content
}

func TestABackupRestoresWholeOrNotAtAll(t *testing.T) {
	bed := openLedgers(t, "empty", "m")
	_, err := teach(bed.Memory("m"), "key", numbers(series(0, 300)...))
	testbed.Check(t, errors.Join(err, bed.Store.SetHistory(bed.Memory("m").ID(), []byte("slept"))))
	var buffer bytes.Buffer
	testbed.Check(t, bed.Engine.Backup(&buffer))
	backup, dir := buffer.Bytes(), filepath.Join(t.TempDir(), "data")

	for at := range backup {
		flipped := slices.Clone(backup)
		flipped[at] ^= 1
		if _, err := engine.VerifyBackup(bytes.NewReader(backup[:at])); err == nil {
			t.Fatalf("a backup cut off at %d of %d passes", at, len(backup))
		}
		if _, err := engine.VerifyBackup(bytes.NewReader(flipped)); err == nil && !bytes.Equal(unzip(t, flipped), unzip(t, backup)) {
			t.Fatalf("a backup with a bit flipped at %d of %d passes", at, len(backup))
		}
	}
	if _, err := engine.Restore(bytes.NewReader(backup[:len(backup)-1]), dir); !errors.Is(err, engine.ErrBadBackup) {
		t.Errorf("restoring a cut-off backup: %v", err)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("it left the directory behind: %v", err)
	}

	if n, err := engine.Restore(bytes.NewReader(backup), dir); n != 2 || err != nil {
		t.Fatalf("restored %d, %v", n, err)
	}
	if _, err := engine.Restore(bytes.NewReader(backup), dir); err == nil {
		t.Error("restored over a data directory")
	}
	restored := testbed.Open(t, dir, plainLedger)
	m := restored.Memory("m")
	if got, err := teach(m, "key", numbers(series(0, 300)...)); err != nil || !got.Replayed || string(restored.Store.History(m.ID())) != "slept" {
		t.Errorf("the key or the history was lost: %+v, %v", got, err)
	}
	expectContents(t, m, series(0, 300)...)
	expectContents(t, restored.Memory("empty"))
}

func TestABackupHoldsWholeRequests(t *testing.T) {
	const requestRows = 5000
	bed := openLedgers(t, "m")
	m, done := bed.Memory("m"), make(chan struct{})
	go func() {
		defer close(done)
		for i := range 20 {
			if _, err := teach(m, "", numbers(series(i*requestRows, requestRows)...)); err != nil {
				t.Error(err)
			}
		}
	}()
	for range 3 {
		var backup bytes.Buffer
		acknowledged, dir := m.Status().Rows, t.TempDir()
		testbed.Check(t, bed.Engine.Backup(&backup))
		_, err := engine.Restore(&backup, dir)
		testbed.Check(t, err)
		if rows := testbed.Open(t, dir, plainLedger).Memory("m").Status().Rows; rows < acknowledged || rows%requestRows != 0 {
			t.Errorf("the backup has %d rows, after %d were seen", rows, acknowledged)
		}
	}
	<-done
}

func TestNoBackupPassesOverADamagedMemory(t *testing.T) {
	bed := openLedgers(t, "m")
	_, _ = teach(bed.Memory("m"), "", numbers(poison))
	var backup bytes.Buffer
	if expectCode(t, bed.Engine.Backup(&backup), api.CodeDamaged); backup.Len() > 0 {
		t.Error("it began all the same")
	}
}
