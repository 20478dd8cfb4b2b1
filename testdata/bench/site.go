//go:build unix

package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/reldex/reldex/testdata/rig"
)

// A product is the size of a generated site.
type product struct {
	name      string
	perStream int // versions
	arches    int // of each version, up to five
	repos     int
	commits   int // of all repositories together
	// manifests, if set, gives a release's files besides image-references and release-metadata.
	manifests func(version string) map[string][]byte
}

const (
	streams      = 26
	images       = 190
	markedStream = 20 // the first repository's fix for markedBug goes back from this stream
	markedBug    = "OCPBUGS-1"
)

// commitsOf returns the size of a repository. The first of several has a tenth of all commits.
func (p product) commitsOf(repo int) int {
	switch {
	case p.repos == 1:
		return p.commits
	case repo == 0:
		return p.commits / 10
	}
	return p.commits / 10 * 9 / (p.repos - 1)
}

func (b *bench) siteOf(p product) string { return filepath.Join(b.work, p.name+"-site") }

// backfillProduct fills the index that has a product's name. It generates the site, unless -keep has left it.
func (b *bench) backfillProduct(p product) cost {
	site := b.siteOf(p)
	if _, err := os.Stat(site + "/tags"); err != nil {
		p.generate(site)
	}
	server := httptest.NewServer(serveSite(site))
	defer server.Close()
	return b.backfill(1, p.name, strings.TrimPrefix(server.URL, "http://"), "--no-modules")
}

// generate writes what a registry and a git server would send.
func (p product) generate(site string) {
	check(os.MkdirAll(site, 0o755))
	pins := make([][streams][]string, p.repos)
	for i := range pins {
		pins[i] = writeRepo(site, i, p.commitsOf(i))
	}
	var tags []string
	for stream := range streams {
		for z := range p.perStream {
			for a, arch := range []string{"x86_64", "aarch64", "s390x", "ppc64le", "multi"}[:p.arches] {
				payload := rig.Payload{Version: fmt.Sprintf("4.%d.%d", stream, z), Arch: []string{"amd64", "arm64", "s390x", "ppc64le", "multi"}[a]}
				for i := range images {
					// A fifth of the repositories change in a release, and an eighth of the images are rebuilt.
					line := pins[i%p.repos][stream]
					payload.Images = append(payload.Images, rig.Component{
						Name: fmt.Sprint("image-", word(i)), Source: fmt.Sprint("https://github.com/large/repo-", i%p.repos),
						Commit: line[max(0, z-(z+i%p.repos)%5)*len(line)/p.perStream], Build: a + 5*((z+i)/8),
					})
				}
				if p.manifests != nil {
					payload.Extra = p.manifests(payload.Version)
				}
				tags = append(tags, payload.Version+"-"+arch)
				writeImage(site, tags[len(tags)-1], payload)
			}
		}
	}
	check(os.WriteFile(site+"/tags", fmt.Appendf(nil, `{"tags":%s}`, must(json.Marshal(tags))), 0o644))
}

func writeImage(site, tag string, payload rig.Payload) {
	var layer bytes.Buffer
	packed := gzip.NewWriter(&layer)
	archive := tar.NewWriter(packed)
	files := payload.Files()
	for _, name := range slices.Concat([]string{"image-references", "release-metadata"}, slices.Sorted(maps.Keys(payload.Extra))) {
		check(archive.WriteHeader(&tar.Header{Name: "release-manifests/" + name, Size: int64(len(files[name]))}))
		must(archive.Write(files[name]))
	}
	check(archive.Close())
	check(packed.Close())
	blob := func(kind string, content []byte) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(content))
		check(os.WriteFile(filepath.Join(site, digest), content, 0o644))
		return fmt.Sprintf(`{"mediaType":"application/vnd.oci.image.%s","digest":%q,"size":%d}`, kind, digest, len(content))
	}
	config := fmt.Appendf(nil, `{"architecture":%q,"os":"linux","config":{"Labels":{"io.openshift.release":%q}}}`, payload.Arch, payload.Version)
	check(os.WriteFile(filepath.Join(site, tag), fmt.Appendf(nil, `{"schemaVersion":2,"mediaType":"application/vnd.oci.image.manifest.v1+json","config":%s,"layers":[%s]}`,
		blob("config.v1+json", config), blob("layer.v1.tar+gzip", layer.Bytes())), 0o644))
}

// serveSite serves a site. It sends each repository whole, whatever is asked for.
func serveSite(site string) http.Handler {
	mux := http.NewServeMux()
	file := func(pattern, kind string, name func(*http.Request) string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			must(io.Copy(io.Discard, r.Body))
			w.Header().Set("Content-Type", kind)
			http.ServeFile(w, r, filepath.Join(site, filepath.Base(name(r))))
		})
	}
	named := func(suffix string) func(*http.Request) string {
		return func(r *http.Request) string { return r.PathValue("name") + suffix }
	}
	mux.HandleFunc("/v2/{$}", func(http.ResponseWriter, *http.Request) {})
	file("/v2/series/release/tags/list", "application/json", named("tags"))
	file("/v2/series/release/manifests/{name}", "application/vnd.oci.image.manifest.v1+json", named(""))
	file("/v2/series/release/blobs/{name}", "application/octet-stream", named(""))
	file("/git/large/{name}/info/refs", "application/x-git-upload-pack-advertisement", named(".refs"))
	file("/git/large/{name}/git-upload-pack", "application/x-git-upload-pack-result", named(".pack"))
	return mux
}
