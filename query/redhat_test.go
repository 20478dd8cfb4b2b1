package query_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// A vendorSite has releases with no history, so that only Red Hat's word speaks. Release
// X.Y.Z was made in month Z+1 of 2026.
type vendorSite struct {
	*testing.T
	ix *index.Index
}

// newVendorSite takes each release's RPMs by its version. Those with none have no list.
func newVendorSite(t *testing.T, rpms map[string]string, documents ...rig.CSAF) vendorSite {
	dir, files := t.TempDir(), t.TempDir()
	write := func(name string, text []byte) { rig.Must(t, os.WriteFile(filepath.Join(files, name), text, 0o644)) }
	for version, list := range rpms {
		month := time.Month(version[len(version)-1]-'0') + 1
		rig.Payload{
			Version: version, Created: time.Date(2026, month, 1, 0, 0, 0, 0, time.UTC),
			Images: []rig.Component{{Name: "console"}, {Name: "oc-mirror"}, {Name: "rhel-coreos"}},
		}.WriteDir(filepath.Join(files, version))
		if list != "" {
			packages := strings.Fields("redhat-release-9.4-1.el9 bash-5.1-1.el9 kernel-5.14.0-1.el9_4 " + list)
			write(version+".txt", []byte(strings.Join(packages, ".x86_64\n")+".x86_64\n"))
		}
	}
	for _, d := range documents {
		write(filepath.Base(d.Path()), d.JSON())
	}
	indexed.Ingest(t, dir, t.TempDir(), files)
	return vendorSite{t, indexed.Open(t, dir)}
}

// expect compares the findings on the nth flaw with a list such as "console affected".
func (s vendorSite) expect(n int, release, want string) {
	s.Helper()
	answer, err := query.Which(s.Context(), s.ix, flawID(n), query.WhichOptions{In: release})
	rig.Must(s, err)
	var got []string
	for _, c := range answer.In.Components {
		got = append(got, strings.Join(strings.Fields(fmt.Sprint(c.Image, " ", c.Package, " ", c.Status)), " "))
	}
	if strings.Join(got, ", ") != want {
		s.Errorf("%s in %s: got %q, want %q", flawID(n), release, got, want)
	}
}

func flawID(n int) string { return fmt.Sprint("CVE-2026-", 1000+n) }

func vexFile(n int, rows ...rig.CSAFRow) rig.CSAF { return rig.CSAF{ID: flawID(n), Rows: rows} }

func onImage(status, stream, name string) rig.CSAFRow {
	return rig.CSAFRow{Status: status, Product: rig.OpenShift(stream), PURLs: []string{rig.ImagePURL(name, "", "")}}
}

func onRPMs(status string, product rig.CSAFProduct, purls ...string) rig.CSAFRow {
	return rig.CSAFRow{Status: status, Product: product, PURLs: purls}
}

const (
	knownAffected    = "known_affected"
	knownNotAffected = "known_not_affected"
)

func TestAStatementIsOfTheImageThatAStreamShips(t *testing.T) {
	t.Parallel()
	old := vexFile(6, onImage(knownAffected, "4", "ose-console-rhel9"), onImage(knownNotAffected, "4", "oc-mirror-plugin-rhel9"))
	old.Updated = time.Date(2024, 6, 1, 0, 0, 0, 0, time.UTC)
	s := newVendorSite(t, map[string]string{"4.14.0": "", "4.15.0": "", "4.17.0": "", "4.22.0": ""},
		vexFile(1, onImage(knownNotAffected, "4", "ose-console"), onImage(knownAffected, "4", "ose-console-rhel9")),
		vexFile(2, onImage(knownNotAffected, "4", "ose-console")),
		vexFile(3, onImage(knownAffected, "4", "ose-console")),
		vexFile(4, onImage(knownAffected, "4", "oc-mirror-plugin-rhel9"), onImage(knownAffected, "4", "ose-other-rhel9"), onImage(knownNotAffected, "4", "ose-third-rhel9")),
		vexFile(5, onImage(knownAffected, "4", "ose-console-rhel9"), onImage(knownNotAffected, "4.17", "ose-console-rhel9")),
		old)

	s.expect(1, "4.14.0", "console not_affected")
	s.expect(1, "4.15.0", "console affected")
	s.expect(1, "4.17.0", "console affected")
	s.expect(2, "4.15.0", "")
	s.expect(2, "4.17.0", "")
	s.expect(3, "4.17.0", "console unknown")
	s.expect(4, "4.17.0", "oc-mirror affected, ose-other-rhel9 affected")
	s.expect(5, "4.17.0", "console not_affected")
	s.expect(5, "4.22.0", "console affected")
	s.expect(6, "4.17.0", "console affected, oc-mirror not_affected")
	s.expect(6, "4.22.0", "console unknown")
}

func TestAFixWithNoCommitOrDigestGoesByItsDate(t *testing.T) {
	t.Parallel()
	fix := rig.CSAFRow{
		Status: "fixed", Product: rig.OpenShift("4.19"), PURLs: []string{"pkg:oci/ose-console-rhel9?tag=1769900000"},
		Erratum: "RHSA-2026:0001", Issued: time.Date(2026, 2, 5, 0, 0, 0, 0, time.UTC),
	}
	s := newVendorSite(t, map[string]string{"4.19.0": "", "4.19.1": "", "4.19.2": ""}, vexFile(1, fix, onImage(knownAffected, "4.19", "ose-console-rhel9")))
	s.expect(1, "4.19.0", "console affected")
	s.expect(1, "4.19.1", "console unknown")
	s.expect(1, "4.19.2", "console fixed")
}

func TestASourcePackageCoversItsRPMsWhateverOtherFilesSay(t *testing.T) {
	t.Parallel()
	source := func(name string) rig.CSAFRow { return onRPMs(knownAffected, rig.RHEL("9"), rig.RPMs("", name)...) }
	s := newVendorSite(t, map[string]string{"4.17.0": "python3-libs-3.9.18-3.el9_4 libtls-1.0-1.el9"},
		vexFile(1, source("python3.9")), vexFile(2, source("tls")), vexFile(3, source("python3.12")),
		vexFile(4, onRPMs("fixed", rig.EUS("9.2"), rig.RPMs("0.9-1.el9_2", "tls", "libtls")...)),
		vexFile(5, onRPMs(knownNotAffected, rig.RHEL("9"), "pkg:rpm/redhat/libtls")),
		vexFile(6, onRPMs("fixed", rig.EUS("9.2"), "pkg:rpm/redhat/libtls@0.8-1.el9_2")),
		vexFile(7, onRPMs("fixed", rig.RHEL("10.0"), rig.RPMs("3.12.9-1.el10_0", "python3.12", "python3-libs")...)))
	s.expect(1, "4.17.0", "rhel-coreos python3-libs affected")
	s.expect(2, "4.17.0", "rhel-coreos libtls affected")
	s.expect(3, "4.17.0", "")
}

func TestWithNoListOnlyANodesPackagesLeaveDoubt(t *testing.T) {
	t.Parallel()
	on := func(status, rhel, name string) rig.CSAFRow {
		return onRPMs(status, rig.RHEL(rhel), rig.RPMs("", name)...)
	}
	shipped := onRPMs("fixed", rig.OpenShift("4.17"), rig.RPMs("1.30-2.rhaos4.17.el9", "cri-o", "cri-o")...)
	shipped.CVE = flawID(4)
	s := newVendorSite(t, map[string]string{"4.17.0": ""},
		vexFile(1, on(knownAffected, "9", "grafana"), on(knownAffected, "8", "openssl")),
		vexFile(2, on(knownNotAffected, "9", "openssl")),
		vexFile(3, on(knownAffected, "9", "openssl")),
		vexFile(4, on(knownAffected, "9", "podman")),
		rig.CSAF{ID: "RHSA-2026:0001", Title: "OpenShift Container Platform 4.17.0 packages update", Rows: []rig.CSAFRow{shipped}})
	s.expect(1, "4.17.0", "")
	s.expect(2, "4.17.0", "rhel-coreos openssl not_affected")
	s.expect(3, "4.17.0", "rhel-coreos unknown")
	s.expect(4, "4.17.0", "rhel-coreos unknown, rhel-coreos cri-o fixed")
}

func TestAPackageThatVanishesIsNotFixed(t *testing.T) {
	t.Parallel()
	const with, without = "zlib-1.2-1.el9_4 sed-4.8-1.el9", "sed-4.8-1.el9"
	s := newVendorSite(t, map[string]string{"4.17.0": "", "4.17.1": with, "4.17.2": "", "4.17.3": without, "4.17.4": without, "4.17.5": ""},
		vexFile(1, onRPMs("fixed", rig.EUS("9.4"), rig.RPMs("1.2-2.el9_4", "zlib", "zlib")...)),
		vexFile(2, onRPMs(knownNotAffected, rig.RHEL("9"), rig.RPMs("", "sed")...)))
	s.expect(1, "4.17.1", "rhel-coreos zlib affected")
	s.expect(1, "4.17.2", "rhel-coreos unknown")
	s.expect(1, "4.17.4", "rhel-coreos zlib unknown")
	s.expect(1, "4.17.5", "rhel-coreos unknown")
	s.expect(2, "4.17.0", "rhel-coreos sed not_affected")
	for _, to := range []string{"4.17.2", "4.17.3", "4.17.4"} {
		list, err := query.CVEs(t.Context(), s.ix, "4.17.1", to, query.CVEOptions{})
		if rig.Must(t, err); len(list.Closed) > 0 {
			t.Errorf("%s closes %+v", to, list.Closed)
		}
	}
}
