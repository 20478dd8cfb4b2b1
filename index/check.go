package index

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/wire"
)

// Fault is something wrong with an index.
type Fault struct {
	Subject string `json:"subject"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
	Derived bool   `json:"derived"` // no fact is lost: reindexing mends it
}

func (f Fault) String() string { return fmt.Sprintf("%s: %s; %s", f.Subject, f.Problem, f.Remedy) }

func derivedFault(subject string, err error) []Fault {
	if err == nil {
		return nil
	}
	return []Fault{{subject, err.Error(), "run `reldex reindex`", true}}
}

func factFault(subject string, err error) []Fault {
	return []Fault{{subject, err.Error(), "run `reldex reindex --discard-damaged`, then import or ingest it again", false}}
}

// Check verifies every byte of the index in dir, derives its data again, and
// compares. It works on an index that [Open] refuses as damaged. An error means
// that it could not check.
func Check(ctx context.Context, dir string) ([]Fault, error) {
	var faults []Fault
	ix, err := Open(dir)
	if errors.Is(err, ErrDamaged) {
		m, current, unreadable := readManifest(dir)
		if unreadable != nil {
			return []Fault{{currentFile, unreadable.Error(), "restore it from a copy, or import or ingest into a new index", false}}, nil
		}
		ix, faults = newIndex(dir, m, current), derivedFault("catalog", err)
	} else if err != nil {
		return nil, err
	}
	defer ix.Close()
	if ix.manifest.rules != derive.Rules {
		faults = append(faults, derivedFault("derived data", errors.New("it was made by the rules of another version"))...)
	}

	var whole outline
	for _, shelf := range ix.manifest.shelves {
		o, found := ix.checkShelf(shelf)
		whole.add(o)
		faults = append(faults, found...)
	}
	sound := len(faults) == 0 // else nothing is there to compare derived data with
	if sound {
		faults = derivedFault("catalog", ix.checkCatalog(&whole))
		sound = len(faults) == 0
	}
	found := make([][]Fault, len(ix.repos))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for i, h := range ix.repos {
		group.Go(func() error {
			if ctx.Err() == nil {
				found[i] = ix.checkRepo(h, &whole, sound)
			}
			return ctx.Err()
		})
	}
	err = group.Wait()
	return append(faults, slices.Concat(found...)...), err
}

func (ix *Index) checkShelf(shelf shelfEntry) (outline, []Fault) {
	subject := "stream " + shelf.stream.String()
	releases, err := readShelf(ix.files.Dir, shelf.file)
	if err != nil {
		return outline{}, factFault(subject, err)
	}
	return outlineOf(releases), derivedFault(subject, ix.files.Verify(shelf.file))
}

func (ix *Index) checkCatalog(whole *outline) error {
	if err := ix.files.Verify(ix.manifest.catalog); err != nil {
		return err
	}
	if !slices.Equal(whole.releases, ix.releases) {
		return errors.New("it does not list the releases that the streams hold")
	}
	return nil
}

func (ix *Index) checkRepo(h *history, whole *outline, compare bool) []Fault {
	files := &opener{Dir: ix.files.Dir}
	defer files.Close()
	own := newHistory(files, h.repoEntry) // so that its memory is not kept
	branches, err := own.branches()
	if err != nil {
		return factFault(h.name, err)
	}
	b, err := own.rebuild(nil, branches)
	if err != nil {
		return factFault(h.name, err)
	}
	if len(b.commits) != h.commits || len(b.branches) != len(branches) {
		return factFault(h.name, errors.New("a parent or a branch's tip is missing from its graph"))
	}
	if !h.empty() {
		err = files.Verify(h.ref)
	}
	indexed := make([][]string, len(h.segments))
	for i := 0; i < len(indexed) && err == nil; i++ {
		indexed[i], err = documentIDs(files.Dir, h.segments[i].file)
	}
	if err == nil && compare {
		var u use
		if i, used := whole.find(h.name); used {
			u = whole.uses[i]
		}
		own.pins = h.pins
		err = own.compare(b, u, slices.Concat(indexed...))
	}
	return derivedFault(h.name, err)
}

// compare holds a repository's stored derived data against a fresh build's.
func (h *history) compare(b *build, u use, indexed []string) error {
	b.derive(u)
	changes, err := all(h, changesTable)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(changes, b.derived.Changes, func(a, b *derive.Change) bool {
		return slices.Equal(wire.Append(nil, &a, derive.ChangeFields), wire.Append(nil, &b, derive.ChangeFields))
	}) {
		return errors.New("its changes are not those that its commits give")
	}
	if slices.Sort(indexed); !slices.Equal(indexed, slices.Sorted(maps.Keys(b.documents()))) {
		return errors.New("search does not hold exactly its changes")
	}
	pins, err := h.pins()
	if err == nil {
		_, _, err = h.resolve(u, nil)
	}
	if err == nil && !reflect.DeepEqual(pins, u.pins) {
		err = errors.New("the catalog has other pins for it than the releases")
	}
	return err
}
