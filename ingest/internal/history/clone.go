package history

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
)

// clone is a repository on disk. Only its references and objects are read, so
// it may be partial or sparse, and its configuration does not matter.
type clone struct {
	dir      string
	objects  *gitpack.Store
	branches []git.Branch
	shallow  bool
}

// openClone opens the clone at dir or dir.git, or returns ErrNoClone.
func openClone(dir string) (*clone, error) {
	if dir == "" {
		return nil, ErrNoClone
	}
	for _, dir := range []string{dir, dir + ".git"} {
		gitDir := findGitDir(dir)
		if gitDir == "" {
			continue
		}
		c := &clone{dir: dir, shallow: exists(filepath.Join(gitDir, "shallow"))}
		var err error
		if c.objects, err = gitpack.OpenStore(filepath.Join(gitDir, "objects")); err != nil {
			return nil, c.blame(err)
		}
		err = c.readBranches(gitDir)
		if err == nil {
			return c, nil
		}
		c.objects.Close()
		if !errors.Is(err, ErrNoClone) {
			return nil, c.blame(err)
		}
	}
	return nil, ErrNoClone
}

func (c *clone) blame(err error) error { return fmt.Errorf("clone %s: %w", c.dir, err) }

func (c *clone) commit(hash git.Hash, decoder *commitDecoder) (git.Commit, error) {
	object, err := c.objects.Read(gitpack.Commit, hash)
	if err != nil {
		return git.Commit{}, err
	}
	return decoder.decode(object)
}

// has reports whether the clone holds a commit, in good order or not.
func (c *clone) has(hash git.Hash) bool {
	_, err := c.objects.Read(gitpack.Commit, hash)
	return !errors.Is(err, gitpack.ErrNotFound)
}

// findGitDir returns the directory with a clone's objects and references, or "".
func findGitDir(dir string) string {
	gitDir := filepath.Join(dir, ".git")
	if link, err := os.ReadFile(gitDir); err == nil {
		gitDir = gitpack.ResolvePath(dir, strings.TrimPrefix(string(link), "gitdir:"))
	} else if !exists(gitDir) {
		gitDir = dir
	}
	if link, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		gitDir = gitpack.ResolvePath(gitDir, string(link)) // a linked work tree
	}
	if !exists(filepath.Join(gitDir, "HEAD")) || !exists(filepath.Join(gitDir, "objects")) {
		return ""
	}
	return gitDir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readBranches merges the clone's own branches with those of its remotes.
func (c *clone) readBranches(gitDir string) error {
	refs, err := dotgit.New(osfs.New(gitDir)).Refs()
	if err != nil {
		return err
	}
	slices.SortFunc(refs, func(a, b *plumbing.Reference) int { return strings.Compare(string(a.Name()), string(b.Name())) })
	var origin, head string
	for _, ref := range refs {
		switch ref.Name() {
		case "refs/remotes/origin/HEAD":
			origin = branchName(ref.Target())
		case plumbing.HEAD:
			head = branchName(ref.Target())
		}
	}
	// In a work tree, HEAD is only whatever was checked out last.
	defaults := []string{origin, head, "main", "master"}
	if filepath.Base(gitDir) == ".git" {
		defaults = []string{origin, "main", "master", head}
	}

	heads, newest := map[string]git.Hash{}, map[string]git.Commit{}
	var decoder commitDecoder
	for _, ref := range refs {
		name := branchName(ref.Name())
		wanted := isRelease(name) || slices.Contains(defaults, name)
		if !wanted || name == "" || ref.Type() != plumbing.HashReference {
			continue
		}
		tip, err := c.commit(git.Hash(ref.Hash()), &decoder)
		if errors.Is(err, gitpack.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		if rival, ok := newest[name]; !ok || c.newer(tip, rival) {
			heads[name], newest[name] = tip.Hash, tip
		}
	}
	if len(refs) <= 1 && !c.objects.HasPacks() && len(heads) == 0 {
		return ErrNoClone // initialised, and never fetched into
	}
	c.branches = chooseBranches(heads, defaults...)
	return nil
}

// newer reports whether a was committed after b. Within one second, ancestry decides.
func (c *clone) newer(a, b git.Commit) bool {
	var decoder commitDecoder
	for at := a; at.CommitTime == b.CommitTime && len(at.Parents) > 0 && at.Hash != b.Hash; {
		if slices.Contains(at.Parents, b.Hash) {
			return true
		}
		at, _ = c.commit(at.Parents[0], &decoder) // one that is absent has no parents
	}
	return a.CommitTime > b.CommitTime
}

// branchName returns the branch that a local or remote reference stands for, or "".
func branchName(ref plumbing.ReferenceName) string {
	if rest, ok := strings.CutPrefix(string(ref), "refs/remotes/"); ok {
		_, name, _ := strings.Cut(rest, "/")
		return name
	}
	if name, ok := strings.CutPrefix(string(ref), "refs/heads/"); ok {
		return name
	}
	return ""
}
