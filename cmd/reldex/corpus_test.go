package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

var pairs = flag.Int("pairs", 16, "how many random pairs of the corpus's series to compare with oc")

// A seriesRelease is a release of the corpus's series, as the corpus itself lists it.
type seriesRelease struct {
	Version string
	Repos   map[string]struct{ Commit string }
}

func backfillArgs(host string, more ...string) []string {
	return append([]string{"backfill", "--insecure", "--git-rewrite", "https://github.com/=http://" + host + "/git/"}, more...)
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	rig.Must(t, json.Unmarshal([]byte(text), &v))
	return v
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	rig.Must(t, err)
	return string(content)
}

// repositories returns those that the series pins.
func repositories(series []seriesRelease) map[string]bool {
	all := map[string]bool{}
	for _, release := range series {
		for repo := range release.Repos {
			all[repo] = true
		}
	}
	return all
}

func firsts(t *testing.T, dir, subject string) []string {
	return firstsIn(t, reldex(t, 0, dir, "which", subject, "-o", "json"))
}

func firstsIn(t *testing.T, answer string) (releases []string) {
	for _, v := range decode[query.Answer](t, answer).Streams {
		if v.Status != query.Present {
			releases = append(releases, v.Stream+" "+string(v.Status))
		} else if !v.Inherited {
			releases = append(releases, v.First)
		}
	}
	return releases
}

func TestCorpusSeries(t *testing.T) {
	_, corpus := rig.Corpus(t)
	series := decode[[]seriesRelease](t, readFile(t, corpus, "series.json"))
	host, stop := rig.ServeCorpus(t)
	dir := t.TempDir()
	backfill := backfillArgs(host, host+"/series/release")
	if out := reldex(t, 0, dir, backfill...); !strings.Contains(out, "1,294 added") {
		t.Fatal(out)
	}
	bundle := reldex(t, 0, dir, "export", "-")

	t.Run("modules take under 25 MB", func(t *testing.T) {
		with := requestsSoFar(t, host)["git_bytes"]
		reldex(t, 0, t.TempDir(), append(backfill, "--no-modules")...)
		if without := requestsSoFar(t, host)["git_bytes"] - with; with-without > 25e6 {
			t.Errorf("%d bytes with modules, and %d without", with, without)
		}
	})
	t.Run("a second run fetches manifests and refs only", func(t *testing.T) {
		before := requestsSoFar(t, host)
		reldex(t, 0, dir, backfill...)
		after := requestsSoFar(t, host)
		const tagPages = 30
		const perRepository = 2 // the server's greeting, and its branches
		if after["v2_requests"]-before["v2_requests"] > len(series)+tagPages || after["git_requests"]-before["git_requests"] != perRepository*len(repositories(series)) {
			t.Errorf("from %v to %v", before, after)
		}
	})
	t.Run("the graph gives the tags' releases", func(t *testing.T) {
		two := t.TempDir()
		reldex(t, 0, two, backfillArgs(host, "--graph", "http://"+host+"/graph", "--channel", "stable-4.16", "--channel", "stable-4.17")...)
		same(t, "list", reldex(t, 0, two, "list"), reldex(t, 0, dir, "list", "--versions", "4.16 || 4.17"))
		same(t, "which", strings.Join(firsts(t, two, "OCPBUGS-56568"), " "), "4.16.49 4.17.40")
	})
	t.Run("killed twenty times, it ends the same", func(t *testing.T) {
		killed, random := t.TempDir(), rand.New(rand.NewPCG(4, 4))
		for range 20 {
			cmd := command(killed, backfill...)
			rig.Must(t, cmd.Start())
			timer := time.AfterFunc(time.Duration(200+random.IntN(4500))*time.Millisecond, func() { _ = cmd.Process.Kill() })
			if err := cmd.Wait(); timer.Stop() && err != nil {
				t.Fatalf("a resumed run failed: %v", err)
			}
		}
		reldex(t, 0, killed, backfill...)
		reldex(t, 0, killed, "check")
		for _, args := range [][]string{{"export", "-"}, {"search", "etcd", "defrag", "-o", "json"}, {"missing", "4.16.49", "4.17.39"}} {
			if reldex(t, 0, killed, args...) != reldex(t, 0, dir, args...) {
				t.Errorf("%v differs from a clean run's", args)
			}
		}
	})
	stop()

	t.Run("changelogs are oc's", func(t *testing.T) {
		for _, pair := range samplePairs(series) {
			t.Run(pair[0]+" "+pair[1], func(t *testing.T) {
				t.Parallel()
				sameAsOC(t, dir, "file://series/release:"+pair[0]+"-x86_64", "file://series/release:"+pair[1]+"-x86_64", corpus+"/git", "--dir", corpus+"/images")
			})
		}
	})
	t.Run("known fixes", func(t *testing.T) { testKnownFixes(t, dir) })
	t.Run("containment is git's", func(t *testing.T) { testContainment(t, dir, corpus, series) })
	t.Run("modules", func(t *testing.T) { testModules(t, dir, series) })
	t.Run("the manual", func(t *testing.T) { testManualOnTheCorpus(t, dir) })
	t.Run("bundles", func(t *testing.T) { testBundles(t, dir, bundle) })
}

func requestsSoFar(t *testing.T, host string) map[string]int {
	reply, err := http.Get("http://" + host + "/stats")
	rig.Must(t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	rig.Must(t, err)
	return decode[map[string]int](t, string(text))
}

// samplePairs returns pairs that move a repository or change the form of the
// gates, and seeded ones: neighbours, far apart, reversed and anywhere.
func samplePairs(series []seriesRelease) [][2]string {
	all := [][2]string{{"4.7.30", "4.8.5"}, {"4.8.5", "4.7.30"}, {"4.15.3", "4.16.2"}, {"4.22.1", "4.15.5"}}
	random := rand.New(rand.NewPCG(2, 2))
	for i := range *pairs {
		at := random.IntN(len(series) - 80)
		pair := [][2]int{{at, at + 1}, {at, at + 2 + random.IntN(78)}, {at + 1 + random.IntN(79), at}, {at, (at + 1 + random.IntN(len(series)-1)) % len(series)}}[i%4]
		all = append(all, [2]string{series[pair[0]].Version, series[pair[1]].Version})
	}
	return all
}

func testKnownFixes(t *testing.T, dir string) {
	for _, id := range []string{"56568", "61207", "61486", "61706", "61766", "61856"} {
		same(t, id, strings.Join(firsts(t, dir, "OCPBUGS-"+id), " "), "4.16.49 4.17.40 4.18.25 4.19.13 4.20.0-rc.1 4.21.0-ec.0")
	}
	same(t, "a revert", strings.Join(firsts(t, dir, "OCPBUGS-61088"), " "), "4.21 reverted 4.22.0-ec.0")
	same(t, "a CVE by commits alone", strings.Join(firsts(t, dir, "CVE-2026-42151"), " "), "4.22 unknown")
	same(t, "in its image", strings.Join(firstsIn(t, reldex(t, 0, dir, "which", "CVE-2026-42151", "--image", "cluster-monitoring-operator", "-o", "json")), " "), "4.22.4")
	// A sync reverts the first by upstream's hash. A backport of a revert takes the second out.
	reldex(t, 4, dir, "which", "OCPBUGS-31073", "--in", "4.16.0")
	if lost := decode[query.Losses](t, reldex(t, 0, dir, "missing", "4.17.39", "4.17.40", "-o", "json")).Reverted; len(lost) != 1 || !slices.Contains(lost[0].Issues, "OCPBUGS-54325") {
		t.Errorf("4.17.40 reverts %+v", lost)
	}
	for to, want := range map[string][]string{"4.17.39": {"4.17.40", "4.17.40"}, "4.17.40": nil} {
		var got []string
		for _, loss := range decode[query.Losses](t, reldex(t, 0, dir, "missing", "4.16.49", to, "-o", "json")).Fixes {
			if slices.Contains(loss.Issues, "OCPBUGS-61856") {
				got = append(got, loss.ArrivesIn)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("missing in %s: its changes arrive in %v, want %v", to, got, want)
		}
	}
}

// testContainment asks about 1,000 random commits, and holds the answers against
// the ancestors that git lists for each pin.
func testContainment(t *testing.T, dir, corpus string, series []seriesRelease) {
	parents := map[string][]string{}
	var commits []string
	for repo := range repositories(series) {
		for line := range strings.Lines(rig.RunGit(t, filepath.Join(corpus, "git/github.com", repo), "", "rev-list", "--all", "--parents")) {
			hashes := strings.Fields(line)
			parents[hashes[0]], commits = hashes[1:], append(commits, hashes[0])
		}
	}
	slices.Sort(commits)
	rand.New(rand.NewPCG(5, 5)).Shuffle(len(commits), func(i, j int) { commits[i], commits[j] = commits[j], commits[i] })
	commits = commits[:1000]

	want := map[string][]query.FirstRelease{}
	slices.SortFunc(series, func(a, b seriesRelease) int { return release.CompareVersions(a.Version, b.Version) })
	var reached map[string]bool // by the stream's releases so far
	for i, rel := range series {
		stream := release.StreamOf(rel.Version)
		if i == 0 || stream != release.StreamOf(series[i-1].Version) {
			reached = map[string]bool{}
		}
		var stack []string
		for _, pin := range rel.Repos {
			stack = append(stack, pin.Commit)
		}
		for len(stack) > 0 {
			commit := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; !reached[commit] {
				reached[commit], stack = true, append(stack, parents[commit]...)
				want[commit] = append(want[commit], query.FirstRelease{Stream: stream.String(), First: rel.Version})
			}
		}
	}

	which := command(dir, "which", "-o", "json")
	which.Stdin = strings.NewReader(strings.Join(commits, "\n"))
	for i, answer := range decode[[]query.Answer](t, output(t, 0, which)) {
		if answer.Matches[0].Commit != commits[i] {
			t.Errorf("the first match for %s is %s", commits[i], answer.Matches[0].Commit)
		}
		for _, m := range answer.Matches {
			if !slices.Equal(m.Releases, want[m.Commit]) {
				t.Errorf("%s: got %v, but git says %v", m.Commit, m.Releases, want[m.Commit])
			}
		}
	}
}

// testModules checks that every pin has a list, and counts what 4.17.20 vendors of
// x/net as a reading of its repositories' files does.
func testModules(t *testing.T, dir string, series []seriesRelease) {
	ix := indexed.Open(t, dir)
	withNet, err := ix.OneModule("golang.org/x/net")
	rig.Must(t, err)
	var mended, withHTML, withoutHTML int
	for _, release := range series {
		for repo, pin := range release.Repos {
			list := withNet("github.com/"+repo, pin.Commit)
			if list == nil || list.Problem != "" {
				t.Fatalf("%s of %s: %+v", pin.Commit, repo, list)
			}
			for _, main := range list.Mains {
				switch {
				case release.Version != "4.17.20", main.Dir != ".", !main.Vendored, len(main.Modules) == 0:
				case semver.Compare(main.Modules[0].ShippedVersion(), "v0.33.0") >= 0:
					mended++
				case main.Modules[0].Vendors("golang.org/x/net/html"):
					withHTML++
				default:
					withoutHTML++
				}
			}
		}
	}
	same(t, "x/net in 4.17.20", fmt.Sprint(mended, withoutHTML, withHTML), "10 30 22")
}

func testBundles(t *testing.T, dir, bundle string) {
	inside, file := t.TempDir(), filepath.Join(t.TempDir(), "bundle")
	rig.Must(t, os.WriteFile(file, []byte(bundle), 0o644))
	reldex(t, 0, inside, "import", file)
	if len(bundle) > 26e6 || reldex(t, 0, inside, "export", "-") != bundle {
		t.Errorf("the bundle has %d bytes, or does not come back the same", len(bundle))
	}
	reldex(t, 0, inside, "remove", "4.17.3")
	reldex(t, 0, inside, "export", file)
	if delta := reldex(t, 0, dir, "export", "-", "--since", file); len(delta) > 100e3 {
		t.Errorf("a delta of one release has %d bytes", len(delta))
	} else {
		t.Logf("bundle: %d bytes; delta: %d bytes", len(bundle), len(delta))
	}
}

// withoutAbsent drops from a changelog its gaps, and the sections of the
// repositories that the corpus lacks. It returns how many there are of each.
func withoutAbsent(corpus, changelog string) (kept string, absent, gaps int) {
	changelog, tail, _ := strings.Cut(changelog, "### Gaps\n")
	heading := regexp.MustCompile(`^\[.*\]\(https://(github.com/.*)/tree/`)
	sections := slices.DeleteFunc(strings.Split(changelog, "\n### "), func(section string) bool {
		repo := heading.FindStringSubmatch(section)
		if repo == nil {
			return false
		}
		_, err := os.Stat(filepath.Join(corpus, "git", repo[1], "HEAD"))
		if err != nil {
			absent++
		}
		return err != nil
	})
	return strings.TrimSpace(strings.Join(sections, "\n### ")), absent, strings.Count(tail, "\n* ")
}

func TestCorpusPublished(t *testing.T) {
	source, corpus := rig.Corpus(t)
	for _, test := range []struct{ from, to, flag string }{{"4.20.2", "4.20.3", "-omarkdown"}, {"4.3.27", "4.3.31", "--as-published"}} {
		folder, dir, alone := filepath.Join(source, "published", test.to), t.TempDir(), t.TempDir()
		published := readFile(t, folder, "changelog.md")
		reldex(t, 3, dir, "ingest", "--offline", "--git-dir", corpus+"/git", folder+"/"+test.from+".json", folder+"/"+test.to+".json")
		got, _, gaps := withoutAbsent(corpus, reldex(t, 3, dir, "changelog", test.from, test.to, test.flag))
		want, absent, _ := withoutAbsent(corpus, published)
		if same(t, test.to, got, want); gaps != absent || gaps == 0 {
			t.Errorf("%s: %d gaps for %d absent repositories", test.to, gaps, absent)
		}
		for _, dir := range []string{dir, alone} { // filling the gaps, and with nothing else
			reldex(t, 3, dir, "ingest", "--offline", folder+"/changelog.md")
			same(t, test.to, strings.TrimSpace(reldex(t, 0, dir, "changelog", test.from, test.to, test.flag)), published)
			if reldex(t, 0, dir, "check"); test.to == "4.20.3" {
				same(t, "which", fmt.Sprint(firsts(t, dir, "OCPBUGS-63631")), "[4.20.3]")
			}
		}
	}
}

func TestCorpusRealPayloads(t *testing.T) {
	source, corpus := rig.Corpus(t)
	dir := t.TempDir()
	if out := reldex(t, 3, dir, "ingest", "--offline", "--git-dir", corpus+"/git", corpus+"/images/v2/real"); !strings.Contains(out, "6 added") {
		t.Fatal(out)
	}
	// oc litters its cache with what it cannot clone.
	cache := t.TempDir()
	clones, err := filepath.Glob(corpus + "/git/github.com/*/*/HEAD")
	rig.Must(t, err)
	for _, head := range clones {
		link := filepath.Join(cache, strings.TrimPrefix(filepath.Dir(head), corpus+"/git"))
		rig.Must(t, os.MkdirAll(filepath.Dir(link), 0o755))
		rig.Must(t, os.Symlink(filepath.Dir(head), link))
	}
	from, to := "file://real/release:4.11.0-x86_64", "file://real/release:4.12.0-x86_64"
	got, _, _ := strings.Cut(reldex(t, 3, dir, "changelog", from, to), "### Gaps\n")
	same(t, "changelog", got, output(t, 1, rig.OC(t, "adm", "release", "info", "--dir", corpus+"/images", "--changelog="+cache, from, to)))
	for _, mode := range []string{"--commits", "--pullspecs", "-ojson", "-ojsonpath={.metadata.previous}"} {
		want := output(t, 0, rig.OC(t, "adm", "release", "info", "--dir", corpus+"/images", to, mode))
		same(t, mode, reldex(t, 0, dir, "info", "--dir", corpus+"/images", to, mode), want)
	}

	dir = t.TempDir()
	if out := reldex(t, 3, dir, "ingest", "--offline", source+"/payloads", source+"/published/4.12.1"); !strings.Contains(out, "7 added") {
		t.Fatal(out)
	}
	same(t, "which", strings.Join(firstsIn(t, reldex(t, 3, dir, "which", "OCPBUGS-4895", "-o", "json")), ", "),
		"4.12.1, 4.8-ci unknown, 4.6-nightly unknown, 4.8-nightly unknown, 4.10-nightly unknown")
	if out := reldex(t, 0, dir, "changelog", "4.12.1"); !strings.Contains(out, "## Changes from 4.12.0") || !strings.Contains(out, "OCPBUGS-4895") {
		t.Error(out)
	}
}
