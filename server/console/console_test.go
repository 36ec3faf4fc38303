package console_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/server/console"
)

func get(path, knownTag string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", knownTag)
	console.Handler().ServeHTTP(reply, request)
	return reply
}

func TestEveryFileIsServedUnderThePolicyAndKeepsToIt(t *testing.T) {
	forbidden := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|<style| style="|https?://(?:[^w]|w[^w])`)
	testbed.Check(t, fs.WalkDir(os.DirFS("static"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		reply := get("/console/"+name, "")
		header, policy := reply.Header(), reply.Header().Get("Content-Security-Policy")
		if reply.Code != http.StatusOK || header.Get("Content-Type") == "" || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: %d %v", name, reply.Code, header)
		}
		if found := forbidden.Find(reply.Body.Bytes()); found != nil {
			t.Errorf("%s has %s", name, found)
		}
		if again := get("/console/"+name, header.Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s, when cached: %d", name, again.Code)
		}
		return nil
	}))
}

func TestNothingElseIsServed(t *testing.T) {
	for _, path := range []string{"/console/", "/console/js", "/console/none.js", "/console/../console.go", "/index.html"} {
		if reply := get(path, ""); reply.Code != http.StatusNotFound {
			t.Errorf("%s: %d", path, reply.Code)
		}
	}
}
