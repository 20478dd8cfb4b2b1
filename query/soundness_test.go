package query_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// published is what is published about a world, besides its releases.
type published struct {
	advisories []fact.Advisory
	redHat     []rig.CSAF
	rpms       map[string]string // each release's `rpm -qa`
	systemless string            // the version whose payload has no operating system
}

// indexWith indexes the world, with an operating system in each release.
func (w *world) indexWith(p published) {
	dir, files := w.t.TempDir(), w.t.TempDir()
	for i, payload := range w.payloads {
		if payload.Version != p.systemless {
			payload.Images = append(slices.Clone(payload.Images), rig.Component{Name: "rhel-coreos", Build: i})
		}
		payload.WriteDir(filepath.Join(files, fmt.Sprint(i)))
	}
	for version, list := range p.rpms {
		rig.Must(w.t, os.WriteFile(filepath.Join(files, version+".txt"), []byte("redhat-release-9.4-1.el9.x86_64\nkernel-5.14.0-1.el9_4.x86_64\n"+list), 0o644))
	}
	for _, d := range p.redHat {
		rig.Must(w.t, os.WriteFile(filepath.Join(files, filepath.Base(d.Path())), d.JSON(), 0o644))
	}
	indexed.Ingest(w.t, dir, w.gitDir, files)
	indexed.Write(w.t, dir, func(writer *index.Writer) error {
		_, err := writer.AddAdvisories(p.advisories...)
		return errors.Join(err, writer.SetFeed(fact.Feed{Name: "go", Source: "test"}))
	})
	w.ix = indexed.Open(w.t, dir)
}

// verdict words an answer for some images of a release, as in "unknown, disputed: a unknown vendor".
func (w *world) verdict(subject, release, image string) string {
	w.t.Helper()
	answer, err := query.Which(w.t.Context(), w.index(), subject, query.WhichOptions{In: release, Image: image})
	rig.Must(w.t, err)
	words := string(answer.In.Status)
	if answer.Disputed {
		words += ", disputed"
	}
	if answer.NoEvidence {
		words += ", no evidence"
	}
	return words + ": " + brief(answer.In.Components)
}

func (w *world) expectVerdict(subject, release, image, want string) {
	w.t.Helper()
	if got := w.verdict(subject, release, image); got != want {
		w.t.Errorf("%s in %s %s: got %q, want %q", subject, release, image, got, want)
	}
}

func TestNoKindOfEvidenceOutranksAnother(t *testing.T) {
	t.Parallel()
	const cve, silent, fixing = "CVE-2026-0001", "Update the modules", "CVE-2026-0001: Patch the parser"
	old, mended, fork := vendoring("v1.2.0", "html"), vendoring("v1.5.0", "html"), vendoring("v1.2.0 => example.test/fork v9.0.0", "html")
	for name, test := range map[string]struct {
		vendor, title string
		files         map[string]string
		laterTitle    string // of a change after the release
		want          string
	}{
		"all agree":                            {"fixed", silent, mended, silent, "present: a fixed vendor"},
		"nothing else speaks":                  {"fixed", silent, nil, silent, "present: a fixed vendor"},
		"the version cannot tell":              {"fixed", silent, fork, silent, "present: a fixed vendor"},
		"the version is in range":              {"fixed", silent, old, silent, "unknown, disputed: a unknown vendor"},
		"a commit patched the version":         {"fixed", fixing, old, silent, "present: a fixed vendor"},
		"the change comes later":               {"fixed", silent, nil, fixing, "unknown, disputed: a unknown vendor 4.1.2"},
		"VEX waives a version in range":        {"known_not_affected", silent, old, silent, "present: a not_affected vendor"},
		"affected, but the version is fixed":   {"known_affected", silent, mended, silent, "unknown, disputed: a unknown vendor"},
		"affected, and the version agrees":     {"known_affected", silent, old, silent, "absent: a affected version 4.2.0"},
		"affected, but a commit says it is so": {"known_affected", fixing, nil, silent, "unknown, disputed: a unknown vendor"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			ship(w.a, "release-4.1", test.title, test.files)
			image := w.release("4.1.1").Images[0]
			ship(w.a, "release-4.1", test.laterTitle, test.files)
			w.release("4.1.2")
			word := rig.CSAF{ID: cve, Rows: []rig.CSAFRow{{Status: test.vendor, Product: rig.OpenShift("4.1"), PURLs: []string{rig.ImagePURL("ose-a", "", "")}}}}
			if test.vendor == "fixed" {
				word = erratumOf("4.1.1", nil, rig.CSAFRow{CVE: cve, Status: "fixed", PURLs: []string{rig.ImagePURL("ose-a", image.Digest(), "")}})
			}
			w.indexWith(published{advisories: []fact.Advisory{netAdvisory()}, redHat: []rig.CSAF{word}})
			w.expectVerdict(cve, "4.1.1", "", test.want)
		})
	}
}

func TestRedHatsWordReachesAnImageThatItsStreamLaterDrops(t *testing.T) {
	t.Parallel()
	const cve = "CVE-2026-0001"
	for _, lacking := range [][]string{{"4.1.2"}, {"4.1.0", "4.1.2"}} {
		w := newWorld(t)
		ship(w.a, "release-4.1", "Update the modules", vendoring("v1.5.0", "html"))
		w.release("4.1.1")
		w.release("4.1.2")
		for i, payload := range w.payloads {
			if slices.Contains(lacking, payload.Version) {
				w.payloads[i].Images = slices.DeleteFunc(payload.Images, func(c rig.Component) bool { return c.Name == "a" })
			}
		}
		word := rig.CSAF{ID: cve, Rows: []rig.CSAFRow{{Status: "known_affected", Product: rig.OpenShift("4.1"), PURLs: []string{rig.ImagePURL("ose-a", "", "")}}}}
		w.indexWith(published{advisories: []fact.Advisory{netAdvisory()}, redHat: []rig.CSAF{word}})
		w.expectVerdict(cve, "4.1.1", "a", "unknown, disputed: a unknown vendor")
		if w.which(cve, "4.1.1").In.Status == query.Present {
			t.Errorf("with the image not in %s, the whole of 4.1.1 is clear", lacking)
		}
	}
}

func TestCommitsAloneClearImagesButNoRelease(t *testing.T) {
	t.Parallel()
	const cve = "CVE-2026-0009"
	w := newWorld(t)
	ship(w.a, "release-4.1", cve+": Limit the streams", nil)
	w.release("4.1.1")
	w.indexWith(published{})
	w.expectVerdict(cve, "4.1.1", "", "unknown: unknown commit, a fixed commit")
	w.expectVerdict(cve, "4.1.1", "a", "present: a fixed commit")
	w.expectVerdict(cve, "4.1.1", "a,b", "unknown: unknown commit, a fixed commit")
	w.expectVerdict(cve, "4.1.1", "b", "absent, no evidence: ")
	w.expectVerdict(cve, "4.1.0", "", "absent: unknown commit, a unknown commit 4.1.1")
	w.expect(cve, "4.1 unknown")
}

func TestAnOpenRelatedAdvisoryForbidsAYes(t *testing.T) {
	t.Parallel()
	const attack, referred = "CVE-2026-0009", "GHSA-2222-3333-4444"
	w := newWorld(t)
	ship(w.a, "release-4.1", attack+": Limit the streams", vendoring("v1.2.0", "html"))
	w.release("4.1.1")
	ship(w.a, "release-4.1", "Update the modules", vendoring("v1.5.0", "html"))
	w.release("4.1.2")
	advisory := netAdvisory()
	advisory.Related, advisory.Referred = []string{attack}, []string{referred}
	w.indexWith(published{advisories: []fact.Advisory{advisory}})
	w.expectVerdict(attack, "4.1.1", "a", "unknown, disputed: a unknown related 4.1.2")
	w.expectVerdict(attack, "4.1.2", "a", "present: a fixed commit")
	w.expectVerdict(referred, "4.1.1", "", "unknown: a unknown related 4.1.2")
	for _, id := range []string{attack, referred} {
		related := w.which(id, "4.1.1").Related
		if len(related) != 1 || related[0].ID != advisory.ID || related[0].Status != query.Absent || !slices.Equal(related[0].Affected, []string{"a"}) {
			t.Errorf("%s: got %+v", id, related)
		}
	}
}

func TestTheNodesOwnProgramCounts(t *testing.T) {
	t.Parallel()
	const cve = "CVE-2026-0001"
	advisory := netAdvisory()
	advisory.Modules = append(advisory.Modules, fact.AffectedModule{Path: "github.com/opencontainers/runc", Ranges: []fact.AffectedRange{{Fixed: "v1.2.8"}}})
	patched := rig.CSAF{ID: cve, Rows: []rig.CSAFRow{{
		Status: "fixed", Product: rig.RHEL("9"), Erratum: "RHSA-2026:0002", PURLs: []string{"pkg:rpm/redhat/runc@1.2.5-3.el9_4?arch=src", "pkg:rpm/redhat/runc@1.2.5-3.el9_4?arch=x86_64"},
	}}}
	for _, test := range []struct {
		redHat []rig.CSAF
		want   []query.Standing // of 4.1.1 to 4.1.3, and then of 4.2.1, which has no list
	}{
		{nil, []query.Standing{query.Unknown, query.Unknown, query.Present, query.Unknown}},
		{[]rig.CSAF{patched}, []query.Standing{query.Partial, query.Present, query.Present, query.Unknown}},
	} {
		w := newWorld(t)
		ship(w.a, "release-4.1", "Update the modules", vendoring("v1.5.0", "html"))
		ship(w.a, "release-4.2", "Update the modules", vendoring("v1.5.0", "html"))
		versions := []string{"4.1.1", "4.1.2", "4.1.3", "4.2.1"}
		for _, version := range versions {
			w.release(version)
		}
		w.indexWith(published{advisories: []fact.Advisory{advisory}, redHat: test.redHat, rpms: map[string]string{
			"4.1.1": "runc-1.2.4-2.el9_4.x86_64\n", "4.1.2": "runc-1.2.5-3.el9_4.x86_64\n", "4.1.3": "runc-1.2.9-1.el9_4.x86_64\n",
		}})
		for i, version := range versions {
			if got := w.which(cve, version).In.Status; got != test.want[i] {
				t.Errorf("with %d of Red Hat's files, %s is %s", len(test.redHat), version, w.verdict(cve, version, ""))
			}
		}
	}
}

func TestALaterPayloadWithNoSystemDoesNotHideTheNode(t *testing.T) {
	t.Parallel()
	advisory := netAdvisory()
	advisory.Modules = append(advisory.Modules, fact.AffectedModule{Path: "github.com/opencontainers/runc", Ranges: []fact.AffectedRange{{Fixed: "v1.2.8"}}})
	w := newWorld(t)
	ship(w.a, "release-4.1", "Update the modules", vendoring("v1.5.0", "html"))
	w.release("4.1.1")
	w.release("4.1.2")
	w.indexWith(published{advisories: []fact.Advisory{advisory}, systemless: "4.1.2"})
	if got := w.which("CVE-2026-0001", "4.1.1").In.Status; got != query.Unknown {
		t.Errorf("with its node's runc not known, 4.1.1 is %s", got)
	}
}

func TestAnImageIsNoBetterThanThoseItTakesProgramsFrom(t *testing.T) {
	t.Parallel()
	const cve = "CVE-2026-0001"
	w := newWorld(t)
	c := w.repo("c")
	taking := func(image string, files map[string]string) map[string]string {
		all := map[string]string{"Dockerfile": "FROM registry.ci.openshift.org/ocp/4.1:" + image + " AS other\nFROM scratch\nCOPY --from=other /oc /oc\n"}
		maps.Copy(all, files)
		return all
	}
	ship(w.b, "release-4.1", "Start", taking("a", vendoring("v1.2.0", "http2")))
	ship(c, "main", "Start", taking("b", nil))
	for _, step := range [][2]string{{"4.1.1", "v1.2.0"}, {"4.1.2", "v1.5.0"}} {
		ship(w.a, "release-4.1", "Update the modules", vendoring(step[1], "html"))
		release := w.release(step[0])
		release.Images = append(release.Images, rig.Component{Name: "c", Source: "https://github.com/org/c", Commit: c.Tip("main")})
	}
	w.indexWith(published{advisories: []fact.Advisory{netAdvisory()}})
	w.expectVerdict(cve, "4.1.1", "b", "absent: b affected version 4.1.2, b not_affected version")
	w.expectVerdict(cve, "4.1.1", "c", "absent: c affected version 4.1.2, c not_affected version")
	w.expectVerdict(cve, "4.1.2", "c", "present: c fixed version, c not_affected version")
	first := w.which(cve, "4.1.1").In.Components[1]
	if first.TakenFrom != "a" || !strings.Contains(first.Evidence(), "takes programs from a") {
		t.Errorf("got %+v", first)
	}
	list, err := query.CVEs(t.Context(), w.ix, "4.1.1", "4.1.2", query.CVEOptions{Images: []string{"c"}})
	if rig.Must(t, err); len(list.Closed) != 1 || *list.Totals != (query.CVETotals{Before: 1}) {
		t.Errorf("got %+v", list)
	}
}

func TestAVulnerabilityIsOpenedOnlyIfTheReleaseWasClear(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ship(w.a, "release-4.1", "Add a parser", vendoring("v1.2.0", "html"))
	w.release("4.1.1")
	ship(w.b, "release-4.1", "Add a parser", vendoring("v1.2.0", "html"))
	w.release("4.1.2")
	wholeModule := netAdvisory()
	wholeModule.Modules[0].Packages = nil
	w.indexWith(published{advisories: []fact.Advisory{wholeModule}})
	for to, want := range map[string]string{"4.1.1": "1 opened, 0 spread, {0 1}", "4.1.2": "0 opened, 1 spread, {1 1}"} {
		list, err := query.CVEs(t.Context(), w.ix, "", to, query.CVEOptions{})
		rig.Must(t, err)
		if got := fmt.Sprint(len(list.Opened), " opened, ", len(list.Spread), " spread, ", *list.Totals); got != want {
			t.Errorf("%s: got %s, want %s", to, got, want)
		}
	}
	if c := w.which("CVE-2026-0001", "4.1.1").In.Components[0]; !c.WholeModule || strings.Contains(c.Reason, "is vendored") {
		t.Errorf("an advisory that names no package gives %+v", c)
	}
}
