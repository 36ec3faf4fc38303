package main

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

func TestAFullDiskRefusesWritesAndNothingElse(t *testing.T) {
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=260m"); err != nil {
		testbed.Lacking(t, "the right to mount a small filesystem")
	}
	t.Cleanup(func() { testbed.Check(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	dir, filler := filepath.Join(disk, "data"), filepath.Join(disk, "filler")
	server := testbed.Serve(t, binary, dir)
	teachAll(t, server.Caller)
	testbed.Call[api.Memory](t, server.Caller, "PUT", "/v1/memories/spare", testbed.Value(subject.All[0].Settings))
	want, rows := allAnswers(t, server.Caller), subject.NDJSON(subject.All[0].Records(1, 200, 300))

	if err := os.WriteFile(filler, make([]byte, 260<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	for range 2 {
		for _, route := range []string{"learn", "sleep"} {
			if reply, err := server.Try("POST", "/v1/memories/landscape/"+route, rows); err != nil || reply.Status != http.StatusInsufficientStorage {
				t.Errorf("%s: %d %s, %v", route, reply.Status, reply.Body, err)
			}
		}
		if allAnswers(t, server.Caller) != want {
			t.Error("the answers changed")
		}
		server.Kill()
		server = testbed.Serve(t, binary, dir)
	}
	testbed.Call[struct{}](t, server.Caller, "DELETE", "/v1/memories/spare", row.Body{})

	testbed.Check(t, os.Remove(filler))
	testbed.Call[api.Learned](t, server.Caller, "POST", "/v1/memories/landscape/learn", rows)
	testbed.Call[api.SleepReport](t, server.Caller, "POST", "/v1/memories/landscape/sleep", row.Body{})
	if _, err := os.Stat(filepath.Join(dir, "ballast")); err != nil {
		t.Errorf("the ballast is not back: %v", err)
	}
}
