package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/testdata/rig"
)

// corpusRepos returns the directory of the corpus's clones, and their names.
func corpusRepos(t testing.TB) (root string, names []string) {
	_, unpacked := rig.Corpus(t)
	root = filepath.Join(unpacked, "git")
	names, err := fs.Glob(os.DirFS(root), "*/*/*")
	if err != nil || len(names) == 0 {
		t.Fatalf("no clones in %s: %v", root, err)
	}
	return root, names
}

func TestCorpusReadsAsInGitLog(t *testing.T) {
	t.Parallel()
	root, names := corpusRepos(t)
	host, _ := rig.ServeCorpus(t)
	served := via(t, "")
	served.Rewrites = []Rewrite{{"https://", "http://" + host + "/absent/"}, {"https://github.com/", "http://" + host + "/git/"}}
	for i := 0; i < len(names); i += 15 {
		req := Request{Source: "https://" + names[i]}
		cloned := fetch(t, Options{Dir: root}, req)
		var revisions []string
		for _, branch := range cloned.Branches {
			revisions = append(revisions, branch.Name)
		}
		expectCommits(t, cloned.commits, gitLog(t, filepath.Join(root, names[i]), revisions...))
		downloaded := fetch(t, served, req)
		expectCommits(t, downloaded.commits, cloned.commits)
		expectBranches(t, downloaded.Branches, cloned.Branches)
	}
}

func BenchmarkCorpusPacks(b *testing.B) {
	root, _ := corpusRepos(b)
	paths, err := filepath.Glob(filepath.Join(root, "*/*/*/objects/pack/*.pack"))
	rig.Must(b, err)
	commits := 0
	for b.Loop() {
		for _, path := range paths {
			file, err := os.Open(path)
			rig.Must(b, err)
			spool, err := gitpack.NewSpool(b.TempDir(), file)
			rig.Must(b, errors.Join(err, file.Close()))
			u := &Update{spools: []*gitpack.Spool{spool}, Trees: map[git.Hash]git.Hash{}}
			commits += len(drain(b, u))
		}
	}
	reportCommits(b, commits)
}

func BenchmarkCorpusClones(b *testing.B) {
	root, names := corpusRepos(b)
	commits := 0
	for b.Loop() {
		for _, name := range names {
			u, err := New(Options{Dir: root}).Fetch(b.Context(), Request{Source: "https://" + name})
			rig.Must(b, err)
			commits += len(drain(b, u))
		}
	}
	reportCommits(b, commits)
}

func drain(b *testing.B, u *Update) []git.Commit {
	defer u.Close()
	commits, err := u.Commits(b.Context())
	rig.Must(b, err)
	return commits
}

func reportCommits(b *testing.B, commits int) {
	b.ReportMetric(float64(commits/b.N), "commits/op")
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(commits), "ns/commit")
}
