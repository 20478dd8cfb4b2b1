package web

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

func TestReloadUnderLoad(t *testing.T) {
	s := servedSite(t)
	ctx, enough := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer enough()
	for _, path := range []string{"/", "/fix?q=OCPBUGS-101", "/search?q=leak", "/streams/4.3", "/compare?from=4.1.2&to=4.3.0", "/api/v1/which?q=OCPBUGS-160"} {
		clients.Go(func() {
			for ctx.Err() == nil {
				if r, err := fetch(http.MethodGet, s.url+path, ""); err != nil || r.status != http.StatusOK {
					t.Errorf("%s: %d, %v", path, r.status, err)
					return
				}
			}
		})
	}
	for patch := 2; patch < 8; patch++ {
		version := fmt.Sprint("4.3.", patch)
		s.add(version, "")
		if got := getJSON[releaseTag](s, "/api/v1/releasestream/4.3/latest"); got.Name != version {
			t.Errorf("the latest is %s right after %s was published", got.Name, version)
		}
	}
}

func TestOldGenerationClosesWithItsLastUser(t *testing.T) {
	s := newSite(t)
	srv, err := newServer(Options{Index: s.dir})
	rig.Must(t, err)
	defer srv.live.close()
	catalogs := func() []string {
		names, err := filepath.Glob(filepath.Join(s.dir, "data", "*catalog*"))
		rig.Must(t, err)
		return names
	}
	first := catalogs()[0]

	old := srv.live.acquire()
	s.add("4.3.2", "")
	srv.live.refresh()
	s.add("4.3.3", "") // a writer clears away what no reader holds
	if answer, err := query.Which(t.Context(), old.Index, "OCPBUGS-101", query.WhichOptions{}); err != nil || len(answer.Streams) != 3 {
		t.Errorf("the old generation answers %+v, %v", answer, err)
	}
	old.release()
	s.add("4.3.4", "")
	says(t, "the catalogs", strings.Join(catalogs(), " "), "!"+first)
}

func TestFailedReloadKeepsServing(t *testing.T) {
	s := newSite(t)
	var log bytes.Buffer
	s.serve(Options{Log: slog.New(slog.NewTextHandler(&log, nil))})
	current := filepath.Join(s.dir, "CURRENT")
	good, err := os.ReadFile(current)
	rig.Must(t, err)

	rig.Must(t, os.WriteFile(current, []byte("rubbish"), 0o644))
	for range 3 {
		says(t, "with a damaged CURRENT", s.get("/api/v1/which?q=OCPBUGS-101", http.StatusOK).body, `"first": "4.1.1"`)
	}
	rig.Must(t, os.WriteFile(current+".new", good, 0o644))
	rig.Must(t, os.Rename(current+".new", current))
	s.add("4.3.2", "")
	for getJSON[releaseTag](s, "/api/v1/releasestream/4.3/latest").Name != "4.3.2" {
		time.Sleep(50 * time.Millisecond)
	}
	s.stop()
	if n := strings.Count(log.String(), "cannot open"); n != 1 {
		t.Errorf("the failure was logged %d times:\n%s", n, &log)
	}
}

func TestDamageIsTheServersFault(t *testing.T) {
	s := newSite(t)
	names, err := filepath.Glob(filepath.Join(s.dir, "data", "*"))
	rig.Must(t, err)
	for _, name := range names {
		if !strings.Contains(filepath.Base(name), "catalog") {
			rig.Must(t, os.RemoveAll(name))
		}
	}
	var log bytes.Buffer
	s.serve(Options{Log: slog.New(slog.NewTextHandler(&log, nil))})
	for _, path := range []string{"/api/v1/changelog?to=4.1.1", "/releases/4.1.1", "/changelog?from=4.1.0&to=4.1.1"} {
		says(t, path, s.get(path, http.StatusInternalServerError).body, "reldex check", "!"+s.dir)
	}
	s.stop()
	says(t, "the log", log.String(), "cannot answer")
}
