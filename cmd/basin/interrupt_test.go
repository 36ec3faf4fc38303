package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/testbed"
)

// command returns a run of the binary against a server, with its output gathered.
func command(t *testing.T, url string, args ...string) (*exec.Cmd, *strings.Builder) {
	cmd, output := exec.CommandContext(t.Context(), binary, args...), &strings.Builder{}
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "BASIN_KEY="+testbed.Key, "BASIN_URL="+url), output, output
	return cmd, output
}

func succeed(t *testing.T, url string, args ...string) string {
	t.Helper()
	cmd, output := command(t, url, args...)
	if err := cmd.Run(); err != nil {
		t.Fatalf("basin %v: %v\n%s", args, err, output)
	}
	return output.String()
}

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "rows.csv")
	testbed.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAPipeIsLearnedAsItArrives(t *testing.T) {
	server := testbed.Serve(t, binary, t.TempDir())
	succeed(t, server.URL, "create", "m")
	cmd, output := command(t, server.URL, "learn", "m")
	pipe, err := cmd.StdinPipe()
	testbed.Check(t, err)
	testbed.Check(t, cmd.Start())
	for i, text := range []string{"a;b\n1;2\n", "3,5;4\n5;", "6\n7;"} {
		_, err = io.WriteString(pipe, text)
		testbed.Check(t, err)
		testbed.Check(t, eventually(func() bool { return testbed.Get[api.Memory](t, server.Caller, "/v1/memories/m").Rows == int64(i+1) }))
	}
	testbed.Check(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); err == nil || !regexp.MustCompile(`interrupted\nLearned 3 rows.*--skip 3\n`).MatchString(output.String()) {
		t.Errorf("%v: %s", err, output)
	}
}

// The file takes several requests. From the second on, the proxy loses either the request or its reply, and then refuses.
func TestARunThatLostItsServerGoesOnExactly(t *testing.T) {
	server := testbed.Serve(t, binary, t.TempDir())
	path := writeFile(t, strings.ReplaceAll(machines(1200), "\nr", "\n"+strings.Repeat("r", 2000)))
	succeed(t, server.URL, "learn", "whole", path, "--target", "state")
	target, err := url.Parse(server.URL)
	testbed.Check(t, err)
	for name, arrives := range map[string]bool{"reply-lost": true, "request-lost": false} {
		var learns atomic.Int32
		forward := httputil.NewSingleHostReverseProxy(target)
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/learn") || learns.Add(1) == 1 {
				forward.ServeHTTP(w, r)
				return
			}
			if arrives {
				forward.ServeHTTP(httptest.NewRecorder(), r)
			}
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(http.StatusInternalServerError)
		}))
		t.Cleanup(proxy.Close)
		cmd, output := command(t, proxy.URL, "learn", name, path, "--target", "state")
		_ = cmd.Run()
		advice := regexp.MustCompile(`Learned \d+ rows, and perhaps the next \d+.* --skip (\S+)`).FindStringSubmatch(output.String())
		if advice == nil {
			t.Fatalf("%s: %s", name, output)
		}
		succeed(t, server.URL, "learn", name, path, "--skip", advice[1])
		if succeed(t, server.URL, "show", name, "--digest") != succeed(t, server.URL, "show", "whole", "--digest") {
			t.Errorf("%s: the memory differs after --skip %s", name, advice[1])
		}
	}
}

func TestALongRecallOfAWindowHasNoSeams(t *testing.T) {
	server := testbed.Serve(t, binary, t.TempDir())
	rows := "sensor,value\n" + strings.Repeat("a,1\nb,7\na,2\na,3\nb,9\na,1\nb,8\n", 2*cuesPerRequest/7)
	succeed(t, server.URL, "learn", "m", writeFile(t, rows[:len("sensor,value\n")+1000]), "--window", "3", "--stream", "sensor")
	lines := strings.Split(succeed(t, server.URL, "recall", "m", writeFile(t, rows)), "\n")
	for i := 30; i < len(lines)-1; i++ {
		if lines[i] != lines[i-7] {
			t.Fatalf("line %d is %s, and the same window got %s", i+1, lines[i], lines[i-7])
		}
	}
}

func TestTheSavedKeyGoesOnlyToItsOwnServer(t *testing.T) {
	var asked atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1); r.Header.Get("Authorization") != "" {
			t.Errorf("%s had a key", r.URL)
		}
		_, _ = io.WriteString(w, `{"status":"ok"}`)
	}))
	defer other.Close()
	dir := t.TempDir()
	testbed.Serve(t, binary, dir, "BASIN_KEY=")
	cmd, output := command(t, other.URL, "list", "--data", dir)
	if cmd.Env = append(cmd.Env, "BASIN_KEY="); cmd.Run() == nil || asked.Load() == 0 || !strings.Contains(output.String(), "set BASIN_KEY") {
		t.Errorf("got %s", output)
	}
}
