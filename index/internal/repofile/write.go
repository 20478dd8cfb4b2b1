package repofile

import (
	"errors"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
)

// A repository has one large commit file and, mostly, one small one for what came
// since. The small one is rewritten with each addition until it has smallFile commits.
const smallFile = 1024

// Add writes new files for the repository, with more commits (in any order) and with
// its branches as they were seen, and returns their entry. r goes on reading the old
// files. If nothing is new, Add writes nothing and returns the old entry. inReleases is
// the pins and published ranges that releases have of the repository.
//
// Nothing that is stored is ever lost: a branch that is not named stays, and so do the
// commits of one that was rewritten. A new commit with missing ancestors is left
// out, and so is a branch whose tip is left out.
func (r *Reader) Add(dir store.Dir, commits []git.Commit, seen []git.Branch, inReleases streamfile.Repo) (Entry, error) {
	old, err := r.Branches()
	if err != nil {
		return r.Entry, err
	}
	branches, err := r.advance(old, seen)
	if err != nil {
		return r.Entry, err
	}
	isNew := func(c git.Commit) bool { return !r.Has(c.Hash) }
	if slices.Equal(old, branches) && !slices.ContainsFunc(commits, isNew) {
		return r.Entry, nil
	}
	b, err := r.newBuild(commits, branches)
	if err != nil || !b.differs {
		return r.Entry, err
	}
	return r.write(dir, b, inReleases)
}

// Rederive writes the derived file anew, from the facts and what releases say.
func (r *Reader) Rederive(dir store.Dir, inReleases streamfile.Repo) (Entry, error) {
	branches, err := r.Branches()
	if err != nil {
		return r.Entry, err
	}
	b, err := r.newBuild(nil, branches)
	if err != nil {
		return r.Entry, err
	}
	return r.write(dir, b, inReleases)
}

// advance applies the branches that were seen to the old ones. A tip never
// moves back to its own ancestor: that is an old clone or export, not news.
func (r *Reader) advance(old, seen []git.Branch) ([]git.Branch, error) {
	branches := slices.Clone(old)
	if slices.ContainsFunc(seen, func(b git.Branch) bool { return b.Default }) {
		for i := range branches {
			branches[i].Default = false
		}
	}
	for _, branch := range seen {
		i := slices.IndexFunc(branches, func(b git.Branch) bool { return b.Name == branch.Name })
		if i < 0 {
			branches = append(branches, branch)
			continue
		}
		if branch.Tip != branches[i].Tip && i < len(old) {
			if behind, err := r.isBehindBranch(branch.Tip, i); err != nil {
				return nil, err
			} else if behind {
				branch.Tip = branches[i].Tip
			}
		}
		branch.Default = branch.Default || branches[i].Default
		branches[i] = branch
	}
	slices.SortFunc(branches, git.Branch.Compare)
	return branches, nil
}

func (r *Reader) isBehindBranch(hash git.Hash, branch int) (bool, error) {
	n, err := r.Find(hash)
	if n == dag.None {
		return false, err
	}
	graph, err := r.Graph()
	return err == nil && graph.Ancestors(graph.Tips[branch])[n], err
}

// write keeps what it can of the commit files, puts all other commits in one new
// file, and writes the derived file.
func (r *Reader) write(dir store.Dir, b *build, inReleases streamfile.Repo) (e Entry, err error) {
	e.Files = r.soundFiles(dir)
	needsFile := b.differs || len(e.Files) < len(r.Files) || e.Empty()
	for needsFile && e.foldsLast(len(b.commits)-e.Len()) {
		e.Files = e.Files[:len(e.Files)-1]
	}
	places, added := b.place(e.Len())
	if needsFile {
		var draft store.Draft
		commitsTable.Put(&draft, added...)
		branchesTable.Put(&draft, b.branches...)
		ref, err := dir.Save("commits", &draft)
		if err != nil {
			return e, err
		}
		e.Files = append(e.Files, CommitFile{ref, len(added)})
	}
	e.Renumbered, e.Newest = !slices.IsSorted(places), b.newest()
	e.Derived, err = dir.Save("changes", b.derive(inReleases, places))
	return e, err
}

// soundFiles returns the commit files before the first that must be written again.
// That is one of format 1, which also holds derived data, or one with damage that spared
// its commits: the build has read them all.
func (r *Reader) soundFiles(dir store.Dir) []CommitFile {
	for i, file := range r.Files {
		if file.Ref == r.Derived || dir.Verify(file.Ref) != nil {
			return slices.Clone(r.Files[:i])
		}
	}
	return slices.Clone(r.Files)
}

// foldsLast reports whether the last file should be merged into a new one, which is to
// hold so many commits. A file is merged only into one of about its own size or more, so
// there are few files and a large one is rewritten seldom. The first waits longest.
func (e *Entry) foldsLast(commits int) bool {
	if e.Empty() {
		return false
	}
	last := e.Files[len(e.Files)-1].Commits
	if len(e.Files) == 1 {
		return last <= commits
	}
	return last <= max(2*commits, smallFile)
}

// Check reads all of a repository's facts. It returns why it cannot, or else a
// function that compares the derived file with what they and the releases give.
func (r *Reader) Check(dir store.Dir) (compare func(inReleases streamfile.Repo) error, err error) {
	branches, err := r.Branches()
	if err != nil {
		return nil, err
	}
	b, err := r.newBuild(nil, branches)
	if err != nil {
		return nil, err
	}
	if b.differs { // the build has left something out
		return nil, errors.New("a parent or a branch's tip is missing from its graph")
	}
	return func(inReleases streamfile.Repo) error {
		if r.Empty() {
			return nil
		}
		places, _ := b.place(r.Len())
		renumbered := !slices.IsSorted(places)
		if r.Renumbered != renumbered || !r.Newest.Equal(b.newest()) {
			return errors.New("CURRENT does not describe its commits")
		}
		return dir.Compare(r.Derived, b.derive(inReleases, places))
	}, nil
}
