package history

import (
	"context"
	"errors"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
)

// Update is what a fetch has gathered. It is not safe for concurrent use.
type Update struct {
	// Branches are the default and release branches, sorted by name.
	Branches []git.Branch
	// Shortfall, if not nil, is why pins may be missing although the update is
	// good as far as it goes: say, a clone lacked one and the server was down.
	Shortfall error
	// Trees has the root tree of each commit that came from a server, once Commits
	// has returned. The index does not keep them.
	Trees map[git.Hash]git.Hash

	has    func(git.Hash) bool
	clones []*clone
	roots  []git.Hash       // where walks through the clones start
	spools []*gitpack.Spool // packs not yet read
	read   []git.Commit     // of the packs that have been
	seen   map[git.Hash]bool
}

// Commits returns the commits gathered, each once, in no order. Some may be
// known to the caller already, and those of a shallow clone may lack parents.
// The update does not hold on to them, for they may be most of the process's memory.
func (u *Update) Commits(ctx context.Context) ([]git.Commit, error) {
	if err := u.readSpools(ctx); err != nil {
		return nil, err
	}
	if err := u.walkClones(ctx); err != nil {
		return nil, err
	}
	commits := u.read
	u.read, u.seen = nil, nil
	return commits, nil
}

// Close releases the update's files. Commits that it returned stay valid.
func (u *Update) Close() error {
	var errs []error
	for _, s := range u.spools {
		errs = append(errs, s.Close())
	}
	for _, c := range u.clones {
		errs = append(errs, c.objects.Close())
	}
	u.spools, u.clones, u.read, u.seen = nil, nil, nil, nil
	return errors.Join(errs...)
}

func (u *Update) keep(c git.Commit) {
	if u.seen == nil {
		u.seen = map[git.Hash]bool{}
	}
	if !u.seen[c.Hash] {
		u.seen[c.Hash] = true
		u.read = append(u.read, c)
	}
}

func (u *Update) readSpools(ctx context.Context) error {
	var decoder commitDecoder
	keep := func(object gitpack.Object) error {
		commit, err := decoder.decode(object)
		if err == nil {
			u.keep(commit)
		}
		if tree, ok := gitpack.RootTree(object.Content); ok {
			u.Trees[object.Name] = tree
		}
		return err
	}
	for len(u.spools) > 0 {
		s := u.spools[0]
		if err := s.Scan(ctx, keep, gitpack.Commit); err != nil {
			return err
		}
		u.spools = u.spools[1:]
		s.Close()
	}
	return nil
}

// walkClones keeps what the roots reach, as far as the caller lacks it.
func (u *Update) walkClones(ctx context.Context) error {
	if len(u.clones) == 0 {
		return nil
	}
	var decoder commitDecoder
	// A pack's commits may rest on a clone's, below any of its tips.
	pending := slices.Clone(u.roots)
	for _, c := range u.read {
		pending = append(pending, c.Parents...)
	}
	for len(pending) > 0 {
		hash := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if u.seen[hash] || u.has(hash) {
			continue
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		for _, c := range u.clones {
			commit, err := c.commit(hash, &decoder)
			if errors.Is(err, gitpack.ErrNotFound) {
				continue
			} else if err != nil {
				return c.blame(err)
			}
			u.keep(commit)
			pending = append(pending, commit.Parents...)
			break
		}
	}
	return nil
}

// addClone adds the clone in a directory. Its branches replace those so far.
func (u *Update) addClone(dir string) error {
	c, err := openClone(dir)
	if err != nil {
		return err
	}
	u.clones = append(u.clones, c)
	u.setBranches(c.branches)
	return nil
}

func (u *Update) setBranches(branches []git.Branch) {
	u.Branches = branches
	u.roots = append(u.roots, tips(branches)...)
}

// cloned reports whether a clone holds a commit with all its ancestors.
func (u *Update) cloned(hash git.Hash) bool {
	return slices.ContainsFunc(u.clones, func(c *clone) bool { return !c.shallow && c.has(hash) })
}

// covers reports whether the clones hold the pins and the branches in full.
func (u *Update) covers(pins []git.Hash) bool {
	return !slices.ContainsFunc(slices.Concat(pins, tips(u.Branches)), u.lacks)
}

// lacks reports whether a commit is neither the caller's, nor in a clone, nor in
// a pack that has been read.
func (u *Update) lacks(hash git.Hash) bool {
	return !u.seen[hash] && !u.has(hash) && !u.cloned(hash)
}
