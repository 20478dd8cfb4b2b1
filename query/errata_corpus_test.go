package query_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// TestErrataOnTheCorpus reads no history: the vendor's word must stand without it.
func TestErrataOnTheCorpus(t *testing.T) {
	_, unpacked := rig.Corpus(t)
	dir := t.TempDir()
	sources := []string{filepath.Join(unpacked, "advisories", "redhat"), filepath.Join(unpacked, "rpms", "4.16"), filepath.Join(unpacked, "rpms", "4.17")}
	for _, version := range []string{"4.13.41", "4.14.23", "4.15.0", "4.16.0", "4.16.38", "4.17.6", "4.17.7", "4.17.31"} {
		sources = append(sources, "file://series/release:"+version+"-x86_64")
	}
	indexed.Write(t, dir, func(w *index.Writer) error {
		_, err := ingest.Sources(t.Context(), w, sources, ingest.Options{Offline: true, Dir: filepath.Join(unpacked, "images")})
		return err
	})
	w := &world{t: t, ix: indexed.Open(t, dir)}

	for id, size := range map[string][2]int{"RHSA-2024:2049": {3, 0}, "RHSA-2024:2054": {1, 0}, "RHSA-2023:7201": {4, 5}, "RHSA-2024:0041": {17, 1320}, "RHSA-2025:3301": {9, 36}} {
		erratum := w.which(id, "").Erratum
		if got := [2]int{len(erratum.CVEs), len(erratum.Bugs)}; got != size {
			t.Errorf("%s has %v CVEs and bugs, want %v", id, got, size)
		}
		for _, cve := range erratum.CVEs {
			isVendors := func(c query.Component) bool {
				return c.Basis == "vendor" && c.Status == query.ImageFixed && c.Advisory == id
			}
			if components := w.which(cve.ID, id).In.Components; !slices.ContainsFunc(components, isVendors) {
				t.Errorf("%s in %s: %v", cve.ID, erratum.Release, components)
			}
		}
		for _, bug := range erratum.Bugs {
			if in := w.which(bug, id).In; in.Status != query.Present || in.Vendor.Source != id {
				t.Errorf("%s in %s: %+v", bug, erratum.Release, in)
			}
		}
	}
	w.expectIn("CVE-2022-48804", "4.17.6", query.Absent, "4.17.7")
	w.expectIn("CVE-2022-48804", "4.17.31", query.Present, "")
	if c := w.which("CVE-2022-48804", "4.17.7").In.Components[0]; c.Status != query.ImageFixed || c.Advisory != "RHSA-2024:10771" {
		t.Errorf("the kernel of 4.17.7: %+v", c)
	}
}
