package index

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/search"
	"github.com/reldex/reldex/index/release"
)

// ReindexOptions are the settings of [Writer.Reindex].
type ReindexOptions struct {
	// DiscardDamaged drops the streams, histories and fact sets whose facts cannot be read,
	// so that they can be ingested or imported again.
	DiscardDamaged bool
}

// Reindex stages all derived data anew, from the facts alone. It returns the
// names of what it discarded.
func (w *Writer) Reindex(ctx context.Context, o ReindexOptions) (discarded []string, err error) {
	w.staging.Lock()
	defer w.staging.Unlock()
	return w.reindex(ctx, o.DiscardDamaged)
}

// A reindexing stages all derived data anew. The caller holds w.staging.
type reindexing struct {
	*Writer
	discard   bool
	discarded []string // guarded by w.mu
}

func (w *Writer) reindex(ctx context.Context, discard bool) (discarded []string, err error) {
	r := &reindexing{Writer: w, discard: discard}
	if err := r.streams(); err != nil {
		return nil, err
	}
	w.lastContents, w.next.search = nil, search.Entry{}
	if err := w.eachRepo(ctx, func(_ int, name string) error { return r.repo(name) }); err != nil {
		return nil, err
	}
	if err := r.factSets(); err != nil {
		return nil, err
	}
	if len(r.discarded) > 0 {
		w.next.imported = nil // no delta may count on what went in before
	}
	w.next.format, w.next.rules, w.dirty = format, derive.Rules, true
	slices.Sort(r.discarded)
	return r.discarded, nil
}

// discards reports whether something that failed to be read is to be dropped, and notes it.
func (r *reindexing) discards(name string, err error) bool {
	if !r.discard || !errors.Is(err, ErrDamaged) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.discarded = append(r.discarded, name)
	return true
}

// streams writes each stream again, and moves the releases that this version's
// rules put in another.
func (r *reindexing) streams() error {
	var misfiled []*Release
	for _, entry := range slices.Clone(r.next.streams) {
		name := "stream " + entry.Stream.String()
		releases, err := r.releasesOf(entry.Stream)
		if r.discards(name, err) {
			releases = nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		var own []*Release
		for _, stored := range releases {
			if release.StreamOf(stored.Version) == entry.Stream {
				own = append(own, stored)
			} else {
				misfiled = append(misfiled, stored)
			}
		}
		if err := r.writeStream(entry.Stream, own); err != nil {
			return err
		}
	}
	for _, release := range misfiled {
		if _, err := r.stageRelease(release, keepOld); err != nil {
			return err
		}
	}
	return r.writeStreams()
}

func (r *reindexing) repo(name string) error {
	if old := r.Writer.repo(name); old.history.Empty() {
		return nil
	}
	err := r.rederive(r.lastInReleases(name))
	if r.discards(name, err) {
		r.setRepo(name, func(e *repoEntry) { *e = repoEntry{name: name, problem: "its history was damaged, and discarded"} })
		return nil
	}
	return err
}

func (r *reindexing) factSets() error {
	var discarded []factset.ID
	for _, entry := range slices.Clone(r.next.factSets) {
		staged, err := r.factSet(entry.ID)
		switch {
		case r.discards(factSetSubject(entry.ID), err):
			r.dropFactSet(entry.ID)
			discarded = append(discarded, entry.ID)
		case err != nil:
			return err
		default:
			staged.Changed = true
		}
	}
	// The writer's locks are held already.
	return fact.NewWriter(r.inFactSet).ForgetFeeds(discarded, func(id factset.ID) bool {
		wasHeld := r.dropFactSet(id)
		if wasHeld {
			r.discarded = append(r.discarded, factSetSubject(id))
		}
		return wasHeld
	})
}

// dropFactSet removes a set, and reports whether the index had it.
func (r *reindexing) dropFactSet(id factset.ID) bool {
	at, isHeld := r.next.findFactSet(id)
	if isHeld {
		r.next.factSets = slices.Delete(r.next.factSets, at, at+1)
	}
	delete(r.Writer.factSets, id)
	return isHeld
}
