package index

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/reldex/reldex/index/internal/dag"
)

// Mirror is what a writer holds of one repository. It must be closed.
type Mirror struct {
	h     *history
	files *opener
}

// Mirror returns what is staged of a repository now, which may be nothing.
func (w *Writer) Mirror(repo string) (*Mirror, error) {
	w.staging.RLock()
	defer w.staging.RUnlock()
	files := w.opener()
	m := &Mirror{newHistory(files, w.repo(repo)), files}
	if _, err := m.h.branches(); err != nil { // it opens the file, which a publish may then remove
		return nil, fmt.Errorf("%s: %w", repo, err)
	}
	return m, nil
}

// Has reports whether a commit is held, and with it all that it descends from.
// Damage counts as no: it is reported when the history is added to.
func (m *Mirror) Has(hash Hash) bool {
	n, err := m.h.find(hash)
	return err == nil && n != dag.None
}

// Branches returns the branches as they were last seen.
func (m *Mirror) Branches() []Branch {
	branches, _ := m.h.branches() // Writer.Mirror has read them
	return branches
}

// Close releases the repository's file.
func (m *Mirror) Close() error { return m.files.Close() }

// AddHistory stages a repository's branches and the commits that read returns,
// in any order. It calls read only when there is room for them in memory.
//
// Nothing is ever lost: a branch that is not named stays, and so do the commits
// of one that was rewritten. Commits with missing ancestors are left out.
func (w *Writer) AddHistory(ctx context.Context, repo string, branches []Branch, read func(context.Context) ([]Commit, error)) error {
	w.mu.Lock()
	if w.updating[repo] == nil {
		w.updating[repo] = new(sync.Mutex)
	}
	updating := w.updating[repo]
	w.mu.Unlock()
	updating.Lock()
	defer updating.Unlock()
	select {
	case w.builds <- struct{}{}:
		defer func() { <-w.builds }()
	case <-ctx.Done():
		return ctx.Err()
	}
	commits, err := read(ctx)
	if err != nil {
		return err
	}

	w.staging.RLock()
	defer w.staging.RUnlock()
	files := w.opener()
	defer files.Close()
	h := newHistory(files, w.repo(repo))
	old, err := h.branches()
	if err != nil {
		return err
	}
	if branches, err = h.advance(old, branches); err != nil {
		return err
	}
	mirror := Mirror{h: h}
	if slices.Equal(old, branches) && !slices.ContainsFunc(commits, func(c Commit) bool { return !mirror.Has(c.Hash) }) {
		return nil
	}
	b, err := h.rebuild(commits, branches)
	if err != nil || len(b.commits) == h.commits && slices.Equal(b.branches, old) {
		return err
	}
	return w.write(b, h.repoEntry, w.lastUse(repo))
}

// advance applies the branches that were seen to the old ones. A tip never
// moves back to its own ancestor: that is an old clone or bundle, not news.
func (h *history) advance(old, seen []Branch) ([]Branch, error) {
	branches := slices.Clone(old)
	if slices.ContainsFunc(seen, func(b Branch) bool { return b.Default }) {
		for i := range branches {
			branches[i].Default = false
		}
	}
	for _, branch := range seen {
		i := slices.IndexFunc(branches, func(b Branch) bool { return b.Name == branch.Name })
		if i < 0 {
			branches = append(branches, branch)
			continue
		}
		if branch.Tip != branches[i].Tip && i < len(old) {
			n, err := h.find(branch.Tip)
			if err != nil {
				return nil, err
			}
			shape, err := h.shape()
			if err != nil {
				return nil, err
			}
			if n != dag.None && shape.graph.Ancestors(shape.tips[i])[n] {
				branch.Tip = branches[i].Tip
			}
		}
		branch.Default = branch.Default || branches[i].Default
		branches[i] = branch
	}
	sortBranches(branches)
	return branches, nil
}

// rebuild starts a build from the repository's facts and some more commits.
func (h *history) rebuild(commits []Commit, branches []Branch) (*build, error) {
	old, err := all(h, commitsTable)
	if err != nil {
		return nil, err
	}
	return newBuild(append(unnumber(old), commits...), branches), nil
}

func (w *Writer) write(b *build, old repoEntry, u use) error {
	entry, err := b.write(w.data, old, u)
	if err != nil {
		return fmt.Errorf("store the history of %s: %w", old.name, err)
	}
	w.setRepo(old.name, func(r *repoEntry) {
		entry.problem = r.problem
		*r = entry
	})
	return nil
}

// lastUse returns what the shelves said of a repository when they were last
// read. It is a forecast that saves a second build; publishing corrects it.
func (w *Writer) lastUse(repo string) use {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.forecast == nil {
		if w.forecast, _ = w.outline(); w.forecast == nil {
			return use{}
		}
	}
	if i, known := w.forecast.find(repo); known {
		return w.forecast.uses[i]
	}
	return use{}
}

// SetProblem records why a repository's pinned commits could not be read, or,
// given "", that nothing stands in the way.
func (w *Writer) SetProblem(repo, problem string) {
	w.staging.RLock()
	defer w.staging.RUnlock()
	if w.repo(repo).problem != problem {
		w.setRepo(repo, func(r *repoEntry) { r.problem = problem })
	}
}
