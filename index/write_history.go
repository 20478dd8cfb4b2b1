package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
)

// Mirror is what a writer holds of one repository. It must be closed.
type Mirror struct {
	history *repofile.Reader
	files   *store.Files
}

// mirror returns what is staged of a repository. The caller holds w.staging.
func (w *Writer) mirror(repo string) *Mirror {
	files := &store.Files{Dir: w.data}
	return &Mirror{repofile.Open(files, w.repo(repo).history), files}
}

// Mirror returns what is staged of a repository now, which may be nothing.
func (w *Writer) Mirror(repo string) (*Mirror, error) {
	w.staging.RLock()
	defer w.staging.RUnlock()
	m := w.mirror(repo)
	_, err := m.history.Branches()
	if err = cmp.Or(err, m.history.Hold()); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", repo, err), m.Close())
	}
	return m, nil
}

// Has reports whether a commit is held, and with it all that it descends from.
// Damage counts as no: it is reported when the history is added to.
func (m *Mirror) Has(hash git.Hash) bool { return m.history.Has(hash) }

// Branches returns the branches as they were last seen.
func (m *Mirror) Branches() []git.Branch {
	branches, _ := m.history.Branches() // Writer.Mirror has read them
	return branches
}

// Close releases the repository's files.
func (m *Mirror) Close() error { return m.files.Close() }

// AddHistory stages a repository's branches and the commits that read returns,
// in any order. It calls read only when there is room for them in memory.
//
// Nothing is ever lost: a branch that is not named stays, and so do the commits
// of one that was rewritten. Commits with missing ancestors are left out.
func (w *Writer) AddHistory(ctx context.Context, repo string, branches []git.Branch, read func(context.Context) ([]git.Commit, error)) error {
	updating := w.updateLock(repo)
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
	m := w.mirror(repo)
	defer m.Close()
	entry, err := m.history.Add(w.data, commits, branches, w.lastInReleases(repo))
	if err != nil {
		return fmt.Errorf("store the history of %s: %w", repo, err)
	}
	if entry.Derived == m.history.Derived {
		return nil
	}
	w.setRepo(repo, func(r *repoEntry) { r.history = entry })
	return nil
}

func (w *Writer) updateLock(repo string) *sync.Mutex {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.updating[repo] == nil {
		w.updating[repo] = new(sync.Mutex)
	}
	return w.updating[repo]
}

// rederive stages a repository's derived file anew.
func (w *Writer) rederive(inReleases streamfile.Repo) error {
	m := w.mirror(inReleases.Name)
	defer m.Close()
	entry, err := m.history.Rederive(w.data, inReleases)
	if err != nil {
		return fmt.Errorf("%s: %w", inReleases.Name, err)
	}
	w.setRepo(inReleases.Name, func(r *repoEntry) { r.history = entry })
	return nil
}

// lastInReleases returns what the releases said of a repository when they were last
// read. That is nearly always what they will say at the next publish, which
// derives the repository again if not.
func (w *Writer) lastInReleases(repo string) streamfile.Repo {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lastContents == nil {
		w.lastContents, _ = w.contents() // damage is reported by the publish
	}
	inReleases, _ := w.lastContents.Repo(repo)
	return inReleases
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
