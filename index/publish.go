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

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/store"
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
	w.dirty, w.removed = false, false
	w.sweep()
	return nil
}

func (w *Writer) publish(ctx context.Context) error {
	if w.next.rules != derive.Rules {
		if _, err := w.reindex(ctx, false); err != nil {
			return err
		}
	}
	if err := w.shelve(); err != nil {
		return err
	}
	o, err := w.outline()
	if err != nil {
		return err
	}
	w.forecast = o
	for _, u := range o.uses {
		w.setRepo(u.repo, func(*repoEntry) {})
	}
	if w.removed {
		w.next.repos = slices.DeleteFunc(w.next.repos, func(r repoEntry) bool {
			_, used := o.find(r.name)
			return !used
		})
	}

	// The last generation spares most lookups. It is only a cache here.
	last, _ := Open(w.dir)
	if last != nil {
		defer last.Close()
	}
	pins, bases := make([][]pin, len(w.next.repos)), make([]basis, len(w.next.repos))
	err = w.eachRepo(ctx, func(i int, name string) (err error) {
		var u use
		if at, used := o.find(name); used {
			u = o.uses[at]
		}
		pins[i] = u.pins
		bases[i], err = w.settle(name, u, last)
		if len(u.pins) > 0 && !slices.ContainsFunc(u.pins, func(p pin) bool { return p.missing }) {
			w.setRepo(name, func(r *repoEntry) { r.problem = "" })
		}
		return err
	})
	if err != nil {
		return err
	}
	w.next.catalog, w.next.published = store.Ref{}, time.Now()
	if w.next.catalog, err = writeCatalog(w.data, &w.next, o, pins, bases); err != nil {
		return err
	}
	return w.switchOver()
}

// outline joins the outlines of the staged shelves.
func (w *Writer) outline() (*outline, error) {
	var o outline
	for _, shelf := range w.next.shelves {
		next, err := w.outlineOf(shelf)
		if err != nil {
			return nil, err
		}
		o.add(next)
	}
	return &o, nil
}

// eachRepo works on the staged repositories, as many at a time as may be built.
func (w *Writer) eachRepo(ctx context.Context, work func(i int, name string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(w.builds))
	for i, entry := range slices.Clone(w.next.repos) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(i, entry.name)
		})
	}
	return group.Wait()
}

// settle resolves a repository's pins in place, after rebuilding it if the
// releases now say something of it that its derived data does not reflect.
func (w *Writer) settle(name string, u use, last *Index) (basis, error) {
	files := w.opener()
	defer files.Close()
	h := newHistory(files, w.repo(name))
	b, current, err := h.resolve(u, last)
	if err != nil || current {
		return b, err
	}
	if err := w.rederive(h, u); err != nil {
		return b, err
	}
	b, _, err = newHistory(files, w.repo(name)).resolve(u, nil)
	return b, err
}

func (w *Writer) rederive(h *history, u use) error {
	branches, err := h.branches()
	if err != nil {
		return err
	}
	b, err := h.rebuild(nil, branches)
	if err != nil {
		return err
	}
	return w.write(b, h.repoEntry, u)
}

// resolve gives each pin its node, and reports whether the derived data is current.
func (h *history) resolve(u use, last *Index) (b basis, current bool, err error) {
	if b, err = get(h, basisTable, 0); err != nil {
		return b, false, err
	}
	nodes := map[string]int32{}
	if last != nil {
		if i, known := last.manifest.findRepo(h.name); known && last.repos[i].ref == h.ref {
			pins, _ := last.repos[i].pins()
			for _, p := range pins {
				nodes[p.commit] = p.node
			}
		}
	}
	for _, s := range b.standIns {
		nodes[s.commit] = s.node
	}
	var onBranch []bool
	var beside []string
	for i := range u.pins {
		p := &u.pins[i]
		n, known := nodes[p.commit]
		if !known {
			if n, err = h.findText(p.commit); err == nil && n != dag.None && onBranch == nil {
				onBranch, err = h.onBranch()
			}
			if err != nil {
				return b, false, err
			}
			nodes[p.commit] = n
		}
		p.node, p.missing = n, n == dag.None || h.isStandIn(n)
		if _, was := slices.BinarySearch(b.pinned, p.commit); was || !known && !p.missing && !onBranch[n] {
			beside = append(beside, p.commit)
		}
	}
	return b, b.excerpts == checksumOf(u.excerpts) && slices.Equal(b.pinned, sortedSet(beside)), nil
}

// onBranch marks the commits on the first-parent lines of the branches.
func (h *history) onBranch() ([]bool, error) {
	shape, err := h.shape()
	if err != nil {
		return nil, err
	}
	return shape.graph.FirstParents(shape.tips...), nil
}

// switchOver makes the staged manifest current with one rename.
func (w *Writer) switchOver() error {
	staged, current := filepath.Join(w.dir, currentFile+".next"), filepath.Join(w.dir, currentFile)
	for _, step := range []struct {
		name string
		do   func() error
	}{
		{"sync the data directory", func() error { return syncPath(w.data.Path, os.O_RDONLY) }},
		{"write the manifest", func() error { return os.WriteFile(staged, w.next.encode(), 0o644) }},
		{"sync the manifest", func() error { return syncPath(staged, os.O_RDWR) }},
		{"rename the manifest", func() error { return os.Rename(staged, current) }},
		{"sync the index directory", func() error { return syncPath(w.dir, os.O_RDONLY) }},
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

func syncPath(path string, flag int) error {
	if runtime.GOOS == "windows" && flag == os.O_RDONLY {
		return nil // it cannot sync a directory, and journals renames
	}
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
