package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

// A manualSite has what the manual's examples name: their files, and servers on
// loopback in the place of quay.io, github.com and the feeds' publishers.
type manualSite struct {
	files    string            // a directory, of which each page gets a copy
	standIns *strings.Replacer // puts the site's addresses and paths into an example
	gitFlags []string          // send ingest and backfill to the sample's history
	proxy    string            // fails the test, if a request is for any other host

	releaseInfo string // what `oc adm release info -o json` prints
	ciScript    string
	corpus      string // its index, after addCorpus
}

const releaseRepository = "openshift-release-dev/ocp-release"

func newManualSite(t *testing.T) *manualSite {
	site := &manualSite{files: t.TempDir(), ciScript: readFile(t, "../../.ci/run")}
	dir, demo := t.TempDir(), filepath.Join(site.files, ".demo", "index")
	s := sample.WriteShipping(dir)
	reldex(t, 0, demo, "ingest", "--offline", "--git-dir", s.GitDir, s.ReleaseDir, dir+"/published", "../../testdata/demo/published")
	rig.Must(t, os.CopyFS(filepath.Join(site.files, "testdata", "demo"), os.DirFS("../../testdata/demo")))
	site.releaseInfo = reldex(t, 0, demo, "info", "4.2.1", "-o", "json")
	site.writeFiles(t, s)
	writeFileAt(t, site.files+"/vulndb.zip", string(pack(t, zip.NewWriter, os.DirFS(dir+"/published"))))

	site.gitFlags = []string{"--git-dir", s.GitDir, "--git-rewrite", "https://github.com/=" + rig.Serve(t, http.NotFoundHandler()) + "/"}
	if _, err := exec.LookPath("git"); err == nil { // then a real server can stand in
		server := rig.Serve(t, rig.GitHandler(t, filepath.Join(s.GitDir, "github.com"), rig.GitFilter))
		site.gitFlags = []string{"--git-rewrite", "https://github.com/=" + server + "/"}
	}
	site.proxy = rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("an example asks for %s, for which nothing stands in", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))

	registry, graph := serveReleases(t, s)
	site.addComponentImages(t, registry)
	published := servePublishers(t, dir+"/published", graph)
	feeds := []string{"go=" + published + "/vulndb.zip", "redhat=" + published + "/vex", "notes=" + published, "risks=" + published + "/graph-data.tar"}
	pairs := []string{
		"--feed go=https://mirror.example.com", "--feed go=" + published,
		"quay.io", registry.Host, "registry.example.com", registry.Host, "mirror.example.com", registry.Host,
		"https://api.openshift.com/api/upgrades_info/v1", published,
		"[all]", "['" + strings.Join(feeds, "', '") + "']", "--feed all", "--feed " + strings.Join(feeds, " --feed "),
		"--listen 0.0.0.0:8443", "--listen 127.0.0.1:0", "--listen :8080", "--listen 127.0.0.1:0",
		"/usr/local/bin/oc", filepath.Join(binDir, "reldex"), "/srv/git", s.GitDir, "/srv/outbound", ".", "/var/lib/reldex", ".demo/index",
	}
	for _, feed := range feeds {
		feedName, _, _ := strings.Cut(feed, "=")
		pairs = append(pairs, "--feed "+feedName, "--feed "+feed)
	}
	site.standIns = strings.NewReplacer(pairs...)
	return site
}

// standInFlags keep a command from the places that it would use by default.
func (site *manualSite) standInFlags(args []string) []string {
	fetchesHistory := args[0] == "ingest" || args[0] == "backfill"
	switch {
	case fetchesHistory && !slices.Contains(args, "--offline"):
		return site.gitFlags
	case args[0] == "serve" && !slices.Contains(args, "--listen"):
		return []string{"--listen", "127.0.0.1:0"}
	}
	return nil
}

// proxies is the environment that keeps reldex and curl on loopback.
func (site *manualSite) proxies() []string {
	return []string{"http_proxy=" + site.proxy, "https_proxy=" + site.proxy, "no_proxy=127.0.0.1"}
}

// writeFiles writes a certificate with its key, and a mirror's archive.
func (site *manualSite) writeFiles(t *testing.T, s *sample.Sample) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	rig.Must(t, err)
	writeFileAt(t, site.files+"/tls.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
	writeFileAt(t, site.files+"/tls.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	rig.Must(t, tarball.WriteToFile(site.files+"/mirror_000001.tar", name.MustParseReference("example.com/release:4.1.0"), s.Payloads[0].Image()))
}

// serveReleases puts the sample into a registry as the releases 4.16 to 4.18, with one of
// OKD's. It returns an update graph of them too.
func serveReleases(t *testing.T, s *sample.Sample) (registry *rig.Registry, graph string) {
	registry = rig.ServeRegistry(t, rig.RegistryHandler())
	coreOS := systemImage(t, true, mutate.Addendum{Layer: metadataLayer(t, rig.Package{"cri-o", "0", "1.30.8", "1.el9", "x86_64"})})
	registry.Push(t, "components:os", coreOS)
	system := rig.Component{Name: "rhel-coreos", Versions: "machine-os=9.4.0", PullSpec: registry.Host + "/components@" + digestOf(t, coreOS)}

	var nodes []string
	for _, payload := range s.Payloads {
		payload.Version = strings.NewReplacer("4.1.", "4.16.", "4.2.", "4.17.", "4.3.", "4.18.").Replace(payload.Version)
		payload.Images = append(slices.DeleteFunc(slices.Clone(payload.Images), func(c rig.Component) bool { return c.Source == "" }), system)
		image := payload.Image()
		registry.Push(t, releaseRepository+":"+payload.Version+"-x86_64", image)
		nodes = append(nodes, fmt.Sprintf(`{"version": %q, "payload": "%s/%s@%s"}`, payload.Version, registry.Host, releaseRepository, digestOf(t, image)))
	}
	okd := s.Payloads[0]
	okd.Version = "4.18.0-okd-scos.1"
	registry.Push(t, "okd/scos-release:"+okd.Version, okd.Image())
	return registry, `{"nodes": [` + strings.Join(nodes, ",") + `], "edges": [[0, 1]]}`
}

// servePublishers serves an update graph and a small copy of each feed, and returns the URL.
func servePublishers(t *testing.T, advisories, graph string) string {
	vex := rig.CSAF{ID: "CVE-2025-3333", Rows: []rig.CSAFRow{{Status: "known_affected", Product: rig.RHEL("9"), PURLs: rig.RPMs("", "kernel", "kernel")}}}
	const notes = "# Red Hat OpenShift Container Platform 4.17 release notes\n\n" +
		"## RHBA-2025:1001 - Red Hat OpenShift Container Platform 4.17.1 bug fix update\n\n" +
		"### Bug fixes\n\n* Previously, large packets were lost. With this release, they arrive. (OCPBUGS-151)\n"
	return rig.Serve(t, http.FileServerFS(fstest.MapFS{
		"graph":                      {Data: []byte(graph)},
		"vulndb.zip":                 {Data: pack(t, zip.NewWriter, os.DirFS(advisories))},
		"graph-data.tar":             {Data: pack(t, tar.NewWriter, os.DirFS("../../testdata/demo/published/graph-data"))},
		"ocp-4-17-release-notes.txt": {Data: []byte(notes)},
		"vex/archive_latest.txt":     {Data: []byte("vex.tar")},
		"vex/vex.tar":                {Data: pack(t, tar.NewWriter, fstest.MapFS{vex.Path(): {Data: vex.JSON()}})},
		"vex/changes.csv":            {},
	}))
}

type archiveWriter interface {
	AddFS(fs.FS) error
	Close() error
}

func pack[W archiveWriter](t *testing.T, newWriter func(io.Writer) W, files fs.FS) []byte {
	var packed bytes.Buffer
	archive := newWriter(&packed)
	rig.Must(t, errors.Join(archive.AddFS(files), archive.Close()))
	return packed.Bytes()
}

// addCorpus adds the feeds to a copy of an index of the series, and writes the files
// that are about its releases.
func (site *manualSite) addCorpus(t *testing.T, series string) {
	_, corpus := rig.Corpus(t)
	site.corpus = filepath.Join(t.TempDir(), "index")
	rig.Must(t, os.CopyFS(site.corpus, os.DirFS(series)))
	reldex(t, 0, site.corpus, "ingest", "--offline", corpus+"/advisories", corpus+"/rpms", corpus+"/graph-data", corpus+"/notes")

	withPullSpecs := regexp.MustCompile(`IMAGE\([a-z-]+\)`).ReplaceAllStringFunc(readFile(t, "../../testdata/manual.txtar"), func(placeholder string) string {
		image := strings.TrimSuffix(strings.TrimPrefix(placeholder, "IMAGE("), ")")
		return strings.TrimSpace(reldex(t, 0, site.corpus, "info", "4.17.20", "--image-for", image))
	})
	for _, file := range txtar.Parse([]byte(withPullSpecs)).Files {
		writeFileAt(t, filepath.Join(site.files, file.Name), string(file.Data))
	}
	writeFileAt(t, site.files+"/last-week.json", reldex(t, 0, site.corpus, "fleet", site.files+"/clusters", "-o", "json"))
	writeFileAt(t, site.files+"/acs-report.zip", string(pack(t, zip.NewWriter, os.DirFS(site.files+"/scans"))))
}

// addComponentImages pushes two releases whose images can be read. The second has a newer Go and a newer glibc.
func (site *manualSite) addComponentImages(t *testing.T, registry *rig.Registry) {
	built := rig.GoProgram(t)
	for _, r := range []struct{ version, goVersion, glibc string }{{"4.16.0", "go1.22.7", "100.el9"}, {"4.16.1", "go1.22.9", "100.el9_4.2"}} {
		base := rig.Layer(
			rig.LayerFile{Name: "etc/os-release", Content: []byte("ID=rhel\nVERSION_ID=9.4\n")},
			rig.LayerFile{Name: "var/lib/rpm/rpmdb.sqlite", Content: rig.RPMDatabase(t,
				rig.Package{"glibc", "0", "2.34", r.glibc, "x86_64"}, rig.Package{"openssl-libs", "1", "3.0.7", "27.el9", "x86_64"})})
		cli := rig.ComponentImage("openshift/ose-cli-rhel9", base, programLayer("usr/bin/oc", rig.Restamp(built, r.goVersion)))
		pushRelease(t, registry, rig.Payload{Version: r.version}, map[string]v1.Image{"cli": cli})
	}
	writeFileAt(t, site.files+"/oc", string(rig.Restamp(built, "go1.22.7")))
	writeFileAt(t, site.files+"/GO-2024-0001.json", `{"schema_version": "1.3.1", "id": "GO-2024-0001", "modified": "2025-01-01T00:00:00Z",
		"summary": "An example of a flaw in Go's runtime", "affected": [{"package": {"name": "stdlib", "ecosystem": "Go"},
		"ecosystem_specific": {"imports": [{"path": "runtime"}]}, "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "1.22.9"}]}]}]}`)
}
