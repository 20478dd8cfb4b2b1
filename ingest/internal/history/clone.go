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

	"github.com/reldex/reldex/index"
)

// clone is a repository on disk. Only its references and commits are read, so
// it may be partial or sparse, and its configuration does not matter.
type clone struct {
	dir      string
	objects  objects
	branches []index.Branch
	shallow  bool
}

// openClone opens the clone at dir or dir.git, or returns ErrNoClone.
func openClone(dir string) (*clone, error) {
	for _, dir := range []string{dir, dir + ".git"} {
		gitDir := findGitDir(dir)
		if gitDir == "" {
			continue
		}
		c := &clone{dir: dir, shallow: exists(filepath.Join(gitDir, "shallow"))}
		err := c.objects.add(filepath.Join(gitDir, "objects"), 0)
		if err == nil {
			err = c.readBranches(gitDir)
		}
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

// findGitDir returns the directory with a clone's objects and references, or "".
func findGitDir(dir string) string {
	gitDir := filepath.Join(dir, ".git")
	if link, err := os.ReadFile(gitDir); err == nil {
		gitDir = resolvePath(dir, strings.TrimPrefix(string(link), "gitdir:"))
	} else if !exists(gitDir) {
		gitDir = dir
	}
	if link, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		gitDir = resolvePath(gitDir, string(link)) // a linked work tree
	}
	if !exists(filepath.Join(gitDir, "HEAD")) || !exists(filepath.Join(gitDir, "objects")) {
		return ""
	}
	return gitDir
}

// resolvePath interprets a path that git has written into a file in dir.
func resolvePath(dir, path string) string {
	if path = filepath.FromSlash(strings.TrimSpace(path)); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if physical, err := filepath.EvalSymlinks(dir); err == nil {
		dir = physical
	}
	return filepath.Join(dir, path)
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

	heads, newest := map[string]index.Hash{}, map[string]index.Commit{}
	var decoder commitDecoder
	for _, ref := range refs {
		name := branchName(ref.Name())
		if ref.Type() != plumbing.HashReference || name == "" || !isRelease(name) && !slices.Contains(defaults, name) {
			continue
		}
		tip, err := c.objects.commit(index.Hash(ref.Hash()), &decoder)
		if errors.Is(err, errNoCommit) {
			continue
		} else if err != nil {
			return err
		}
		if rival, ok := newest[name]; !ok || c.newer(tip, rival) {
			heads[name], newest[name] = tip.Hash, tip
		}
	}
	if len(refs) <= 1 && len(c.objects.packs) == 0 && len(heads) == 0 {
		return ErrNoClone // initialised, and never fetched into
	}
	c.branches = chooseBranches(heads, defaults...)
	return nil
}

// newer reports whether a was committed after b. Within one second, ancestry decides.
func (c *clone) newer(a, b index.Commit) bool {
	var decoder commitDecoder
	for at := a; at.CommitTime == b.CommitTime && len(at.Parents) > 0 && at.Hash != b.Hash; {
		if slices.Contains(at.Parents, b.Hash) {
			return true
		}
		at, _ = c.objects.commit(at.Parents[0], &decoder) // one that is absent has no parents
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
