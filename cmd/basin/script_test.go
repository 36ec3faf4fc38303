package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

// TestScripts runs testdata/script. Each script starts a server of its own, and finds it through the data directory.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary))
			env.Setenv("BASIN_DATA", filepath.Join(env.WorkDir, "data"))
			return os.WriteFile(filepath.Join(env.WorkDir, "machines.csv"), []byte(machines(300)), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"await": await, "capture": capture, "resave": resave},
	})
}

// machines is a table of an idle state and then a busy one.
func machines(rows int) string {
	var text strings.Builder
	text.WriteString("id,heat,load,state\n")
	for i := range rows {
		busy := 2 * i / rows
		fmt.Fprintf(&text, "r%d,%.2f,%.2f,%s\n", i, float64(20+60*busy)+math.Sin(float64(i)), float64(5+90*busy)+math.Sin(float64(i*i)), []string{"idle", "busy"}[busy])
	}
	return text.String()
}

// eventually waits for something that another process does.
func eventually(happened func() bool) error {
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("it never happened")
		}
	}
	return nil
}

// await waits for the server, and sets URL and PORT.
func await(ts *testscript.TestScript, _ bool, _ []string) {
	var url string
	ts.Check(eventually(func() bool {
		url, _ = readLine(filepath.Join(ts.Getenv("BASIN_DATA"), urlFile))
		return url != ""
	}))
	ts.Setenv("URL", url)
	ts.Setenv("PORT", url[strings.LastIndexByte(url, ':')+1:])
}

// capture sets a variable to the first word of the last command's last line of output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	lines := strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
	ts.Setenv(args[0], strings.Fields(lines[len(lines)-1])[0])
}

// resave FROM TO WAY... writes a file again as people save it.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	for _, way := range args[2:] {
		switch way {
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case "tabs":
			text = strings.ReplaceAll(text, ",", "\t")
		case "german":
			text = strings.NewReplacer(",", ";", ".", ",").Replace(text)
		case "title":
			text = "Readings, March\n\n" + strings.Replace(text, "heat", " HEAT ", 1)
		case "bom":
			text = "\ufeff" + text
		case "utf16":
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		case "gzip":
			var zipped bytes.Buffer
			writer := gzip.NewWriter(&zipped)
			_, err := writer.Write([]byte(text))
			ts.Check(errors.Join(err, writer.Close()))
			text = zipped.String()
		case "halve":
			text = text[:len(text)/2]
		default:
			ts.Fatalf("no way called %s", way)
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o600))
}
