package gitpack

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/reldex/reldex/index/git"
)

// scanWindow suits reading a pack from end to end.
const scanWindow = 32 << 10

// scanPack hands every object of some types to visit, in no order.
//
// One pass reads the objects that are stored whole, and notes what each delta
// builds on. A delta has the type of its base, so following those notes finds the
// other objects of the same types, and never touches the rest.
func scanPack(ctx context.Context, file io.ReaderAt, size int64, types []Type, visit func(Object) error) error {
	s := scanner{types: types, visit: visit, offsets: map[git.Hash]int64{}}
	s.pack = newPack(file, size, scanWindow, func(base git.Hash) (int64, bool) {
		offset, ok := s.offsets[base]
		return offset, ok
	})
	header, _ := s.pack.in.Peek(packHeaderSize)
	count, err := countObjects(header)
	if err != nil {
		return err
	}
	if err := s.pack.seek(packHeaderSize); err != nil {
		return err
	}
	for range count {
		if err := cmp.Or(context.Cause(ctx), s.step()); err != nil {
			return err
		}
	}
	if end := s.pack.position(); end != size-packTrailerSize {
		return entry{offset: end}.damaged()
	}
	return s.resolveDeltas(ctx)
}

type scanner struct {
	pack     *pack
	types    []Type
	visit    func(Object) error
	found    []link[git.Hash]   // the objects whose deltas are yet to be followed
	byOffset []link[int64]      // offset deltas
	byHash   []link[git.Hash]   // reference deltas
	offsets  map[git.Hash]int64 // of the objects that reference deltas build on
}

// link ties the entry at an offset to a key: a delta to its base, or an object to its name.
type link[K comparable] struct {
	key    K
	offset int64
}

// step reads the next entry.
func (s *scanner) step() error {
	e, err := s.pack.next()
	if err != nil {
		return err
	}
	switch {
	case slices.Contains(s.types, e.kind):
		content, err := s.pack.content(e)
		if err != nil {
			return err
		}
		return s.add(e.offset, unpacked{e.kind, content})
	case e.kind == plumbing.OFSDeltaObject:
		s.byOffset = append(s.byOffset, link[int64]{e.baseOffset, e.offset})
	case e.kind == plumbing.REFDeltaObject:
		s.byHash = append(s.byHash, link[git.Hash]{e.baseHash, e.offset})
	}
	return s.pack.skip(e)
}

func (s *scanner) add(offset int64, u unpacked) error {
	object := NewObject(u.kind, u.content)
	s.found = append(s.found, link[git.Hash]{object.Name, offset})
	return s.visit(object)
}

// resolveDeltas goes depth first, so that a base is still at hand for its deltas.
func (s *scanner) resolveDeltas(ctx context.Context) error {
	slices.SortFunc(s.byOffset, func(a, b link[int64]) int { return cmp.Compare(a.key, b.key) })
	slices.SortFunc(s.byHash, func(a, b link[git.Hash]) int { return Compare(a.key, b.key) })
	for len(s.found) > 0 {
		base := s.found[len(s.found)-1]
		s.found = s.found[:len(s.found)-1]
		deltas := linkedTo(s.byOffset, base.offset, cmp.Compare)
		// A pack may hold an object twice, even as a delta of itself.
		if _, done := s.offsets[base.key]; !done {
			if named := linkedTo(s.byHash, base.key, Compare); len(named) > 0 {
				s.offsets[base.key] = base.offset
				deltas = append(deltas, named...)
			}
		}
		for _, offset := range deltas {
			object, err := s.pack.objectAt(offset)
			if err := cmp.Or(context.Cause(ctx), err); err != nil {
				return err
			}
			if err := s.add(offset, object); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkedTo returns the offsets that sorted links tie to a key.
func linkedTo[K comparable](links []link[K], key K, compare func(a, b K) int) (offsets []int64) {
	i, _ := slices.BinarySearchFunc(links, key, func(l link[K], key K) int { return compare(l.key, key) })
	for ; i < len(links) && links[i].key == key; i++ {
		offsets = append(offsets, links[i].offset)
	}
	return offsets
}
