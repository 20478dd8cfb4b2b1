package index_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

func importInto(t *testing.T, dir string, bundle []byte) (index.Bundle, error) {
	w, err := index.OpenWriter(t.Context(), dir, index.WriterOptions{})
	rig.Must(t, err)
	defer w.Close()
	imported, err := w.ImportAll(t.Context(), oneBundle(bytes.NewReader(bundle)), index.ImportOptions{})
	if err != nil {
		return index.Bundle{}, err
	}
	return imported[0], w.Publish(t.Context())
}

func oneBundle(content io.Reader) []index.NamedBundle {
	return []index.NamedBundle{{Name: "bundle", Reader: content}}
}

func since(bundle []byte) index.ExportOptions {
	return index.ExportOptions{Since: io.NewSectionReader(bytes.NewReader(bundle), 0, int64(len(bundle)))}
}

func TestBundlesRoundTrip(t *testing.T) {
	_, source := whole(t)
	bundle := indexed.Export(t, source, index.ExportOptions{})
	_, partial := half(t)
	for _, dir := range []string{t.TempDir(), partial} {
		imported, err := importInto(t, dir, bundle)
		if err != nil || imported.SHA256 != fmt.Sprintf("%x", sha256.Sum256(bundle)) {
			t.Fatal(imported, err)
		}
		if !bytes.Equal(indexed.Export(t, dir, index.ExportOptions{}), bundle) || indexed.MustAnswer(t, dir) != indexed.MustAnswer(t, source) {
			t.Error("the copy differs")
		}
		ix := indexed.Open(t, dir)
		if _, err := importInto(t, dir, bundle); err != nil || ix.Replaced() {
			t.Errorf("a second import changed the index: %v", err)
		}
	}
}

func TestDeltasChain(t *testing.T) {
	s, source := half(t)
	first := indexed.Export(t, source, index.ExportOptions{})
	indexed.Ingest(t, source, s.GitDir, filepath.Join(s.ReleaseDir, "4.1.1"))
	second := indexed.Export(t, source, since(first))
	indexed.Ingest(t, source, s.GitDir, s.ReleaseDir)
	third := indexed.Export(t, source, since(second))

	dir := t.TempDir()
	for _, step := range []struct{ bundle, needs []byte }{{second, first}, {first, nil}, {third, second}, {second, nil}, {third, nil}, {first, nil}} {
		imported, err := importInto(t, dir, step.bundle)
		if step.needs == nil {
			rig.Must(t, err)
		} else if !errors.Is(err, index.ErrNoBase) || !strings.Contains(err.Error(), fmt.Sprintf("%x", sha256.Sum256(step.needs))) {
			t.Errorf("a delta without its base: %v", err)
		}
		if err == nil && bytes.Equal(step.bundle, third) && (imported.Commits != 0 || imported.Releases != 6) {
			t.Errorf("the last delta has more than what is new: %+v", imported)
		}
	}
	if indexed.Open(t, dir); indexed.MustAnswer(t, dir) != indexed.MustAnswer(t, source) {
		t.Error("the deltas do not add up to the whole")
	}

	emptied := t.TempDir()
	_, err := importInto(t, emptied, first)
	rig.Must(t, err)
	indexed.Write(t, emptied, func(w *index.Writer) error {
		_, err := w.Remove(func(index.Summary) bool { return true })
		return err
	})
	if _, err := importInto(t, emptied, second); !errors.Is(err, index.ErrNoBase) {
		t.Errorf("a delta whose base was removed: %v", err)
	}

	_, sameContent := half(t)
	if _, err := importInto(t, sameContent, second); err != nil {
		t.Errorf("a base that came another way is not accepted: %v", err)
	}
}

func TestADeltaFollowsOneThatAddedNothing(t *testing.T) {
	advise := func(dir string, numbers ...int) {
		indexed.Write(t, dir, func(w *index.Writer) error {
			var advisories []fact.Advisory
			for _, n := range numbers {
				advisories = append(advisories, fact.Advisory{ID: fmt.Sprintf("GO-2026-%04d", n), Summary: "Slow parsing"})
			}
			_, err := w.AddAdvisories(advisories...)
			return err
		})
	}
	var published, local []int // enough to be listed in groups, and some between them
	for n := range 1200 {
		published = append(published, 2*n)
		local = append(local, 2*n+1)
	}
	s, source := half(t)
	advise(source, published...)
	first := indexed.Export(t, source, index.ExportOptions{})
	empty := indexed.Export(t, source, since(first))
	indexed.Ingest(t, source, s.GitDir, s.ReleaseDir)

	site := t.TempDir()
	mustImport(t, site, first)
	mustImport(t, site, empty)
	advise(site, local[:100]...)
	mustImport(t, site, indexed.Export(t, source, since(empty)))
	if got, want := len(indexed.Open(t, site).Releases()), len(s.Payloads); got != want {
		t.Errorf("the site has %d releases, want %d", got, want)
	}
}

func TestExportNarrowsByVersion(t *testing.T) {
	_, source := whole(t)
	versions, err := release.ParseVersions("4.1")
	rig.Must(t, err)
	dir := t.TempDir()
	_, err = importInto(t, dir, indexed.Export(t, source, index.ExportOptions{Versions: versions}))
	rig.Must(t, err)
	ix := indexed.Open(t, dir)
	// The original of a backport is on the default branch, and must come too.
	if originals, err := ix.Naming("OCPBUGS-101"); len(ix.Releases()) != 3 || len(originals) != 1 {
		t.Errorf("got %d releases and %v, %v", len(ix.Releases()), originals, err)
	}
}

// seal makes a bundle with a good checksum around any records.
func seal(t testing.TB, records io.Reader) []byte {
	bundle := bytes.NewBufferString("reldex bundle format 2\n")
	packer, err := zstd.NewWriter(bundle, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	rig.Must(t, err)
	_, err = io.Copy(packer, records)
	rig.Must(t, errors.Join(err, packer.Close()))
	sum := sha256.Sum256(bundle.Bytes())
	return append(bundle.Bytes(), sum[:]...)
}

func TestBundleBombsAreRefused(t *testing.T) {
	inventory := []byte{'i', 3, 0, 0, 0}
	for name, records := range map[string][]byte{
		"a huge record":  binary.AppendUvarint(append(inventory, 'r'), 1<<40),
		"endless trivia": append(inventory, bytes.Repeat(append([]byte{'p', 0x85, 0x80, 0x40, 0x80, 0x80, 0x80, 0x01}, make([]byte, 1<<20+1)...), 64)...),
	} {
		if _, err := importInto(t, t.TempDir(), seal(t, bytes.NewReader(records))); !errors.Is(err, index.ErrBadBundle) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzImport(f *testing.F) {
	s, dir := sample.Write(f.TempDir()), f.TempDir()
	indexed.Ingest(f, dir, s.GitDir, filepath.Join(s.ReleaseDir, "4.1.0"))
	_, packed, _ := bytes.Cut(indexed.Export(f, dir, index.ExportOptions{}), []byte("\n"))
	unpacker, err := zstd.NewReader(nil)
	rig.Must(f, err)
	records, err := unpacker.DecodeAll(packed[:len(packed)-sha256.Size], nil)
	rig.Must(f, err)
	f.Add(records)
	f.Fuzz(func(t *testing.T, records []byte) {
		dir := t.TempDir()
		if _, err := importInto(t, dir, seal(t, bytes.NewReader(records))); err != nil && !errors.Is(err, index.ErrBadBundle) && !errors.Is(err, index.ErrNoBase) {
			t.Errorf("an error that does not blame the bundle: %v", err)
		}
		indexed.Open(t, dir)
	})
}

func mustImport(t *testing.T, dir string, bundle []byte) index.Bundle {
	t.Helper()
	imported, err := importInto(t, dir, bundle)
	rig.Must(t, err)
	return imported
}

func TestASkippedDeltaIsRefused(t *testing.T) {
	release := func(version, arch, errata string) func(*index.Writer) error {
		return addRelease(&index.Release{Summary: index.Summary{Version: version, Arch: arch, Errata: errata, Form: index.FormReferences}})
	}
	s := sample.Write(t.TempDir())
	tip, _ := git.ParseHash(s.Payloads[2].Images[2].Commit)
	for name, skipped := range map[string]func(*index.Writer) error{
		"another architecture": release("4.5.0", "arm64", ""),
		"a fuller record":      release("4.5.0", "amd64", "https://errata.example.com/1"),
		"a branch alone": func(w *index.Writer) error {
			return w.AddHistory(t.Context(), networkRepo, []git.Branch{{Name: "release-4.5", Tip: tip}}, func(context.Context) ([]git.Commit, error) { return nil, nil })
		},
	} {
		_, source := half(t)
		var bundles [][]byte
		var o index.ExportOptions
		for _, step := range []func(*index.Writer) error{release("4.5.0", "amd64", ""), skipped, release("4.5.1", "amd64", "")} {
			indexed.Write(t, source, step)
			bundles = append(bundles, indexed.Export(t, source, o))
			o = since(bundles[len(bundles)-1])
		}
		dir := t.TempDir()
		mustImport(t, dir, bundles[0])
		if _, err := importInto(t, dir, bundles[2]); !errors.Is(err, index.ErrNoBase) {
			t.Errorf("without %s: %v", name, err)
		}
		indexed.Write(t, dir, func(w *index.Writer) error {
			_, err := w.ImportAll(t.Context(), []index.NamedBundle{{Reader: bytes.NewReader(bundles[2])}, {Reader: bytes.NewReader(bundles[1])}}, index.ImportOptions{})
			return err
		})
		if factsOf(t, dir) != factsOf(t, source) {
			t.Errorf("%s: the deltas, last first, do not add up to the whole", name)
		}
	}
}

func TestAFailureToReadOrSpoolDoesNotBlameTheBundle(t *testing.T) {
	_, source := half(t)
	bundle := indexed.Export(t, source, index.ExportOptions{})
	for _, size := range []int{0, 10, 100} {
		indexed.Write(t, t.TempDir(), func(w *index.Writer) error {
			_, err := w.ImportAll(t.Context(), oneBundle(io.MultiReader(bytes.NewReader(bundle[:size]), iotest.ErrReader(syscall.ENOSPC))), index.ImportOptions{})
			if !errors.Is(err, syscall.ENOSPC) || errors.Is(err, index.ErrBadBundle) {
				t.Errorf("after %d bytes: %v", size, err)
			}
			return nil
		})
	}
}
