package history

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/testdata/rig"
)

// source is the location that the tests' payloads give. It is always rewritten,
// or read offline.
const source = "https://git.test/org/repo"

// TestMain keeps the tests from the user's logins.
func TestMain(m *testing.M) {
	os.Setenv("NETRC", os.DevNull)
	for _, name := range []string{"GITHUB_TOKEN", "SSH_AUTH_SOCK", "SSH_KNOWN_HOSTS"} {
		os.Unsetenv(name)
	}
	os.Exit(m.Run())
}

// upstream is a whole repository, with files, at root/org/repo. Its commits are
// alike enough for git to store many as deltas.
type upstream struct {
	t         testing.TB
	root, dir string
	clock     int
}

func newUpstream(t testing.TB) *upstream {
	u := &upstream{t: t, root: t.TempDir(), clock: 1_700_000_000}
	u.dir = filepath.Join(u.root, "org", "repo")
	rig.RunGit(t, u.root, "", "init", "--bare", "--template=", "--initial-branch=trunk", u.dir)
	u.grow("trunk", "", 30)
	u.grow("release-4.17", "trunk~10", 5)
	u.grow("openshift-4.2", "trunk~25", 2)
	u.grow("cherry-pick-7-to-release-4.17", "release-4.17", 3)
	u.git("repack", "-adf")
	return u
}

func (u *upstream) git(args ...string) string {
	u.t.Helper()
	return rig.RunGit(u.t, u.dir, "", args...)
}

// grow points a branch at n new commits on top of a revision.
func (u *upstream) grow(branch, from string, n int) {
	var script strings.Builder
	for i := range n {
		u.clock += 60
		message := fmt.Sprintf("Change %d\n\n%s", u.clock, strings.Repeat("The same long explanation as ever, at length.\n", 20))
		file := strings.Repeat(fmt.Sprintln("a line of", branch), 200) + fmt.Sprintln(u.clock)
		fmt.Fprintf(&script, "commit refs/heads/%s\nauthor Ann Author <ann@example.com> %d +0100\ncommitter C <c@example.com> %d +0000\ndata %d\n%s\n",
			branch, u.clock-5, u.clock, len(message), message)
		if i == 0 && from != "" {
			fmt.Fprintf(&script, "from %s\n", u.hash(from))
		}
		fmt.Fprintf(&script, "M 644 inline dir/file%d\ndata %d\n%s\n", i%3, len(file), file)
	}
	rig.RunGit(u.t, u.dir, script.String(), "fast-import", "--quiet", "--force")
}

func (u *upstream) hash(revision string) git.Hash {
	hash, _ := git.ParseHash(u.git("rev-parse", revision))
	return hash
}

// wanted are the branches that a fetch asks for by itself.
func wanted(more ...string) []string {
	return append([]string{"openshift-4.2", "release-4.17", "trunk"}, more...)
}

func (u *upstream) branches() (branches []git.Branch) {
	for _, name := range wanted() {
		branches = append(branches, git.Branch{Name: name, Tip: u.hash(name), Default: name == "trunk"})
	}
	return branches
}

// commitSet holds each commit as text.
type commitSet map[git.Hash]string

func (s commitSet) has(hash git.Hash) bool { return s[hash] != "" }

// gitLog returns the commits of the revisions, as git sees them.
func gitLog(t testing.TB, dir string, revisions ...string) commitSet {
	t.Helper()
	set := commitSet{}
	log := rig.RunGit(t, dir, "", append([]string{"log", "-z", "--format=%H [%P] %an <%ae> %at %ct %B"}, revisions...)...)
	for text := range strings.SplitSeq(log, "\x00") {
		if hash, ok := git.ParseHash(text[:min(len(text), 40)]); ok {
			set[hash] = text
		}
	}
	return set
}

func (u *upstream) log(revisions ...string) commitSet { return gitLog(u.t, u.dir, revisions...) }

func setOf(t testing.TB, commits []git.Commit) commitSet {
	set := commitSet{}
	for _, c := range commits {
		if set.has(c.Hash) {
			t.Errorf("commit %s came twice", c.Hash)
		}
		set[c.Hash] = fmt.Sprintf("%s %s %s %d %d %s", c.Hash, c.Parents, c.Author, c.AuthorTime, c.CommitTime, c.Message)
	}
	return set
}

func expectCommits(t testing.TB, got, want commitSet) {
	t.Helper()
	if maps.Equal(got, want) {
		return
	}
	for hash, text := range want {
		if got[hash] != text {
			t.Fatalf("got %d commits, want %d; among them\n got %q\nwant %q", len(got), len(want), got[hash], text)
		}
	}
	t.Fatalf("got %d commits, want only %d", len(got), len(want))
}

func expectBranches(t testing.TB, got, want []git.Branch) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("branches\n got %v\nwant %v", got, want)
	}
}

func expectError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %q, want one with %q", err, word)
		}
	}
}

func newHTTP(t testing.TB, opts httpclient.Options) *httpclient.Client {
	client, err := httpclient.New(opts)
	rig.Must(t, err)
	t.Cleanup(client.CloseIdleConnections)
	return client
}

// via returns options that fetch source from a server, one request at a time, so
// that a turn which is never given back shows as a hang.
func via(t testing.TB, server string) Options {
	return Options{
		Rewrites: []Rewrite{{"https://git.test/", server + "/"}},
		HTTP:     newHTTP(t, httpclient.Options{PerHost: 1, Deadline: 20 * time.Second}),
		TempDir:  t.TempDir(),
	}
}

// fetched is the outcome of a fetch that has been read and closed.
type fetched struct {
	*Update
	commits commitSet
}

func fetch(t testing.TB, opts Options, req Request) fetched {
	t.Helper()
	if req.Source == "" {
		req.Source = source
	}
	u, err := New(opts).Fetch(t.Context(), req)
	rig.Must(t, err)
	commits, err := u.Commits(t.Context())
	rig.Must(t, err)
	rig.Must(t, u.Close())
	if left, _ := os.ReadDir(opts.TempDir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	return fetched{u, setOf(t, commits)}
}

func fetchError(t testing.TB, opts Options, source string) error {
	t.Helper()
	u, err := New(opts).Fetch(t.Context(), Request{Source: source})
	if err == nil {
		u.Close()
		t.Fatalf("fetching %s succeeded", source)
	}
	return err
}
