package csaf

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
)

var digest = "sha256:" + strings.Repeat("0123456789abcdef", 4)

var vex = rig.CSAF{ID: "CVE-2026-1000", Rows: []rig.CSAFRow{
	{Status: "fixed", Product: rig.RHEL("9.4"), Erratum: "RHSA-2026:0001", PURLs: slices.Concat(
		rig.RPMs("1:3.0-2.el9_4", "openssl", "openssl-libs", "openssl-debuginfo"), rig.RPMs("7.0-2.el9_4", "", "ssltool")[1:])},
	{Status: "fixed", Product: rig.EUS("9.2"), Erratum: "RHBA-2026:0002", PURLs: rig.RPMs("1:3.0-1.el9_2", "openssl")},
	{Status: "fixed", Product: rig.OpenShift("4.17"), Erratum: "RHSA-2026:0003", PURLs: []string{
		rig.ImagePURL("ose-cli", digest, "aaaaaaa"), rig.ImagePURL("ose-console", digest, "bbbbbbb"),
	}},
	{Status: "known_not_affected", Product: rig.OpenShift("4.17"), PURLs: append(rig.RPMs("1-1.el9", "runc"), rig.ImagePURL("ose-tools", digest, "aaaaaaa"))},
	{Status: "known_affected", Product: rig.OpenShift("4"), PURLs: []string{rig.ImagePURL("ose-etcd", "", "")}},
	{Status: "under_investigation", Product: rig.RHEL("8"), PURLs: rig.RPMs("", "openssl")},
	{Status: "known_affected", Product: rig.RHEL("7"), PURLs: rig.RPMs("", "openssl")},
	{Status: "known_affected", Product: rig.OpenShift("3.11"), PURLs: rig.RPMs("", "openssl")},
}}

func TestAFileIsFoldedIntoStatements(t *testing.T) {
	b, err := Parse(bytes.NewReader(vex.JSON()))
	rig.Must(t, err)
	var got []string
	for _, s := range b.Statements {
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(s.Status, s.Product, s.Erratum, s.Package, s.Binaries, s.Version, s.Image, s.Digests, s.Commit, s.WholeCommit)), " "))
	}
	want := []string{
		"1 {false 9 2 true} RHBA-2026:0002 openssl [] 1:3.0-1.el9_2 [] false",
		"1 {false 9 4 false} RHSA-2026:0001 openssl [openssl-libs] 1:3.0-2.el9_4 [] false",
		"1 {false 9 4 false} RHSA-2026:0001 ssltool [ssltool] 7.0-2.el9_4 [] false",
		"1 {true 4 17 false} RHSA-2026:0003 [] ose-cli [0123456789abcdef] aaaaaaa false",
		"1 {true 4 17 false} RHSA-2026:0003 [] ose-console [0123456789abcdef] bbbbbbb true",
		"2 {true 4 -1 false} [] ose-etcd [] false",
		"4 {false 8 -1 false} openssl [] [] false",
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestImagesAreKnownInEveryShape(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ status, purl, want string }{
		{"known_affected", "pkg:rpm/redhat/openshift4/ose-cli-rhel9?arch=src", "ose-cli-rhel9"},
		{"known_affected", "pkg:rpm/redhat/ose-installer-container?arch=src", "ose-installer-container"},
		{"known_affected", "pkg:oci/ose-cli-rhel9@" + digest, "ose-cli-rhel9"},
		{"known_not_affected", "pkg:oci/ose-cli-rhel9@" + digest, "ose-cli-rhel9"},
		{"fixed", "pkg:oci/ose-cli-rhel9?tag=1764871234", "ose-cli-rhel9"},
		{"fixed", "pkg:generic/redhat/rhcos@4.19.9.6.202602252137?arch=x86_64", "rhcos"},
		{"known_affected", "pkg:rpm/redhat/nodejs:18/npm", ""},
		{"known_affected", "pkg:rpm/redhat/systemd-container", ""},
	} {
		file := rig.CSAF{ID: vex.ID, Rows: []rig.CSAFRow{{Status: c.status, Product: rig.OpenShift("4.19"), PURLs: []string{c.purl}}}}
		b, err := Parse(bytes.NewReader(file.JSON()))
		if err != nil || len(b.Statements) != 1 || b.Statements[0].Image != c.want {
			t.Errorf("%s %s gives %+v, %v", c.status, c.purl, b.Statements, err)
		}
	}
}

func TestAFileOfVEXFeedIsKnownByItsEngine(t *testing.T) {
	t.Parallel()
	for engine, want := range map[string]bool{"CSAF Generator": true, "Red Hat SDEngine": false} {
		text := strings.Replace(string(vex.JSON()), `"tracking": {`, `"tracking": {"generator": {"engine": {"name": "`+engine+`"}},`, 1)
		if b, err := Parse(strings.NewReader(text)); err != nil || b.FromVEXFeed != want {
			t.Errorf("%s: FromVEXFeed is %v, %v", engine, b.FromVEXFeed, err)
		}
	}
}

func TestAnErratumNamesItsRelease(t *testing.T) {
	for title, want := range map[string]string{
		"Red Hat Security Advisory: OpenShift Container Platform 4.17.3 bug fix and security update": "4.17.3",
		"Red Hat Bug Fix Advisory: Red Hat OpenShift Container Platform 4.6.1 packages update":       "4.6.1",
		"Red Hat Security Advisory: Red Hat build of MicroShift 4.17.3 security update":              "",
		"Red Hat Security Advisory: Logging 5.1.0 for OpenShift Container Platform 4.8.2":            "",
	} {
		erratum := rig.CSAF{ID: "RHSA-2026:0001", Title: title, Bugs: []string{"OCPBUGS-1"}, Rows: []rig.CSAFRow{vex.Rows[2]}}
		erratum.Rows[0].CVE = vex.ID
		b, err := Parse(bytes.NewReader(erratum.JSON()))
		if hasBugs := len(b.Bugs) > 0; err != nil || b.Release != want || hasBugs != (want != "") {
			t.Errorf("%s: release %q, bugs %v, %v", title, b.Release, b.Bugs, err)
		}
	}
}

func TestChangesStayWithinTheFeed(t *testing.T) {
	for _, path := range []string{"../cve-2026-1000.json", "/cve-2026-1000.json", "http://a.test/cve-2026-1000.json", "%2e%2e/cve-2026-1000.json"} {
		if rows, err := ParseChanges(strings.NewReader(path + ",2026-01-01T00:00:00+00:00\n")); err == nil {
			t.Errorf("%s gave %v", path, rows)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(vex.JSON())
	f.Fuzz(func(t *testing.T, text []byte) {
		b, _ := Parse(bytes.NewReader(text))
		for _, cve := range b.CVEs {
			if len(cve.Statements) == 0 || int(slices.Max(cve.Statements)) >= len(b.Statements) {
				t.Errorf("%s has the statements %v of %d", cve.ID, cve.Statements, len(b.Statements))
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	_, unpacked := rig.Corpus(b)
	names, err := filepath.Glob(filepath.Join(unpacked, "advisories", "redhat", "*.json"))
	rig.Must(b, err)
	var texts [][]byte
	for _, name := range names {
		text, err := os.ReadFile(name)
		rig.Must(b, err)
		texts = append(texts, text)
	}
	b.SetBytes(int64(len(slices.Concat(texts...))))
	for b.Loop() {
		for _, text := range texts {
			_, err := Parse(bytes.NewReader(text))
			rig.Must(b, err)
		}
	}
}
