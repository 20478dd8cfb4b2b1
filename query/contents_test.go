package query_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// goProgram returns a program that has golang.org/x/net at some version, and links some packages.
func goProgram(path, goVersion, net string, packages ...string) fact.Program {
	p := fact.Program{Path: path, GoVersion: goVersion, Package: "example.com" + path, Module: "example.com" + path}
	p.Modules = []fact.Module{{}, {Path: p.Module}, {Path: xNet, Version: net}, {Path: fact.StandardLibrary}}
	p.SetPackages(append(packages, "runtime"))
	return p
}

func holding(programs ...fact.Program) fact.Contents { return fact.Contents{Programs: programs} }

func withOpenSSL(version string, programs ...fact.Program) fact.Contents {
	c := fact.Contents{OS: "rhel 9.4", Programs: programs}
	c.RPMs = []fact.InstalledRPM{{RPM: fact.RPM{Name: "openssl-libs", Version: version}, Source: "openssl"}}
	return c
}

const (
	xNet                       = "golang.org/x/net"
	htmlFlaw, httpFlaw, ofRPMs = "CVE-2024-1001", "CVE-2024-1002", "CVE-2024-1003"
)

// indexRead indexes a world in which some images were read. They are given as "RELEASE IMAGE".
func (w *world) indexRead(read map[string]fact.Contents, redHat ...rig.CSAF) {
	dir, files := w.t.TempDir(), w.t.TempDir()
	var all []fact.Contents
	for i, payload := range w.payloads {
		for k := range payload.Images {
			image := &payload.Images[k]
			image.Build = i
			if contents, isRead := read[payload.Version+" "+image.Name]; isRead {
				contents.Digest = image.Digest()
				all = append(all, contents)
			}
		}
		payload.WriteDir(filepath.Join(files, fmt.Sprint(i)))
	}
	for _, d := range redHat {
		rig.Must(w.t, os.WriteFile(filepath.Join(files, filepath.Base(d.Path())), d.JSON(), 0o644))
	}
	indexed.Ingest(w.t, dir, w.gitDir, files)
	indexed.Write(w.t, dir, func(writer *index.Writer) error {
		_, err := writer.AddAdvisories(
			fact.Advisory{ID: "GO-2024-0001", Aliases: []string{htmlFlaw}, Modules: []fact.AffectedModule{
				{Path: xNet, Ranges: []fact.AffectedRange{{Fixed: "v0.20.0"}}, Packages: []string{xNet + "/html"},
					Platforms: []fact.AffectedPlatform{{Package: xNet + "/html", OSes: []string{"linux"}}}},
			}},
			fact.Advisory{ID: "GO-2024-0002", Aliases: []string{httpFlaw}, Modules: []fact.AffectedModule{
				{Path: "stdlib", Ranges: []fact.AffectedRange{{Fixed: "v1.22.9"}}, Packages: []string{"net/http"}},
			}})
		for _, contents := range all {
			err = errors.Join(err, writer.AddContents(contents))
		}
		// Both repositories vendor the flawed package in every release.
		net := fact.Module{Path: xNet, Version: "v0.10.0"}
		net.SetPackages([]string{xNet + "/html"})
		for _, payload := range w.payloads {
			for _, image := range payload.Images {
				commit, _ := git.ParseHash(image.Commit)
				list := &fact.ModuleList{Mains: []fact.MainModule{{Dir: ".", Path: "example.com/" + image.Name, Vendored: true, Modules: []fact.Module{net}}}}
				list.Dockerfiles.State = fact.DockerfilesRead
				err = errors.Join(err, writer.AddModules("github.com/org/"+image.Name, map[git.Hash]*fact.ModuleList{commit: list}))
			}
		}
		return errors.Join(err, writer.SetFeed(fact.Feed{Name: "go", Source: "test"}))
	})
	w.ix = indexed.Open(w.t, dir)
}

func fixedRPM(cve, version, source string, binaries ...string) rig.CSAF {
	return rig.CSAF{ID: cve, Rows: []rig.CSAFRow{{Status: "fixed", Product: rig.EUS("9.4"), PURLs: rig.RPMs(version, source, binaries...), Erratum: "RHSA-2024:1"}}}
}

func TestAProgramTakesThePlaceOfItsSource(t *testing.T) {
	t.Parallel()
	const html = xNet + "/html"
	unreadable, old, gopath := fact.Program{Path: "/a", Problem: "it is damaged"}, goProgram("/a", "go1.15.2", "v0.10.0"), goProgram("/a", "go1.22.9", "")
	old.HasPackages = false
	gopath.Module, gopath.Modules = "", []fact.Module{{}, {Path: fact.StandardLibrary}}
	gopath.SetPackages([]string{html})
	without := gopath
	without.Modules = slices.Clone(gopath.Modules)
	without.SetPackages([]string{"runtime"})
	packaged := withOpenSSL("1:3.0.7-1.el9_4", goProgram("/a", "go1.22.9", "v0.10.0", html))
	packaged.Programs[0].RPM = "openssl-libs"
	windows := goProgram("/a", "go1.22.9", "v0.10.0", html)
	windows.Platform = "windows/amd64"
	cases := []struct {
		name     string
		contents fact.Contents
		want     string
	}{
		{"linked", holding(goProgram("/a", "go1.22.9", "v0.10.0", html)), "affected"},
		{"not linked", holding(goProgram("/a", "go1.22.9", "v0.10.0", xNet+"/idna")), "not_affected"},
		{"no function of the module is left", holding(goProgram("/a", "go1.22.9", "v0.10.0")), "unknown"},
		{"bumped", holding(goProgram("/a", "go1.22.9", "v0.20.0", html)), "fixed"},
		{"no program has the module", holding(without), "not_affected"},
		{"another platform", holding(windows), "not_affected"},
		{"unreadable", holding(unreadable), "unknown"},
		{"no function table", holding(old), "affected"},
		{"no modules", holding(gopath), "unknown"},
		{"from an RPM", packaged, "unknown"},
	}
	w, read := newWorld(t), map[string]fact.Contents{}
	for i, c := range cases {
		read[w.release(fmt.Sprint("4.1.", i+1)).Version+" a"] = c.contents
	}
	w.indexRead(read)
	for i, c := range cases {
		answer, err := query.Which(t.Context(), w.ix, htmlFlaw, query.WhichOptions{In: fmt.Sprint("4.1.", i+1), Image: "a"})
		rig.Must(t, err)
		if got := answer.In.Components[0]; string(got.Status) != c.want || got.Basis != "binary" {
			t.Errorf("%s: got %+v, want %s", c.name, got, c.want)
		}
	}
	w.expectVerdict(htmlFlaw, "4.1.2", "", "absent: b affected version, a not_affected binary")
	w.expectVerdict(xNet+"@v0.20.0", "4.1.4", "a", "present: a fixed binary")
}

func TestACommitMendsNoCopiedProgram(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.a.Commit("release-4.1", "OCPBUGS-1: Patch "+htmlFlaw+" (#1)")
	w.release("4.1.1")
	w.release("4.1.2")
	w.release("4.1.3")
	own, copied := goProgram("/a", "go1.22.9", "v0.10.0", xNet+"/html"), goProgram("/oc", "go1.22.9", "v0.10.0", xNet+"/html")
	w.indexRead(map[string]fact.Contents{"4.1.1 a": holding(own), "4.1.2 a": holding(own, copied), "4.1.3 a": holding(fact.Program{Path: "/a", Problem: "it is damaged"})})
	w.expectVerdict(htmlFlaw, "4.1.1", "a", "unknown, disputed: a unknown binary")
	w.expectVerdict(htmlFlaw, "4.1.2", "a", "absent: a affected binary, a unknown binary")
	if got := w.verdict(htmlFlaw, "4.1.3", "a"); !strings.HasPrefix(got, "unknown: a unknown binary") {
		t.Errorf("with a program that cannot be read: %s", got)
	}
}

func TestGoItselfIsJudgedImageByImage(t *testing.T) {
	t.Parallel()
	w, read := newWorld(t), map[string]fact.Contents{}
	for i, version := range []string{"go1.22.7", "", "go1.22.7 (Red Hat 1.22.7-1.el9_4) X:strictfipsruntime", "go1.22.7 (Red Hat 1.22.7-2.el9_4) X:strictfipsruntime", "go1.22.9"} {
		if release := w.release(fmt.Sprint("4.1.", i+1)).Version; version != "" {
			read[release+" a"], read[release+" b"] = holding(goProgram("/a", version, "v0.20.0", "net/http")), holding(goProgram("/b", version, "v0.20.0"))
		}
	}
	delete(read, "4.1.5 b")
	w.indexRead(read, fixedRPM(httpFlaw, "1.22.7-2.el9_4", "golang", "golang"))
	w.expectVerdict(httpFlaw, "4.1.1", "", "absent: a affected binary 4.1.4, b not_affected binary")
	w.expectVerdict(httpFlaw, "4.1.3", "a", "absent: a affected binary 4.1.4")
	w.expectVerdict(httpFlaw, "4.1.4", "", "present: a fixed binary, b not_affected binary")
	w.expectVerdict(httpFlaw, "4.1.5", "a", "present: a fixed binary")
	for _, unread := range []string{"4.1.2", "4.1.5"} {
		if got := w.which(httpFlaw, unread).In.Status; got != query.Unknown {
			t.Errorf("%s, which was not all read, is %s", unread, got)
		}
	}
	if got := w.which(httpFlaw, "4.1.1").In.Components[0]; got.Take != "4.1.4" || got.Program != "/a" {
		t.Errorf("got %+v, want /a, and 4.1.4 to take", got)
	}

	program := goProgram("/a", "go1.22.7", "v0.20.0", "net/http")
	triaged, err := query.TriageProgram(t.Context(), w.ix, &program, query.ProgramOptions{})
	rig.Must(t, err)
	if o := triaged.Origin; o == nil || fmt.Sprint(*o) != "{a [4.1.1] binary}" || triaged.Take != "4.1.4" || triaged.Count(query.ImageAffected) != 1 {
		t.Errorf("the program is from %+v, and %q is to be taken: %+v", o, triaged.Take, triaged.Findings)
	}
}

func TestAnOlderCopyIsNoAdvice(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("4.1.1")
	w.indexRead(map[string]fact.Contents{
		"4.1.0 a": holding(goProgram("/a", "go1.20.1", "v0.1.0", xNet+"/idna")),
		"4.1.1 a": holding(goProgram("/a", "go1.22.9", "v0.20.0", xNet+"/html")),
	})
	program := goProgram("/a", "go1.22.7", "v0.10.0", xNet+"/html")
	triaged, err := query.TriageProgram(t.Context(), w.ix, &program, query.ProgramOptions{})
	rig.Must(t, err)
	if triaged.Origin != nil || triaged.Take != "4.1.1" {
		t.Errorf("it is from %+v, and %q is to be taken", triaged.Origin, triaged.Take)
	}
}

func (w *world) changes(from, to string) string {
	w.t.Helper()
	list, err := query.CVEs(w.t.Context(), w.ix, from, to, query.CVEOptions{})
	rig.Must(w.t, err)
	var words []string
	for kind, cves := range map[string][]query.CVE{"closed": list.Closed, "opened": list.Opened, "spread": list.Spread, "doubted": list.Unknown} {
		for _, cve := range cves {
			words = append(words, kind+" "+cve.ID)
		}
	}
	return strings.Join(slices.Sorted(slices.Values(words)), ", ")
}

func TestKnowingMoreIsNoChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i := range 4 {
		w.release(fmt.Sprint("4.1.", i+1))
	}
	w.release("4.2.1")
	before, after := withOpenSSL("1:3.0.7-1.el9_4", goProgram("/a", "go1.22.7", "v0.10.0", "net/http", xNet+"/idna")), withOpenSSL("1:3.0.7-2.el9_4", goProgram("/a", "go1.22.9", "v0.10.0", "net/http", xNet+"/idna"))
	w.indexRead(map[string]fact.Contents{"4.1.1 a": before, "4.1.1 b": before, "4.1.3 a": after, "4.1.3 b": after}, fixedRPM(ofRPMs, "1:3.0.7-2.el9_4", "openssl", "openssl-libs"))

	for _, pair := range [][2]string{{"4.1.0", "4.1.1"}, {"4.1.1", "4.1.2"}, {"4.1.2", "4.1.3"}, {"4.1.1", "4.2.1"}, {"4.2.1", "4.1.1"}} {
		if got := w.changes(pair[0], pair[1]); got != "" {
			t.Errorf("%s, of which one was read: %s", pair, got)
		}
	}
	if got, want := w.changes("4.1.1", "4.1.3"), "closed "+httpFlaw+", closed "+ofRPMs; got != want {
		t.Errorf("between two that were read: got %q, want %q", got, want)
	}
	w.expectVerdict(ofRPMs, "4.1.1", "a", "absent: a affected binary 4.1.3")
	w.expectIn(ofRPMs, "4.1.1", query.Absent, "4.1.3")
	w.expectIn(ofRPMs, "4.1.2", query.Unknown, "4.1.3")
	w.expectIn("openssl-libs-3.0.7-2.el9_4", "4.1.1", query.Absent, "4.1.3")
	w.expectIn("openssl-libs-3.0.7", "4.1.1", query.Present, "")
	// The latest release was not read, which does not mean that it lacks the package.
	w.expectIn("openssl-libs-3.0.7", "4.1.4", query.Unknown, "")
	w.expectIn(ofRPMs, "4.1.4", query.Unknown, "")

	log, err := query.Changelog(t.Context(), w.ix, "4.1.1", "4.1.3", query.ChangelogOptions{Complete: true})
	rig.Must(t, err)
	if got, want := render.WhyRebuilt(log, "a"), "Go go1.22.7 → go1.22.9; RPMs: openssl-libs"; got != want || len(log.Contents) != 2 {
		t.Errorf("a was rebuilt for %q, want %q: %+v", got, want, log.Contents)
	}
	for to, o := range map[string]query.ChangelogOptions{"4.1.2": {Complete: true}, "4.1.3": {}} {
		log, err := query.Changelog(t.Context(), w.ix, "4.1.1", to, o)
		rig.Must(t, err)
		if len(log.Contents) > 0 {
			t.Errorf("to %s with %+v: %+v", to, o, log.Contents)
		}
	}
}

func TestLabelsJoinRedHatsNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	statement := func(cve, status, name string) rig.CSAF {
		return rig.CSAF{ID: cve, Rows: []rig.CSAFRow{{Status: status, Product: rig.OpenShift("4.1"), PURLs: []string{rig.ImagePURL(name, "", "")}}}}
	}
	w.indexRead(map[string]fact.Contents{
		"4.1.0 a": {Name: "openshift/ose-something-else-rhel9", OS: "rhel 9.4"},
		"4.1.0 b": {Name: "openshift/ose-b", OS: "rhel 8.6"},
	}, statement(ofRPMs, "known_affected", "ose-something-else-rhel9"), statement("CVE-2024-1004", "known_not_affected", "ose-something-else-rhel8"))
	w.expectVerdict(ofRPMs, "4.1.0", "", "absent: a affected vendor")
	if answer := w.which("CVE-2024-1004", "4.1.0"); answer.In.Status == query.Present {
		t.Errorf("the word on its twin cleared it: %+v", answer.In.Components)
	}
}

func TestTriageUsesWhatWasRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("4.1.1")
	w.release("4.1.2")
	w.indexRead(map[string]fact.Contents{
		"4.1.0 a": withOpenSSL("1:3.0.7-1.el9_4", goProgram("/a", "go1.22.7", "v0.10.0", "net/http", xNet+"/idna")),
		"4.1.0 b": holding(goProgram("/oc", "go1.22.7", "v0.9.0", xNet+"/html")),
		"4.1.2 a": withOpenSSL("1:3.0.7-2.el9_4", goProgram("/a", "go1.22.9", "v0.10.0", "net/http")),
	}, fixedRPM(ofRPMs, "1:3.0.7-2.el9_4", "openssl", "openssl-libs"))
	for row, want := range map[string]string{
		httpFlaw + ",a,stdlib,1.22.7":              "affected binary 4.1.2",
		httpFlaw + ",b,stdlib,1.22.7":              "not_affected binary ",
		httpFlaw + ",b,stdlib,1.21.0":              "unknown version ",
		htmlFlaw + ",a," + xNet + ",v0.10.0":       "not_affected binary ",
		htmlFlaw + ",b," + xNet + ",v0.9.0":        "affected binary ",
		ofRPMs + ",a,openssl-libs,1:3.0.7-1.el9_4": "affected binary 4.1.2",
		ofRPMs + ",a,openssl-libs,1:3.0.7-9.el9_4": "unknown version ",
	} {
		cve, rest, _ := strings.Cut(row, ",")
		image, rest, _ := strings.Cut(rest, ",")
		scan, err := query.NewScan(query.ScanOptions{})
		rig.Must(t, err)
		rig.Must(t, scan.Read(t.Context(), "report", strings.NewReader("CVE,Package,Version\n"+cve+","+rest)))
		triaged, err := query.Triage(t.Context(), w.ix, scan, query.TriageOptions{In: "4.1.0", Image: image})
		rig.Must(t, err)
		if f := triaged.Findings[0]; fmt.Sprint(f.Status, " ", f.Basis, " ", f.Take) != want {
			t.Errorf("%s: got %s %s %q, want %q", row, f.Status, f.Basis, f.Take, want)
		}
	}
}
