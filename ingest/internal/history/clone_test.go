package history

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/testdata/rig"
)

// clone makes a clone where source is looked for under the directory that it returns.
func (u *upstream) clone(flags ...string) (root, dir string) {
	root = u.t.TempDir()
	dir = filepath.Join(root, "git.test", "org", "repo")
	u.git("config", "uploadpack.allowFilter", "true")
	u.git(append(append([]string{"clone", "--template="}, flags...), "file://"+u.dir, dir)...)
	return root, dir
}

func TestKindsOfClone(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	want, branches, pin := up.log(wanted(topic+"~1")...), up.branches(), up.hash(topic+"~1")
	for kind, c := range map[string]struct {
		flags []string
		then  func(dir string)
	}{
		"full":        {},
		"on a topic":  {flags: []string{"--branch", topic}},
		"bare":        {flags: []string{"--bare"}},
		"blobless":    {flags: []string{"--filter=blob:none", "--no-checkout"}},
		"commit-only": {flags: []string{"--filter=tree:0", "--bare"}},
		"sparse":      {flags: []string{"--sparse"}},
		"alternates":  {flags: []string{"--reference", up.dir}},
		".git file":   {flags: []string{"--separate-git-dir", filepath.Join(t.TempDir(), "elsewhere")}},
		"relative alternates": {flags: []string{"--bare", "--reference", up.dir}, then: func(dir string) {
			path, err := filepath.Rel(filepath.Join(dir, "objects"), filepath.Join(up.dir, "objects"))
			rig.Must(t, err)
			rig.Must(t, os.WriteFile(filepath.Join(dir, "objects", "info", "alternates"), []byte(path+"\n"), 0o644))
		}},
		"named .git, beside an empty directory": {flags: []string{"--bare"}, then: func(dir string) {
			rig.Must(t, os.Rename(dir, dir+".git"))
			rig.Must(t, os.Mkdir(dir, 0o755))
		}},
		"linked work tree": {then: func(dir string) {
			rig.Must(t, os.Rename(dir, dir+"-first"))
			rig.RunGit(t, dir+"-first", "", "worktree", "add", "--detach", dir)
		}},
	} {
		root, dir := up.clone(c.flags...)
		if c.then != nil {
			c.then(dir)
		}
		t.Run(kind, func(t *testing.T) {
			got := fetch(t, Options{Dir: root, Offline: true}, Request{Pins: []git.Hash{pin, {0xde, 0xad}}})
			expectCommits(t, got.commits, want)
			expectBranches(t, got.Branches, branches)
		})
	}
}

func TestNewerTipWins(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	root, dir := up.clone()
	before := up.log(wanted()...)
	up.grow("trunk", "trunk", 2)
	rig.RunGit(t, dir, "", "fetch")
	rig.RunGit(t, dir, "", "branch", "release-4.17", "origin/"+topic)

	got := fetch(t, Options{Dir: root}, Request{Has: before.has})
	want := up.branches()
	want[1].Tip = up.hash(topic)
	expectBranches(t, got.Branches, want)
	expectCommits(t, got.commits, up.log("trunk~2..trunk", "release-4.17.."+topic))
}

func TestCloneComesFirst(t *testing.T) {
	t.Parallel()
	up, traffic := newUpstream(t), new(rig.Traffic)
	opts := via(t, rig.Serve(t, traffic.Watch(rig.GitHandler(t, up.root, rig.GitReachable))))
	opts.Dir, _ = up.clone("--bare")
	cloned := up.log(wanted()...)
	up.grow("trunk", "trunk", 2)
	up.grow("release-4.17", topic, 1) // on commits that the clone has, but on no branch of interest

	expectCommits(t, fetch(t, opts, Request{Pins: []git.Hash{up.hash("trunk~2")}}).commits, cloned)
	if requests := traffic.Take(); len(requests) > 0 {
		t.Errorf("the clone has the pin, yet: %v", requests)
	}

	newer := Request{Pins: []git.Hash{up.hash("trunk~1")}}
	got := fetch(t, opts, newer)
	expectCommits(t, got.commits, up.log(wanted()...))
	expectBranches(t, got.Branches, up.branches())

	opts.Rewrites[0].To += "nowhere/"
	got = fetch(t, opts, newer)
	expectCommits(t, got.commits, cloned)
	expectError(t, got.Shortfall, "no such repository")
}

func TestShallowClone(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	opts := via(t, rig.Serve(t, rig.GitHandler(t, up.root)))
	opts.Dir, _ = up.clone("--depth=3")
	expectCommits(t, fetch(t, opts, Request{}).commits, up.log(wanted()...))
	opts.Offline = true
	expectCommits(t, fetch(t, opts, Request{}).commits, up.log("-3", "trunk"))
}

func TestRewriteToDirectory(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	for _, to := range []string{up.root, up.root + "/", "file://" + up.root + "/"} {
		opts := Options{Offline: true, Rewrites: []Rewrite{{"https://git.test/", to}}}
		expectCommits(t, fetch(t, opts, Request{Source: source + ".git"}).commits, up.log(wanted()...))
		expectError(t, fetchError(t, opts, "https://git.test/org/absent"), "no clone on disk at")
	}
}

func TestNoClone(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	rig.Must(t, os.MkdirAll(filepath.Join(root, "git.test", "org", "empty"), 0o755))
	rig.RunGit(t, root, "", "init", "git.test/org/initialised")
	for _, name := range []string{"absent", "empty", "initialised"} {
		if err := fetchError(t, Options{Dir: root, Offline: true}, "https://git.test/org/"+name); !errors.Is(err, ErrNoClone) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBadCommitsInClone(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	repo := rig.NewRepo(filepath.Join(root, "git.test", "org", "repo"))
	loose := func(hash string) string { return filepath.Join(repo.Dir, "objects", hash[:2], hash[2:]) }
	good, swapped := repo.Commit("main", "one"), repo.Write(rig.Object{Message: "two"})
	rig.Must(t, os.Remove(loose(swapped)))
	rig.Must(t, os.Link(loose(good), loose(swapped)))
	huge := repo.Write(rig.Object{Message: strings.Repeat("x", gitpack.MaxObjectBytes)})

	for name, want := range map[string]string{swapped: "is damaged", huge: "is too large"} {
		pin, _ := git.ParseHash(name)
		u, err := New(Options{Dir: root}).Fetch(t.Context(), Request{Source: source, Pins: []git.Hash{pin}})
		rig.Must(t, err)
		_, err = u.Commits(t.Context())
		expectError(t, err, name+" "+want)
		rig.Must(t, u.Close())
	}
}
