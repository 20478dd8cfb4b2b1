package query_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// publish indexes the world, with an operating system in each release, and some more files.
func (w *world) publish(lists map[string]string, documents ...rig.CSAF) {
	dir, files := w.t.TempDir(), w.t.TempDir()
	for i, p := range w.payloads {
		p.Images = append(slices.Clone(p.Images), rig.Component{Name: "rhel-coreos", Build: i})
		p.WriteDir(filepath.Join(files, fmt.Sprint(i)))
	}
	for version, kernel := range lists {
		list := "redhat-release-9.4-1.el9.x86_64\nNetworkManager-1.46.0-1.el9.x86_64\nkernel-core-5.14.0-" + kernel + ".el9_4.x86_64\n"
		rig.Must(w.t, os.WriteFile(filepath.Join(files, version+".txt"), []byte(list), 0o644))
	}
	for _, d := range documents {
		rig.Must(w.t, os.WriteFile(filepath.Join(files, filepath.Base(d.Path())), d.JSON(), 0o644))
	}
	indexed.Ingest(w.t, dir, w.gitDir, files)
	w.ix = indexed.Open(w.t, dir)
}

// expectImages compares a release's components with a list such as "a fixed by vendor".
func (w *world) expectImages(subject, release, want string) {
	w.t.Helper()
	var got []string
	for _, c := range w.which(subject, release).In.Components {
		got = append(got, fmt.Sprint(c.Image, " ", c.Status, " by ", c.Basis))
	}
	if strings.Join(got, ", ") != want {
		w.t.Errorf("%s in %s: got %q, want %q", subject, release, got, want)
	}
}

func erratumOf(version string, bugs []string, rows ...rig.CSAFRow) rig.CSAF {
	for i := range rows {
		rows[i].Product = rig.OpenShift("4.1")
	}
	return rig.CSAF{ID: "RHSA-2026:0001", Title: "OpenShift Container Platform " + version + " security update", Bugs: bugs, Rows: rows}
}

var otherDigest = "sha256:" + strings.Repeat("7", 64)

func TestImagesAreJoinedByDigestElseByCommit(t *testing.T) {
	w := newWorld(t)
	own := w.release("4.1.1")
	own.Images = append(own.Images, rig.Component{Name: "b-tools", Source: own.Images[1].Source, Commit: own.Images[1].Commit})
	a, b := own.Images[0], own.Images[1]
	w.release("4.1.2")
	fixed := func(cve, name, digest, commit string) rig.CSAFRow {
		return rig.CSAFRow{CVE: cve, Status: "fixed", PURLs: []string{rig.ImagePURL(name, digest, commit)}}
	}
	onlyInVEX := rig.CSAF{ID: "CVE-2026-0005", Rows: []rig.CSAFRow{
		{Status: "fixed", Product: rig.OpenShift("4.1"), Erratum: "RHBA-2026:0002", PURLs: []string{rig.ImagePURL("ose-tools", own.Images[2].Digest(), "")}},
		{Status: "known_not_affected", Product: rig.OpenShift("4"), PURLs: []string{rig.ImagePURL("ose-a-rhel8", "", "")}},
	}}
	w.publish(nil, onlyInVEX, erratumOf("4.1.1", nil,
		fixed("CVE-2026-0001", "ose-unlike", a.Digest(), "0000000"),
		rig.CSAFRow{CVE: "CVE-2026-0001", Status: "known_not_affected", PURLs: []string{rig.ImagePURL("ose-b-tools-rhel9", otherDigest, b.Commit)}},
		fixed("CVE-2026-0002", "ose-b-rhel9", otherDigest, b.Commit),
		fixed("CVE-2026-0003", "rhcos", otherDigest, ""),
		fixed("CVE-2026-0004", "ose-a", otherDigest, "0000000"),
	))
	w.expect("CVE-2026-0001", "4.1.1")
	w.expectImages("CVE-2026-0001", "4.1.0", "a affected by vendor")
	w.expectImages("CVE-2026-0001", "4.1.2", "a fixed by vendor")
	w.expectImages("CVE-2026-0001", "4.2.0", "")
	w.expectImages("CVE-2026-0002", "4.1.1", "b fixed by vendor")
	w.expectImages("CVE-2026-0003", "4.1.1", "rhel-coreos fixed by vendor")
	w.expectImages("CVE-2026-0004", "4.1.1", "ose-a fixed by vendor")
	w.expectImages("CVE-2026-0005", "4.1.1", "b-tools fixed by vendor, a not_affected by vendor")

	for pair, want := range map[[2]string]int{{"4.1.0", "4.1.1"}: 5, {"4.1.1", "4.1.2"}: 0, {"4.1.0", "4.2.0"}: 0} {
		list, err := query.CVEs(t.Context(), w.index(), pair[0], pair[1], query.CVEOptions{})
		if rig.Must(t, err); len(list.Closed) != want || len(list.Opened) > 0 {
			t.Errorf("%s closes %v, and opens %v", pair, list.Closed, list.Opened)
		}
	}
}

func TestAHoleInTheListsIsUnknownOnlyWhereTheFixCame(t *testing.T) {
	w := newWorld(t)
	for z := range 6 {
		w.release(fmt.Sprint("4.1.", z+1))
	}
	fixes := func(cve, severity string) rig.CSAFRow {
		return rig.CSAFRow{CVE: cve, Severity: severity, Status: "fixed", Product: rig.EUS("9.4"), PURLs: rig.RPMs("5.14.0-10.el9_4", "kernel", "kernel-core")}
	}
	w.publish(map[string]string{"4.1.1": "9", "4.1.3": "10", "4.1.5": "11"},
		rig.CSAF{ID: "RHSA-2026:0001", Rows: []rig.CSAFRow{fixes("CVE-2026-0001", "Low"), fixes("CVE-2026-0002", "Critical")}})

	for _, subject := range []string{"CVE-2026-0001", "rhsa-2026:0001", "kernel-core-5.14.0-10.el9_4.x86_64"} {
		w.expect(subject, "4.1.3, 4.2 unknown")
		for z, status := range []query.Standing{query.Absent, query.Absent, query.Unknown} {
			w.expectIn(subject, fmt.Sprint("4.1.", z), status, "4.1.3")
		}
		w.expectIn(subject, "4.1.4", query.Present, "")
		if gaps := w.which(subject, "4.1.2").Gaps; len(gaps) != 1 || !strings.Contains(gaps[0].Remedy, "--rpms") {
			t.Errorf("%s has the gaps %v", subject, gaps)
		}
	}
	w.expectIn("networkmanager-1.46", "4.1.1", query.Present, "")
	w.expect("no-such-package-1.0", "")

	list, err := query.CVEs(t.Context(), w.index(), "", "4.1.1", query.CVEOptions{Open: true, Severity: "High"})
	if rig.Must(t, err); len(list.Open) != 1 || list.Open[0].ID != "CVE-2026-0002" {
		t.Errorf("open are %v", list.Open)
	}
}

func TestAListedBugIsInItsReleaseUntilARevert(t *testing.T) {
	w := newWorld(t)
	undone := w.a.Merge("release-4.1", 1, "undone", "OCPBUGS-2: Mend it", patch("Mend it"))
	w.release("4.1.1")
	w.b.Merge("release-4.1", 2, "late", "OCPBUGS-3: Mend that", patch("Mend that"))
	w.release("4.1.2")
	w.a.Merge("release-4.1", 3, "undo", "Take it out", undo(undone))
	w.release("4.1.3")
	mends := rig.CSAFRow{CVE: "CVE-2026-0001", Status: "fixed", PURLs: []string{rig.ImagePURL("rhcos", otherDigest, "")}}
	w.publish(nil, erratumOf("4.1.1", []string{"OCPBUGS-1", "OCPBUGS-2", "OCPBUGS-3"}, mends))

	if answer := w.expect("OCPBUGS-1", "4.1.1"); answer.NotSearched != "" || answer.Streams[0].Vendor.Source != "RHSA-2026:0001" {
		t.Errorf("with no commit: %+v", answer)
	}
	w.expectIn("OCPBUGS-1", "4.1.0", query.Absent, "4.1.1")
	w.expectIn("OCPBUGS-1", "4.1.3", query.Present, "")
	w.expectIn("OCPBUGS-1", "4.2.0", query.Absent, "")
	w.expect("OCPBUGS-2", "4.1 reverted")
	w.expectIn("OCPBUGS-2", "4.1.2", query.Present, "")
	w.expect("OCPBUGS-3", "4.1.2")
	if in := w.which("OCPBUGS-3", "4.1.1").In; !in.Disputed || in.Vendor.History != query.Absent || len(in.Awaited) != 1 {
		t.Errorf("the disagreement is not shown: %+v", in.Grounds)
	}
	if e := w.expect("RHSA-2026:0001", "4.1.1").Erratum; len(e.CVEs) != 1 || len(e.Bugs) != 3 {
		t.Errorf("the erratum is %+v", e)
	}
}

func TestAPayloadsErratumNamesItsRelease(t *testing.T) {
	const address = "https://access.redhat.com/errata/RHBA-2026:7399"
	w := newWorld(t)
	w.a.Merge("release-4.1", 1, "fix", "OCPBUGS-7399: Mend it", patch("Mend it"))
	w.release("4.1.1").Errata = address
	for _, name := range []string{address, "RHBA-2026:7399", " rhba-2026:7399 "} {
		w.expect(name, "4.1.1")
		w.expectIn(name, "4.1.0", query.Absent, "4.1.1")
		if found, err := query.Resolve(w.index(), name, ""); err != nil || found.Version != "4.1.1" {
			t.Errorf("%q is %s, %v", name, found.Version, err)
		}
		if results, err := query.Search(t.Context(), w.index(), name, query.SearchOptions{}); err != nil || len(results.Hits) > 0 || results.Erratum == nil {
			t.Errorf("a search for %q gives %+v, %v", name, results, err)
		}
	}
	if answer := w.expect("RHSA-2026:9999", ""); !strings.Contains(answer.NotSearched, "--feed redhat") {
		t.Errorf("an unknown erratum: %q", answer.NotSearched)
	}
}
