package fulltext

import (
	"runtime"
	"runtime/debug"
	"slices"

	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/store"
)

// A lexicon looks stems up in all the segments of a search. It counts by source
// and in all, never by segment: how many of those there are depends on the past.
type lexicon struct {
	parts     []part
	sizes     []uint64 // by source
	documents uint64
	entries   map[string]*entry
}

// A part is a segment, with its dictionaries open.
type part struct {
	*Segment
	source       int
	dictionaries [len(fields)]dictionary
}

// An entry is where a stem occurs. A document counts once for each field.
type entry struct {
	postings [][len(fields)]segmentapi.PostingsList // by part
	count    uint64
}

func newLexicon(sources []Source) (*lexicon, error) {
	l := &lexicon{sizes: make([]uint64, len(sources)), entries: map[string]*entry{}}
	for s, source := range sources {
		for _, segment := range source.Segments {
			p := part{Segment: segment, source: s}
			for f, field := range fields {
				var err error
				if p.dictionaries[f], err = segment.dictionary(field.name); err != nil {
					return nil, err
				}
			}
			l.parts = append(l.parts, p)
			l.sizes[s] += uint64(segment.Len())
		}
		l.documents += l.sizes[s]
	}
	return l, nil
}

// lookUp returns a stem's entry, and keeps it in entries.
func (l *lexicon) lookUp(stem string) (*entry, error) {
	err := l.lookUpAll([]string{stem})
	return l.entries[stem], err
}

// lookUpAll is lookUp for several stems. It shares the parts out among the processors.
func (l *lexicon) lookUpAll(stems []string) error {
	fresh := map[string]*entry{}
	for _, stem := range stems {
		if l.entries[stem] == nil {
			fresh[stem] = &entry{postings: make([][len(fields)]segmentapi.PostingsList, len(l.parts))}
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() (err error) {
			for p := worker; p < len(l.parts) && err == nil; p += workers {
				err = l.fill(fresh, p)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for stem, e := range fresh {
		for _, lists := range e.postings {
			for _, list := range lists {
				e.count += list.Count()
			}
		}
		l.entries[stem] = e
	}
	return nil
}

// fill gives some entries the postings of one part.
func (l *lexicon) fill(entries map[string]*entry, p int) (err error) {
	defer store.Guard(l.parts[p].file.Path, &err, debug.SetPanicOnFault(true))
	for f, dictionary := range l.parts[p].dictionaries {
		for stem, e := range entries {
			if e.postings[p][f], err = dictionary.postings(stem); err != nil {
				return err
			}
		}
	}
	return nil
}

// has reports whether a source of at least some size has a stem. It costs far
// less than lookUp.
func (l *lexicon) has(stem string, size uint64) (bool, error) {
	for _, p := range l.parts {
		if l.sizes[p.source] < size {
			continue
		}
		for _, dictionary := range p.dictionaries {
			if _, has, err := dictionary.find(stem); has || err != nil {
				return has, err
			}
		}
	}
	return false, nil
}

// rarest returns the entry of the rarest of some stems that have been looked up.
func (l *lexicon) rarest(stems []string) *entry {
	rarest := l.entries[stems[0]]
	for _, stem := range stems[1:] {
		if e := l.entries[stem]; e.count < rarest.count {
			rarest = e
		}
	}
	return rarest
}

// havingAll narrows the documents that have the rarest of some stems in a field
// of a part. It returns a test of whether one has the others there too.
func (l *lexicon) havingAll(stems []string, part, field int) (func(doc int32) bool, error) {
	if len(stems) == 1 {
		return func(int32) bool { return true }, nil
	}
	var sets []segmentapi.OptimizablePostingsIterator
	for _, stem := range stems {
		list := l.entries[stem].postings[part][field]
		if list.Count() == 0 {
			return func(int32) bool { return false }, nil
		}
		iterator := list.Iterator(false, false, false, nil)
		set, ok := iterator.(segmentapi.OptimizablePostingsIterator)
		if !ok {
			return nil, unexpected(iterator)
		}
		sets = append(sets, set)
	}
	return func(doc int32) bool {
		return !slices.ContainsFunc(sets, func(set segmentapi.OptimizablePostingsIterator) bool {
			if only, single := set.DocNum1Hit(); single {
				return only != uint64(doc)
			}
			return !set.ActualBitmap().Contains(uint32(doc))
		})
	}, nil
}

// eachPosting visits the documents of a list, with how often each has the term, and its field's
// length. It returns its iterator, which the next call may be given to use again.
func eachPosting(list segmentapi.PostingsList, spare segmentapi.PostingsIterator, visit func(doc int32, frequency, length uint64)) (segmentapi.PostingsIterator, error) {
	if list.Count() == 0 {
		return spare, nil
	}
	iterator := list.Iterator(true, true, false, spare)
	for {
		next, err := iterator.Next()
		if next == nil {
			return iterator, err
		}
		posting, ok := next.(*zap.Posting)
		if !ok {
			return iterator, unexpected(next)
		}
		visit(int32(posting.Number()), posting.Frequency(), posting.NormUint64())
	}
}
