package web

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

// A site is the sample history in an index, and a server on it.
type site struct {
	*sample.Sample
	t    *testing.T
	dir  string
	url  string
	stop func() // shuts the server down, and waits for it
}

// newSite ingests the sample. It serves nothing yet.
func newSite(t *testing.T) *site {
	t.Helper()
	return siteOf(t, sample.Write(t.TempDir()))
}

func siteOf(t *testing.T, history *sample.Sample) *site {
	t.Helper()
	s := &site{Sample: history, t: t, dir: filepath.Join(t.TempDir(), "index")}
	s.ingest(s.ReleaseDir, "")
	return s
}

func servedSite(t *testing.T) *site {
	t.Helper()
	s := newSite(t)
	s.serve(Options{})
	return s
}

// shippingSite serves the sample with Go modules, and what is published of it.
func shippingSite(t *testing.T) *site {
	t.Helper()
	s := siteOf(t, sample.WriteShipping(t.TempDir()))
	s.ingest(filepath.Join(filepath.Dir(s.GitDir), "published"), "")
	s.serve(Options{})
	return s
}

// ingestFiles ingests a directory with some files, given by name.
func (s *site) ingestFiles(files map[string]string) {
	s.t.Helper()
	dir := s.t.TempDir()
	for name, content := range files {
		rig.Must(s.t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		rig.Must(s.t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	s.ingest(dir, "")
}

func (s *site) ingest(source, arch string) {
	s.t.Helper()
	w, err := index.OpenWriter(s.t.Context(), s.dir, index.WriterOptions{})
	rig.Must(s.t, err)
	defer w.Close()
	report, err := ingest.Sources(s.t.Context(), w, []string{source}, ingest.Options{Offline: true, GitDir: s.GitDir, Arch: arch})
	rig.Must(s.t, err)
	if len(report.Failures) > 0 {
		s.t.Fatal(report.Failures)
	}
}

// later is a release with the images of the sample's last, and some more.
func (s *site) later(version string, more ...rig.Component) rig.Payload {
	p := s.Payloads[len(s.Payloads)-1]
	p.Version, p.Created, p.Images = version, p.Created.Add(24*time.Hour), append(more, p.Images...)
	return p
}

// add ingests the manifests of a later release.
func (s *site) add(version, arch string, more ...rig.Component) {
	s.t.Helper()
	s.ingest(s.later(version, more...).WriteDir(s.t.TempDir()), arch)
}

// addImage ingests the image of a later release, which so has a digest.
func (s *site) addImage(version, arch string, more ...rig.Component) {
	s.t.Helper()
	p, dir := s.later(version, more...), s.t.TempDir()
	p.Arch = arch
	rig.Must(s.t, must(layout.Write(dir, empty.Index)).AppendImage(p.Image()))
	s.ingest(dir, arch)
}

// lost is an image whose history cannot be had.
func lost(commit string) rig.Component {
	return rig.Component{Name: "lost", Source: "https://github.com/example/lost", Commit: strings.Repeat(commit, 40)}
}

// serve runs [Serve] until the test ends.
func (s *site) serve(o Options) {
	s.t.Helper()
	s.start(func(ctx context.Context, ready func(string)) error {
		o.Index, o.Listen, o.Ready = s.dir, "127.0.0.1:0", ready
		return Serve(ctx, o)
	})
}

// serveWith is like serve, but lets a test reach into the server.
func (s *site) serveWith(server *server) {
	s.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(s.t, err)
	s.start(func(ctx context.Context, ready func(string)) error {
		defer server.live.close()
		return server.run(ctx, listener, nil, ready)
	})
}

func (s *site) start(run func(ctx context.Context, ready func(string)) error) {
	s.t.Helper()
	ctx, cancel := context.WithCancel(s.t.Context())
	ready, done := make(chan string, 1), make(chan struct{})
	go func() {
		defer close(done)
		if err := run(ctx, func(url string) { ready <- url }); err != nil {
			s.t.Error(err)
		}
	}()
	s.stop = func() { cancel(); <-done }
	s.t.Cleanup(s.stop)
	select {
	case s.url = <-ready:
	case <-done:
		s.t.FailNow()
	}
}

type response struct {
	status int
	header http.Header
	body   string
}

// fetch makes a request on a connection of its own, and follows no redirect.
func fetch(method, url, body string, headers ...string) (response, error) {
	req, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	return response{resp.StatusCode, resp.Header, string(content)}, err
}

// get fetches a path, which must give a status.
func (s *site) get(path string, status int, headers ...string) response {
	s.t.Helper()
	r, err := fetch(http.MethodGet, s.url+path, "", headers...)
	rig.Must(s.t, err)
	if r.status != status {
		s.t.Errorf("%.100s: status %d, want %d: %.300s", path, r.status, status, r.body)
	}
	return r
}

func getJSON[T any](s *site, path string) (answer T) {
	s.t.Helper()
	rig.Must(s.t, json.Unmarshal([]byte(s.get(path, http.StatusOK).body), &answer))
	return answer
}

// says checks that a text has some phrases, and none of those that start with "!".
func says(t *testing.T, subject, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if bare, never := strings.CutPrefix(phrase, "!"); strings.Contains(text, bare) == never {
			t.Errorf("%s: want %q in:\n%.3000s", subject, phrase, text)
		}
	}
}

func fixURL(subject string) string { return address("/fix", nil, "q", subject) }
