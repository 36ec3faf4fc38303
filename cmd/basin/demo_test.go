//go:build unix

package main

import (
	"bufio"
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

// runDemo starts serve --demo, and returns what it prints up to a line that holds the phrase, and a way to kill it.
func runDemo(t *testing.T, until string, env []string, args ...string) (printed string, kill func()) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	cmd := exec.CommandContext(ctx, binary, append([]string{"serve", "--demo", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Env = env
	out, err := cmd.StdoutPipe()
	testbed.Check(t, err)
	testbed.Check(t, cmd.Start())
	kill = func() {
		cancel()
		_ = cmd.Wait() // it was killed
	}
	t.Cleanup(kill)
	for lines := bufio.NewScanner(out); !strings.Contains(printed, until); printed += lines.Text() + "\n" {
		if !lines.Scan() {
			t.Fatalf("the demo ended after:\n%s", printed)
		}
	}
	return printed, kill
}

// linkedClient calls the server of a console link, with the link's key.
func linkedClient(t *testing.T, printed string) *client.Client {
	link := regexp.MustCompile(`(http://\S+)/#key=(\S+)`).FindStringSubmatch(printed)
	if link == nil || strings.Contains(printed, testbed.Key) {
		t.Fatalf("there is no link, or there is the admin key, in:\n%s", printed)
	}
	c, err := client.New(link[1], link[2])
	testbed.Check(t, err)
	return c
}

func TestTheDemosCommandsWorkWhenPasted(t *testing.T) {
	home := filepath.Join(t.TempDir(), "Ann's home")
	bare := []string{"HOME=" + home, "XDG_DATA_HOME=" + home, "PATH=" + os.Getenv("PATH")}
	elsewhere := []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	dir := filepath.Join(home, "basin")

	_, kill := runDemo(t, "demo-pump", bare)
	kill() // midway
	for _, start := range []struct {
		serverEnv, args, shellEnv []string
	}{
		{append(elsewhere, "BASIN_KEY="+testbed.Key), []string{"--data", dir}, elsewhere},
		{bare, nil, bare},
		{append(elsewhere, "BASIN_DATA="+dir), nil, elsewhere},
	} {
		printed, kill := runDemo(t, "Ctrl-C", start.serverEnv, start.args...)
		commands := regexp.MustCompile(`(?m)^ +(.* recall .*)$`).FindAllString(printed, -1)
		if len(commands) != 3 {
			t.Fatalf("there are not three commands in:\n%s", printed)
		}
		for i, want := range []string{"worn bearing", "Snacks", "coupon"} {
			shell := exec.Command("sh", "-c", commands[i])
			shell.Env = start.shellEnv
			if output, err := shell.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
				t.Errorf("%s: %v, and no %q in:\n%s", commands[i], err, want, output)
			}
		}
		memories, err := linkedClient(t, printed).Memories(t.Context())
		if rows := joined(memories, ", ", func(m api.Memory) string { return rowCount(m.Rows) }); err != nil || rows != "2,400 rows, 3,000 rows, 4,000 rows, 6,000 rows" {
			t.Errorf("the memories have %s: %v", rows, err)
		}
		kill()
	}
}

func TestTheDemoNamesTheProgramAsItWasRun(t *testing.T) {
	defer func(name string) { os.Args[0] = name }(os.Args[0])
	for path, want := range map[string]string{
		"/tmp/go-build2817/b001/exe/basin":                                      "go run ./cmd/basin",
		"/home/ann/.cache/go-build/9f/" + strings.Repeat("9f", 32) + "-d/basin": "go run ./cmd/basin",
		"basin":           "basin",
		"/my tools/basin": "'/my tools/basin'",
	} {
		if os.Args[0] = path; program() != want {
			t.Errorf("%s is named %s", path, program())
		}
	}
}

func TestTheConsolesLinkHoldsAKeyThatLapses(t *testing.T) {
	server := testbed.Serve(t, binary, t.TempDir())
	cmd := exec.Command(binary, "console", "--url", server.URL, "--role", "read", "--expires", "1h")
	cmd.Env = append(os.Environ(), "BASIN_KEY="+testbed.Key)
	printed, err := cmd.CombinedOutput()
	testbed.Check(t, err)
	_, err = linkedClient(t, string(printed)).Memories(t.Context())
	testbed.Check(t, err)
	if key := testbed.Get[api.KeyList](t, server.Caller, "/v1/keys").Keys[0]; key.Role != api.RoleRead || key.ExpiresAt.Sub(key.CreatedAt).Round(time.Minute) != time.Hour {
		t.Errorf("got %+v", key)
	}
	if page, err := server.Try(http.MethodGet, "/", row.Body{}); err != nil || !strings.Contains(string(page.Body), "<title>Basin") {
		t.Errorf("got %s, %v", page.Body, err)
	}
}
