package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/catalog"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
)

// Publish makes all that is staged durable, then current. If it fails, or the
// process dies, the index is wholly as before or wholly as after. With nothing
// staged it writes nothing. The writer stays open, so this is also a checkpoint.
func (w *Writer) Publish(ctx context.Context) error {
	w.staging.Lock()
	defer w.staging.Unlock()
	if !w.dirty {
		return nil
	}
	if err := w.publish(ctx); err != nil {
		return fmt.Errorf("publish the index: %w", err)
	}
	w.dirty, w.removed = false, nil
	w.sweep()
	return nil
}

func (w *Writer) publish(ctx context.Context) error {
	if w.next.needsReindex() {
		if _, err := w.reindex(ctx, false); err != nil {
			return err
		}
	}
	if err := w.writeStreams(); err != nil {
		return err
	}
	contents, err := w.contents()
	if err != nil {
		return err
	}
	w.lastContents = contents
	for _, repo := range contents.Repos {
		w.setRepo(repo.Name, func(*repoEntry) {})
	}
	if err := w.writeFactSets(w.dropUnused(contents)); err != nil {
		return err
	}
	repos, err := w.resolveAll(ctx, contents)
	if err != nil {
		return err
	}
	if w.next.search, err = w.next.search.Update(ctx, w.data, w.next.collections(w.data)); err != nil {
		return fmt.Errorf("build the search: %w", err)
	}
	w.next.published = time.Now()
	if w.next.catalog, err = w.data.Save(catalog.Kind, catalog.Derive(contents, repos, w.next.fileNames())); err != nil {
		return err
	}
	return w.switchOver()
}

// dropUnused drops the repositories that no release names, if releases were
// removed. It returns them, and the versions that are gone, as owners of facts.
func (w *Writer) dropUnused(contents *streamfile.Contents) map[factset.Owner][]string {
	if len(w.removed) == 0 {
		return nil
	}
	var repos []string
	for _, r := range w.next.repos {
		if _, named := contents.Repo(r.name); !named {
			repos = append(repos, r.name)
		}
	}
	w.next.repos = slices.DeleteFunc(w.next.repos, func(r repoEntry) bool { return slices.Contains(repos, r.name) })
	versions := slices.DeleteFunc(slices.Clone(w.removed), func(version string) bool {
		return slices.ContainsFunc(contents.Releases, func(s Summary) bool { return s.Version == version })
	})
	return map[factset.Owner][]string{factset.OfRepository: repos, factset.OfRelease: versions}
}

// eachRepo works on the staged repositories, as many at a time as may be built.
func (w *Writer) eachRepo(ctx context.Context, work func(i int, name string) error) error {
	return eachOf(ctx, slices.Clone(w.next.repos), func(i int, entry repoEntry) error { return work(i, entry.name) })
}

func eachOf(ctx context.Context, repos []repoEntry, work func(i int, entry repoEntry) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxBuilds())
	for i, entry := range repos {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(i, entry)
		})
	}
	return group.Wait()
}

// maxBuilds is how many repositories are in memory at once.
func maxBuilds() int { return runtime.GOMAXPROCS(0) }

// resolveAll looks for each repository's pins in its history.
func (w *Writer) resolveAll(ctx context.Context, contents *streamfile.Contents) ([]catalog.Resolved, error) {
	last, _ := Open(w.dir) // it only spares lookups
	if last != nil {
		defer last.Close()
	}
	repos := make([]catalog.Resolved, len(w.next.repos))
	return repos, w.eachRepo(ctx, func(i int, name string) (err error) {
		inReleases, _ := contents.Repo(name)
		repos[i].Pins = inReleases.Pins
		repos[i].Summary, err = w.resolve(inReleases, resolvedIn(last, w.repo(name)))
		if len(inReleases.Pins) > 0 && !slices.ContainsFunc(inReleases.Pins, func(p streamfile.Pin) bool { return p.Missing }) {
			w.setRepo(name, func(r *repoEntry) { r.problem = "" })
		}
		return err
	})
}

// resolvedIn returns a repository's pins from the last generation, if they still hold.
func resolvedIn(last *Index, repo repoEntry) []streamfile.Pin {
	if last == nil {
		return nil
	}
	h := last.historyNamed(repo.name)
	if h == nil || h.Derived != repo.history.Derived {
		return nil
	}
	pins, _ := h.pins()
	return pins
}

// resolve resolves a repository's pins in place. It first derives the repository
// again if the releases say something of it that its derived file does not reflect.
func (w *Writer) resolve(inReleases streamfile.Repo, resolved []streamfile.Pin) (repofile.Summary, error) {
	old := w.mirror(inReleases.Name)
	defer old.Close()
	summary, current, err := old.history.Resolve(inReleases, resolved)
	if err != nil || current {
		return summary, err
	}
	if err := w.rederive(inReleases); err != nil {
		return summary, err
	}
	rederived := w.mirror(inReleases.Name)
	defer rederived.Close()
	summary, _, err = rederived.history.Resolve(inReleases, nil)
	return summary, err
}

// switchOver makes the staged manifest current with one rename.
func (w *Writer) switchOver() error {
	staged, current := filepath.Join(w.dir, stagedFile), filepath.Join(w.dir, currentFile)
	for _, step := range []struct {
		name string
		do   func() error
	}{
		{"sync the data directory", func() error { return store.SyncFolder(w.data.Path) }},
		{"write the manifest", func() error { return os.WriteFile(staged, w.next.encode(), 0o644) }},
		{"sync the manifest", func() error { return syncFile(staged) }},
		// Windows refuses the rename while a reader has CURRENT open, so it is tried again.
		{"rename the manifest", func() error { return robustio.Rename(staged, current) }},
		{"sync the index directory", func() error { return store.SyncFolder(w.dir) }},
	} {
		err := w.data.Step(step.name)
		if err == nil {
			err = step.do()
		}
		if err != nil {
			_ = os.Remove(staged)
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	return nil
}

func syncFile(path string) error {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
