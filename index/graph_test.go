package index_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

const tangled = "https://example.com/org/repo"

// tangle makes a random history, and a release for each of its commits.
func tangle(t *testing.T, seed uint64) (random *rand.Rand, repo *rig.Repo, gitDir string, commits, releases []string) {
	random, gitDir = rand.New(rand.NewPCG(seed, 0)), t.TempDir()
	repo = rig.NewRepo(filepath.Join(gitDir, "example.com/org/repo"))
	commits = repo.Tangle(random, 60)
	for i, commit := range commits {
		payload := rig.Payload{Version: fmt.Sprint("4.1.", i), Images: []rig.Component{{Name: "app", Source: tangled, Commit: commit}}}
		releases = append(releases, payload.WriteDir(t.TempDir()))
	}
	return random, repo, gitDir, commits, releases
}

func TestSpansAreGitLog(t *testing.T) {
	for seed := range uint64(6) {
		random, repo, gitDir, commits, releases := tangle(t, seed)
		dir := t.TempDir()
		indexed.Ingest(t, dir, gitDir, releases...)
		ix := indexed.Open(t, dir)
		for range 25 {
			from, to := commits[random.IntN(len(commits))], commits[random.IntN(len(commits))]
			span, err := ix.Span(index.Image{Source: tangled, Commit: from}, index.Image{Source: tangled, Commit: to})
			rig.Must(t, err)
			// Given FROM alone, git stops looking for its ancestors by the clock, and skew can fool it.
			revisions := to + "\n^" + strings.ReplaceAll(rig.RunGit(t, repo.Dir, "", "rev-list", from), "\n", "\n^")
			for flag, list := range map[string]func() ([]index.Logged, error){"--first-parent": span.FirstParents, "--full-history": span.All} {
				log, err := list()
				rig.Must(t, err)
				var got []string
				for _, commit := range log {
					subject, body := commit.Subject()
					got = append(got, fmt.Sprintf("%s %d %s|%s|", commit.Hash, commit.Time.Unix(), subject, body))
				}
				want := rig.RunGit(t, repo.Dir, revisions, "log", "--topo-order", flag, "--format=%H %ct %s|%b|", "--stdin")
				if strings.Join(got, "\n") != want {
					t.Fatalf("seed %d, %s %s..%s:\n%q\nwant\n%q", seed, flag, from, to, strings.Join(got, "\n"), want)
				}
			}
		}
	}
}

func TestContainmentIsAncestryInAnyOrder(t *testing.T) {
	for seed := range uint64(3) {
		random, repo, gitDir, commits, releases := tangle(t, seed)
		atOnce, piecemeal := t.TempDir(), t.TempDir()
		indexed.Ingest(t, atOnce, gitDir, releases...)
		random.Shuffle(len(releases), func(i, j int) { releases[i], releases[j] = releases[j], releases[i] })
		for some := range slices.Chunk(releases, 7) {
			indexed.Ingest(t, piecemeal, gitDir, some...)
		}
		if !bytes.Equal(indexed.Export(t, atOnce, index.ExportOptions{}), indexed.Export(t, piecemeal, index.ExportOptions{})) {
			t.Errorf("seed %d: the order of ingestion shows in the bundle", seed)
		}

		ix := indexed.Open(t, piecemeal)
		ancestors := make([]string, len(commits))
		for i, commit := range commits {
			ancestors[i] = rig.RunGit(t, repo.Dir, "", "rev-list", commit)
		}
		for _, commit := range commits {
			nodes, err := ix.Commits(commit[:10])
			rig.Must(t, err)
			reach, err := ix.Reach(nodes[0])
			rig.Must(t, err)
			for release, presence := range reach.In {
				if want := strings.Contains(ancestors[release], commit); want != (presence == index.Present) {
					t.Errorf("seed %d: release %d has %s: %v, but git says %v", seed, release, commit, presence, want)
				}
			}
		}
	}
}
