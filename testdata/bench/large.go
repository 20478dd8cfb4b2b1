//go:build unix

package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/reldex/reldex/testdata/rig"
)

// A product is the size of a generated site.
type product struct {
	name      string
	perStream int // versions, each on five architectures
	commits   int // a tenth of them in the first repository
}

const (
	streams      = 26
	images       = 190
	repos        = 150
	markedStream = 20 // the first repository's fix for markedBug goes back from this stream
	markedBug    = "OCPBUGS-1"
)

// againstLarge compares an index of 13,000 releases and 3 million commits with
// the corpus's, and with one of its own make at a tenth of the size.
func (b *bench) againstLarge() {
	host, stop := b.serveCorpus()
	corpus := b.backfill(3, "index", host)
	stop()
	tenth, large := b.backfillProduct(product{"tenth", 10, 300_000}), b.backfillProduct(product{"large", 100, 3_000_000})

	b.row("WORK", "CORPUS", "TENTH", "LARGE", "TO CORPUS", "TO TENTH")
	compare(b, "backfill", short, corpus.time, tenth.time, large.time)
	compare(b, "  its memory", megabytes, corpus.memory, tenth.memory, large.memory)
	compare(b, "size of the index", megabytes, sizeOf(b.work+"/index"), sizeOf(b.work+"/tenth"), sizeOf(b.work+"/large"))
	for _, work := range [][2][]string{
		{{"changelog", "4.17.2", "4.17.3"}, {"changelog", "4.17.2-x86_64", "4.17.3-x86_64"}},
		{{"which", "OCPBUGS-56568"}, {"which", markedBug}},
		{{"search", "ksm", "deny", "list", "typo"}, {"search", word(40), word(400), word(900), word(4000)}},
	} {
		compare(b, work[0][0], short, timeOf(101, b.on("index", work[0]...)...), timeOf(101, b.on("tenth", work[1]...)...), timeOf(101, b.on("large", work[1]...)...))
	}
}

func compare[T time.Duration | int64](b *bench, work string, text func(T) string, corpus, tenth, large T) {
	b.row(work, text(corpus), text(tenth), text(large), ratio(large, corpus), ratio(large, tenth))
}

func (b *bench) backfillProduct(p product) cost {
	site := filepath.Join(b.work, p.name+"-site")
	if _, err := os.Stat(site + "/tags"); err != nil {
		p.generate(site)
	}
	server := httptest.NewServer(serveLarge(site))
	defer server.Close()
	return b.backfill(1, p.name, strings.TrimPrefix(server.URL, "http://"))
}

// generate writes what a registry and a git server would send.
func (p product) generate(site string) {
	check(os.MkdirAll(site, 0o755))
	pins := make([][streams][]string, repos)
	for i := range pins {
		if i == 0 {
			pins[i] = writeRepo(site, i, p.commits/10)
		} else {
			pins[i] = writeRepo(site, i, p.commits/10*9/(repos-1))
		}
	}
	var tags []string
	for stream := range streams {
		for z := range p.perStream {
			for a, arch := range []string{"x86_64", "aarch64", "s390x", "ppc64le", "multi"} {
				payload := rig.Payload{Version: fmt.Sprintf("4.%d.%d", stream, z), Arch: []string{"amd64", "arm64", "s390x", "ppc64le", "multi"}[a]}
				for i := range images {
					// A fifth of the repositories change in a release, and an eighth of the images are rebuilt.
					line := pins[i%repos][stream]
					payload.Images = append(payload.Images, rig.Component{
						Name: fmt.Sprint("image-", word(i)), Source: fmt.Sprint("https://github.com/large/repo-", i%repos),
						Commit: line[max(0, z-(z+i%repos)%5)*len(line)/p.perStream], Build: a + 5*((z+i)/8),
					})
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
	packed := must(gzip.NewWriterLevel(&layer, gzip.BestSpeed))
	archive := tar.NewWriter(packed)
	for name, content := range payload.Files() {
		check(archive.WriteHeader(&tar.Header{Name: "release-manifests/" + name, Size: int64(len(content))}))
		must(archive.Write(content))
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

// serveLarge serves a site. It sends each repository whole, whatever is asked for.
func serveLarge(site string) http.Handler {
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
