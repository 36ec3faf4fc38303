package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/killrun"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

var binary string

func TestMain(m *testing.M) { os.Exit(testbed.Build(m, &binary)) }

// expectRun runs the binary to its end, and checks its success and that its output has each of the phrases.
func expectRun(t *testing.T, succeeds bool, command string, phrases ...string) {
	t.Helper()
	cmd := exec.Command(binary, strings.Fields(command)...)
	cmd.Env = append(os.Environ(), "BASIN_KEY="+testbed.Key)
	output, err := cmd.CombinedOutput()
	for _, phrase := range phrases {
		if (err == nil) != succeeds || !bytes.Contains(output, []byte(phrase)) {
			t.Fatalf("basin %s: %v, and no %q in:\n%s", command, err, phrase, output)
		}
	}
}

// teachAll makes a memory of each subject, with a sleep midway.
func teachAll(t *testing.T, server testbed.Caller) {
	for _, s := range subject.All {
		path := "/v1/memories/" + s.Name
		testbed.Call[api.Memory](t, server, "PUT", path, testbed.Value(s.Settings))
		testbed.Call[api.Learned](t, server, "POST", path+"/learn", subject.NDJSON(s.Records(1, 0, 100)))
		testbed.Call[api.SleepReport](t, server, "POST", path+"/sleep", row.Body{})
		testbed.Call[api.Learned](t, server, "POST", path+"/learn", subject.NDJSON(s.Records(1, 100, 200)))
	}
}

func allAnswers(t *testing.T, server testbed.Caller) (answers string) {
	for _, s := range subject.All {
		answers += string(testbed.Call[api.Recalled](t, server, "POST", "/v1/memories/"+s.Name+"/recall?explain=true", subject.NDJSON(s.Records(2, 200, 210))).Answers)
	}
	return answers
}

func TestAnswersOutlastAKillAStopAndABackup(t *testing.T) {
	dir, restored, backup := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "backup")
	server := testbed.Serve(t, binary, dir)
	teachAll(t, server.Caller)
	key := testbed.Call[api.Key](t, server.Caller, "POST", "/v1/keys", memtest.JSON(`{"role":"read"}`))
	want := allAnswers(t, server.Caller)
	expectRun(t, false, "serve --listen 127.0.0.1:0 --data "+dir, "another Basin process")
	expectRun(t, false, "check --data "+dir, "stop the server")
	expectRun(t, true, "backup "+backup+" --data "+dir, "Saved 10 memories")
	expectRun(t, false, "restore "+backup+" --data "+dir, "not empty")
	expectRun(t, true, "restore "+backup+" --data "+restored, "Restored 10 memories")

	server.Kill()
	for _, dir := range []string{dir, dir, restored} {
		server = testbed.Serve(t, binary, dir)
		if allAnswers(t, server.Caller) != want {
			t.Errorf("the answers from %s differ", dir)
		}
		if sleeps := testbed.Call[api.SleepList](t, server.Caller, "GET", "/v1/memories/rules/sleeps", row.Body{}, "Authorization", "Bearer "+key.Key); sleeps.Total != 1 {
			t.Errorf("the history is %+v", sleeps)
		}
		testbed.Check(t, server.Stop())
	}
	if catalog, err := os.ReadFile(filepath.Join(dir, "catalog.db")); err != nil || bytes.Contains(catalog, []byte(key.Key)) {
		t.Errorf("the catalog holds a secret, or: %v", err)
	}
}

func TestKillsAtRandomMomentsLoseNothing(t *testing.T) { t.Log(killrun.Run(t, binary, 25)) }

func TestTheFirstStartMakesAPrivateKey(t *testing.T) {
	home := t.TempDir()
	var keys []string
	for range 2 {
		server := testbed.Serve(t, binary, home, "BASIN_KEY=")
		key, err := readLine(filepath.Join(home, keyFile))
		info, statErr := os.Stat(filepath.Join(home, keyFile))
		if testbed.Check(t, errors.Join(err, statErr)); info.Mode().Perm() != 0o600 {
			t.Errorf("the key's mode is %v", info.Mode())
		}
		testbed.Call[api.MemoryList](t, server.Caller, "GET", "/v1/memories", row.Body{}, "Authorization", "Bearer "+key)
		server.Kill()
		keys = append(keys, key)
	}
	if keys[0] != keys[1] || len(keys[0]) < 26 {
		t.Errorf("the keys are %q", keys)
	}
}

func TestAStopLetsARequestFinish(t *testing.T) {
	dir := t.TempDir()
	server := testbed.Serve(t, binary, dir)
	testbed.Call[api.Memory](t, server.Caller, "PUT", "/v1/memories/m", memtest.JSON(`{"kind":"landscape"}`))
	body, send := io.Pipe()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/v1/memories/m/learn", body)
	testbed.Check(t, err)
	// The body is asked for only once the handler reads it.
	request.Header = http.Header{"Authorization": {"Bearer " + testbed.Key}, "Content-Type": {"text/csv"}, "Expect": {"100-continue"}}
	stopped := make(chan error)
	go func() {
		_, _ = io.WriteString(send, "x\n1\n")
		go func() { stopped <- server.Stop() }()
		for listening := true; listening; {
			_, err := server.Try("GET", "/healthz", row.Body{})
			listening = err == nil
		}
		_, _ = io.WriteString(send, "2\n")
		_ = send.Close()
	}()
	response, err := (&http.Transport{ExpectContinueTimeout: server.Client.Timeout}).RoundTrip(request)
	testbed.Check(t, err)
	testbed.Check(t, errors.Join(response.Body.Close(), <-stopped))
	expectRun(t, true, "check --data "+dir, "m: sound, 2 rows")
}

func TestCheckAndRepairSayWhatIsLost(t *testing.T) {
	dir := t.TempDir()
	expectRun(t, false, "check --data "+dir, "not a data directory")
	server := testbed.Serve(t, binary, dir)
	testbed.Call[api.Memory](t, server.Caller, "PUT", "/v1/memories/m", memtest.JSON(`{"kind":"concepts"}`))
	for _, word := range []string{"first", "second", "third"} {
		testbed.Call[api.Learned](t, server.Caller, "POST", "/v1/memories/m/learn", memtest.CSV("text\n"+strings.Repeat(word+" ", 300)))
	}
	server.Kill()
	file, err := os.OpenFile(filepath.Join(dir, "journal", "000001.vlog"), os.O_RDWR, 0)
	testbed.Check(t, err)
	start, err := io.ReadAll(io.LimitReader(file, 1<<16))
	testbed.Check(t, err)
	_, err = file.WriteAt([]byte("S"), int64(bytes.Index(start, []byte("second"))))
	testbed.Check(t, errors.Join(err, file.Close()))

	expectRun(t, false, "check --data "+dir, "record 2 in "+dir, "would drop its last 2 requests", "leaves 1 row")
	expectRun(t, true, "repair --data "+dir, "dropping its last 2 requests")
	expectRun(t, true, "check --data "+dir, "m: sound, 1 row")
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback, and a client that trusts it
	lender.Close()
	certificate, dir := lender.TLS.Certificates[0], t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	testbed.Check(t, err)
	options := serveOptions{address: "127.0.0.1:0", certFile: filepath.Join(dir, "cert"), keyFile: filepath.Join(dir, "key")}
	testbed.Check(t, errors.Join(
		os.WriteFile(options.certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}), 0o600),
		os.WriteFile(options.keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)))
	listener, url, err := options.listen(testbed.Quiet)
	testbed.Check(t, err)
	defer listener.Close()
	go http.Serve(listener, http.NotFoundHandler()) //nolint:errcheck // it ends with the listener
	response, err := lender.Client().Get(url)
	testbed.Check(t, err)
	if _ = response.Body.Close(); response.TLS.Version < tls.VersionTLS12 {
		t.Errorf("the connection is %+v", response.TLS)
	}
}
