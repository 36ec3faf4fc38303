//go:build linux

package compare

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

// patience bounds every start of a process, every request and every load.
const patience = 2 * time.Minute

// process is a server on a free port of loopback: Basin or a peer.
type process struct {
	run     *Run
	address string
	cmd     *exec.Cmd
	ended   chan struct{}
}

// child returns a command that cannot outlive this process.
func child(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "BASIN_KEY="+testbed.Key)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// start runs the command that is made for a port, and waits until it listens there.
func (r *Run) start(command func(port string) *exec.Cmd) *process {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Check(r, err)
	testbed.Check(r, free.Close())
	p := &process{r, free.Addr().String(), command(strconv.Itoa(free.Addr().(*net.TCPAddr).Port)), make(chan struct{})}
	var log strings.Builder
	p.cmd.Stdout, p.cmd.Stderr = &log, &log
	testbed.Check(r, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // it is usually killed
		close(p.ended)
	}()
	r.Cleanup(p.kill)
	for deadline := time.After(patience); ; {
		if conn, err := net.Dial("tcp", p.address); err == nil {
			testbed.Check(r, conn.Close())
			return p
		}
		select {
		case <-p.ended:
			r.Fatalf("%s did not start: %s", p.cmd.Path, &log)
		case <-deadline:
			r.Fatalf("%s does not listen", p.cmd.Path)
		case <-time.After(time.Millisecond):
		}
	}
}

func (p *process) signal(s syscall.Signal) {
	_ = p.cmd.Process.Signal(s) // it may have ended already
	<-p.ended
}

func (p *process) kill() { p.signal(syscall.SIGKILL) }

// cpu returns the CPU time of all the process's threads so far.
func (p *process) cpu() time.Duration {
	const scheduledTime = 2 // the clock's id is made as clock_getcpuclockid(3) makes it
	var spent unix.Timespec
	testbed.Check(p.run, unix.ClockGettime(int32(^p.cmd.Process.Pid<<3|scheduledTime), &spent))
	return time.Duration(spent.Nano())
}

// time returns what the process spends while work runs.
func (p *process) time(work func()) cost {
	before, began := p.cpu(), time.Now()
	work()
	return cost{time.Since(began), p.cpu() - before}
}

// peakMiB returns the most RAM that the process has had.
func (p *process) peakMiB() float64 { return testbed.PeakMiB(p.run, p.cmd.Process) }

// server is a running basin serve.
type server struct {
	*process
	testbed.Caller
	dir string
}

func (r *Run) serve(dir string) server {
	p := r.start(func(port string) *exec.Cmd {
		return child(r.Binary, "serve", "--data", dir, "--listen", "127.0.0.1:"+port)
	})
	return server{p, testbed.Caller{URL: "http://" + p.address, Client: &http.Client{Timeout: patience}}, dir}
}

// discard ends a server and frees its disk now, since a run starts dozens and each reserves space.
func (s server) discard() {
	s.kill()
	testbed.Check(s.run, os.RemoveAll(s.dir))
}

func memoryPath(name string) string { return "/v1/memories/" + name }

// create makes a memory that sleeps only when it is told to, and returns its path.
func (s server) create(name string, settings api.Settings) string {
	settings.Sleep = "off"
	s.request(http.MethodPut, memoryPath(name), testbed.Value(settings))
	return memoryPath(name)
}

// request returns the body of a reply, undecoded.
func (s server) request(method, path string, body row.Body) []byte {
	reply, err := s.Try(method, path, body)
	if err != nil || reply.Status >= http.StatusMultipleChoices {
		s.run.Fatalf("%s %s: %d %s %v", method, path, reply.Status, reply.Body, err)
	}
	return reply.Body
}

// post sends the bodies one after another.
func (s server) post(path string, bodies ...row.Body) (replies [][]byte) {
	for _, body := range bodies {
		replies = append(replies, s.request(http.MethodPost, path, body))
	}
	return replies
}
