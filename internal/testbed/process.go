package testbed

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Build compiles the basin binary, runs a package's tests, and returns their exit status. It is for TestMain.
func Build(m *testing.M, binary *string) int {
	dir, err := os.MkdirTemp("", "basin")
	if err == nil {
		defer os.RemoveAll(dir) //nolint:errcheck // only temporary files
		*binary = filepath.Join(dir, "basin")
		build := exec.Command("go", "build", "-o", *binary, "github.com/basindb/basin/cmd/basin")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

// Process is a running basin serve, on a free port of loopback.
type Process struct {
	Caller
	cmd *exec.Cmd
}

// Serve starts the binary on a data directory, with any changes to its environment, until the test ends.
func Serve(t testing.TB, binary, dir string, env ...string) *Process {
	t.Helper()
	cmd := exec.Command(binary, "serve", "--data", dir, "--listen", "127.0.0.1:0")
	cmd.Env = append(append(os.Environ(), "BASIN_KEY="+Key), env...)
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.StdoutPipe()
	Check(t, err)
	Check(t, cmd.Start())
	const manyClients = 100
	p := &Process{Caller{Client: &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: manyClients}}}, cmd}
	t.Cleanup(p.Kill)
	greeting, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		p.Kill()
		t.Fatalf("the server did not start: %s", log.String())
	}
	go io.Copy(io.Discard, out) //nolint:errcheck // it ends with the process
	p.URL = greeting[strings.Index(greeting, "http://") : len(greeting)-1]
	return p
}

// Kill ends the process as kill -9 does.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	_ = p.cmd.Wait()
	p.Client.CloseIdleConnections()
}

// Stop asks the process to end, and waits until it has.
func (p *Process) Stop() error {
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	return p.cmd.Wait()
}

// PeakMiB returns the most RAM that the server has had.
func (p *Process) PeakMiB(t testing.TB) float64 { return PeakMiB(t, p.cmd.Process) }

// PeakMiB returns the most RAM that a running process has had, as Linux counts it.
func PeakMiB(t testing.TB, process *os.Process) float64 {
	peak, running := PeakMiBIfRunning(process)
	if !running {
		t.Fatal("the process has ended, so its RAM cannot be read")
	}
	return peak
}

// PeakMiBIfRunning is PeakMiB for a process that may have ended.
func PeakMiBIfRunning(process *os.Process) (mibs float64, running bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, err := fmt.Sscan(peak, &kib)
	return kib / 1024, err == nil
}
