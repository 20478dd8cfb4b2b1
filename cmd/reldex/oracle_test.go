package main

import (
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
)

// withoutGates drops the key that oc 4.20 lacks.
func withoutGates(doc string) string {
	return regexp.MustCompile(`(?s)  "featureGates": \[.*?\n  \],\n`).ReplaceAllString(doc, "")
}

// sameAsOC compares a pair's changelog, in both formats, and its bugs.
func sameAsOC(t *testing.T, index, from, to string, oc ...string) {
	t.Helper()
	for _, mode := range []struct{ ours, theirs []string }{
		{[]string{"changelog"}, []string{"--changelog=" + oc[0]}},
		{[]string{"changelog", "-o", "json"}, []string{"--changelog=" + oc[0], "-o", "json"}},
		{[]string{"bugs", "-o", "json"}, []string{"--bugs=" + oc[0], "--skip-bug-check", "-o", "json"}},
	} {
		want := output(t, 0, rig.OC(t, append(append([]string{"adm", "release", "info", from, to}, oc[1:]...), mode.theirs...)...))
		same(t, fmt.Sprint(mode.ours, from, to), withoutGates(reldex(t, 0, index, append(mode.ours, from, to)...)), want)
	}
}

// TestRandomHistoriesMatchOC covers what the corpus lacks: other hosts, odd
// titles and line ends, images with no source, gates that come and go.
func TestRandomHistoriesMatchOC(t *testing.T) {
	rig.Program(t, "oc")
	random, gitDir, index := rand.New(rand.NewPCG(7, 7)), t.TempDir(), t.TempDir()
	registry := rig.ServeRegistry(t, rig.RegistryHandler())
	sources := []string{"https://github.com/org/one", "https://github.com/org/two.git", "https://git.example.com/group/three"}
	commits := make([][]string, len(sources))
	for i, source := range sources {
		repo := rig.NewRepo(filepath.Join(gitDir, strings.TrimSuffix(strings.TrimPrefix(source, "https://"), ".git")))
		commits[i] = repo.Tangle(random, 40)
		// oc fetches nothing if it finds its own name for the remote.
		sum := md5.Sum([]byte(source))
		config := fmt.Sprintf("[core]\nbare = true\n[remote %q]\nurl = %s\n", "up-"+base64.RawURLEncoding.EncodeToString(sum[:])[:10], source)
		rig.Must(t, os.WriteFile(filepath.Join(repo.Dir, "config"), []byte(config), 0o644))
	}
	var refs []string
	for n := range 8 {
		payload := rig.Payload{Version: fmt.Sprint("4.16.", n), Extra: randomGates(random), Images: []rig.Component{
			{Name: "base", Versions: fmt.Sprint("machine-os=9.0.", n/2, ",kubernetes-tests=1.2.3"), Build: n},
		}}
		for i := range 9 {
			if repo := i % len(sources); random.IntN(6) > 0 {
				commit := commits[repo][[]int{0, n * 5, 39 - n, random.IntN(40)}[random.IntN(4)]]
				payload.Images = append(payload.Images, rig.Component{Name: fmt.Sprint("image-", i), Source: sources[repo], Commit: commit, Build: random.IntN(2)})
			}
		}
		refs = append(refs, registry.Push(t, "release:"+payload.Version+"-x86_64", payload.Image()))
	}
	reldex(t, 0, index, append([]string{"ingest", "--git-dir", gitDir, "--git-rewrite", "https://=" + gitDir + "/"}, refs...)...)
	for i, from := range refs {
		sameAsOC(t, index, from, refs[(i+1+i%3)%len(refs)], gitDir, "--insecure")
	}
}

func randomGates(random *rand.Rand) map[string][]byte {
	files := map[string][]byte{
		"0000_50_tests_test-reporting.yaml": []byte("spec:\n  testsForFeatureGates:\n  - featureGate: Gate1\n    tests: [{testName: a}, {testName: b}]\n"),
	}
	for _, profile := range []string{"ibm-cloud-managed", "self-managed-high-availability"} {
		for _, set := range []string{"Default", "TechPreviewNoUpgrade", "LatencySensitive"} {
			lists := [3][]string{} // enabled, disabled, and neither
			for gate := range 5 {
				state := random.IntN(len(lists))
				lists[state] = append(lists[state], fmt.Sprintf("{name: Gate%d}", gate))
			}
			if random.IntN(5) > 0 {
				files["0000_50_featureGate-"+profile+"-"+set+".yaml"] = fmt.Appendf(nil, "kind: FeatureGate\nmetadata: {annotations: {include.release.openshift.io/%s: 'true'}}\n"+
					"spec: {featureSet: %s}\nstatus: {featureGates: [{enabled: [%s], disabled: [%s]}]}\n", profile, set, strings.Join(lists[0], ","), strings.Join(lists[1], ","))
			}
		}
	}
	return files
}
