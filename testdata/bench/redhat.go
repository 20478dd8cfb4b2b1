//go:build unix

package main

import (
	"archive/tar"
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
)

// redHat times the reading of an archive like Red Hat's, and weighs the corpus's lists of RPMs.
func (b *bench) redHat(size int64) {
	bundle := filepath.Join(b.work, "bundle")
	run(b.on("redhat", "ingest", "--offline", filepath.Join(b.unpacked, "rpms"))...)
	run(b.on("redhat", "export", bundle)...)
	b.row("lists of RPMs in a bundle", fmt.Sprintf("%d KB", must(os.Stat(bundle)).Size()/1000))

	archive := filepath.Join(b.work, "csaf.tar.zst")
	size = b.writeCSAF(archive, size)
	c := run(b.on("redhat", "ingest", "--offline", archive)...)
	b.row("ingest "+megabytes(size)+" of CSAF", short(c.time), megabytes(int64(float64(size)/c.time.Seconds()))+" a second", megabytes(c.memory))
}

// writeCSAF packs copies of the corpus's files until they come to some size. Each copy has
// ids and digests of its own, and all concern OpenShift or RHEL, so all are kept.
func (b *bench) writeCSAF(path string, size int64) (written int64) {
	f := must(os.Create(path))
	compressor := must(zstd.NewWriter(f, zstd.WithEncoderLevel(zstd.SpeedFastest)))
	archive := tar.NewWriter(compressor)
	originals := must(filepath.Glob(filepath.Join(b.unpacked, "advisories", "redhat", "*.json")))
	for round := 0; written < size; round++ {
		for _, original := range originals {
			text := must(os.ReadFile(original))
			for _, id := range []string{"CVE-", "RHSA-", "@sha256:"} {
				renumber(text, id, round)
			}
			check(archive.WriteHeader(&tar.Header{Name: fmt.Sprint(round, "/", filepath.Base(original)), Size: int64(len(text)), Mode: 0o644}))
			written += int64(must(archive.Write(text)))
		}
	}
	check(archive.Close())
	check(compressor.Close())
	check(f.Close())
	return written
}

// renumber overwrites the three characters after each prefix, which makes CVE-2024 into CVE-3004.
func renumber(text []byte, prefix string, round int) {
	for found := round > 0; found; {
		_, text, found = bytes.Cut(text, []byte(prefix))
		copy(text, fmt.Sprint(300+round))
	}
}
