package fact

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
)

// The parts of Red Hat's feed. Those of the notes are streams, and other feeds have none.
const (
	PartErrata = "errata"
	PartVEX    = "VEX"
)

// Edition says how new a copy of a feed is, by its content alone.
type Edition struct {
	Date time.Time // the publisher's, of its newest entry
	// Size grows as the publisher adds to the feed, and orders the copies of one date.
	// Each feed has its own measure, such as the number of entries.
	Size int64
}

// Compare orders editions, oldest first.
func (e Edition) Compare(other Edition) int {
	return cmp.Or(cmp.Compare(e.Date.Unix(), other.Date.Unix()), cmp.Compare(e.Size, other.Size))
}

// CopyKind says how much of a feed a copy is. The numbers are stored.
type CopyKind uint8

// The kinds of copies.
const (
	// WholeCopy is all of a feed, by its own index or structure. No other kind may take facts away.
	WholeCopy CopyKind = 1
	// LooseFiles make no claim to be all of it.
	LooseFiles CopyKind = 2
	// PartialCopy is cut off, or lacks some of what it lists.
	PartialCopy CopyKind = 3
	// UnfinishedCopy is a download that has begun. A whole copy follows it, if all goes well.
	UnfinishedCopy CopyKind = 4
)

// FeedCopy records that a copy of a feed, or of one part of it, went into the index.
type FeedCopy struct {
	Feed, Part string
	Kind       CopyKind
	Edition
	Lacks string // what is wrong with a partial or an unfinished copy, as a sentence
}

// feedCopies has the newest copy of each kind. Whether a feed has a gap is worked out
// from these, so it cannot depend on the order in which copies and bundles came.
var feedCopies = factset.Declare(factset.Set[FeedCopy]{
	ID: factset.ID{Name: "feed-copies", Version: 1, Owner: factset.OfIndex},
	Fields: func(c *wire.Codec, f *FeedCopy) {
		wire.String(c, &f.Feed)
		wire.String(c, &f.Part)
		wire.Int(c, &f.Kind)
		wire.Time(c, &f.Date)
		wire.Int(c, &f.Size)
		wire.String(c, &f.Lacks)
	},
	Key: func(f *FeedCopy) factset.Key {
		return factset.Key{Name: fmt.Sprintf("%s %s %d", f.Feed, f.Part, f.Kind)}
	},
	Prefer: func(a, b *FeedCopy) int {
		if a.Kind == LooseFiles { // one new file does not stand for thousands
			return cmp.Or(cmp.Compare(a.Size, b.Size), a.Compare(b.Edition))
		}
		return a.Compare(b.Edition)
	},
	PerBlock: 64,
})

// makesUpFor reports whether a copy brings all that a flawed one failed to.
func (c FeedCopy) makesUpFor(flawed FeedCopy) bool {
	switch {
	case c.Feed != flawed.Feed, c.Part != flawed.Part:
		return false
	case c.Kind == WholeCopy:
		return c.Compare(flawed.Edition) >= 0
	case c.Kind == LooseFiles && flawed.Kind == PartialCopy:
		return !c.Date.Before(flawed.Date) && c.Size >= flawed.Size
	}
	return false
}

// AddFeedCopy stages the record of a copy. Stage that of a flawed copy before its facts, and
// any other after them, so that no checkpoint between the two can hide a gap.
func (w *Writer) AddFeedCopy(c FeedCopy) error {
	_, err := feedCopies.Add(w.stage, c)
	return err
}

// FeedCopies returns the staged records of the copies of one part of a feed.
func (w *Writer) FeedCopies(feed, part string) ([]FeedCopy, error) {
	all, err := feedCopies.AllStaged(w.stage)
	return slices.DeleteFunc(all, func(c FeedCopy) bool { return c.Feed != feed || c.Part != part }), err
}

// MakesUpFor reports whether a staged copy brings all that a flawed one lacks.
func (w *Writer) MakesUpFor(flawed FeedCopy) (bool, error) {
	held, err := w.FeedCopies(flawed.Feed, flawed.Part)
	return slices.ContainsFunc(held, func(c FeedCopy) bool { return c.makesUpFor(flawed) }), err
}
