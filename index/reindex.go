package index

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index/internal/derive"
)

// ReindexOptions are the settings of [Writer.Reindex].
type ReindexOptions struct {
	// DiscardDamaged drops the streams and histories whose facts cannot be read,
	// so that they can be ingested or imported again.
	DiscardDamaged bool
}

// Reindex stages all derived data anew, from the facts alone. It returns the
// streams and repositories that it discarded.
func (w *Writer) Reindex(ctx context.Context, o ReindexOptions) (discarded []string, err error) {
	w.staging.Lock()
	defer w.staging.Unlock()
	return w.reindex(ctx, o.DiscardDamaged)
}

func (w *Writer) reindex(ctx context.Context, discard bool) (discarded []string, err error) {
	for _, shelf := range slices.Clone(w.next.shelves) {
		d := w.drafts[shelf.stream]
		if d == nil {
			d = &draft{}
		}
		err := w.reshelve(shelf.stream, d)
		if errors.Is(err, ErrDamaged) && discard {
			i, _ := w.next.findShelf(shelf.stream)
			w.next.shelves, discarded = slices.Delete(w.next.shelves, i, i+1), append(discarded, "stream "+shelf.stream.String())
		} else if err != nil {
			return nil, fmt.Errorf("stream %s: %w", shelf.stream, err)
		}
		delete(w.drafts, shelf.stream)
	}
	w.forecast = nil
	lost := make([]string, len(w.next.repos))
	err = w.eachRepo(ctx, func(i int, name string) error {
		files, entry := w.opener(), w.repo(name)
		defer files.Close()
		if entry.segments = nil; entry.ref.Name == "" {
			return nil
		}
		switch err := w.rederive(newHistory(files, entry), w.lastUse(name)); {
		case errors.Is(err, ErrDamaged) && discard:
			lost[i] = name
			w.setRepo(name, func(r *repoEntry) { *r = repoEntry{name: name, problem: "its history was damaged, and discarded"} })
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
	discarded = append(discarded, slices.DeleteFunc(lost, func(name string) bool { return name == "" })...)
	if len(discarded) > 0 {
		w.next.imported = nil // no delta may count on what went in before
	}
	w.next.rules, w.dirty = derive.Rules, true
	return discarded, err
}
