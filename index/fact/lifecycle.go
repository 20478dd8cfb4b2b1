package fact

import (
	"cmp"
	"slices"
	"time"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
)

// LifeCycle is the dates of one stream's support.
type LifeCycle struct {
	Stream string // such as 4.17
	// Ends is the last day of maintenance support, and ExtendedEnds that of the last term of
	// extended update support. Either is zero if the publisher gives no date.
	Ends, ExtendedEnds time.Time
	// IsOver is set if the publisher called the stream's life ended.
	IsOver bool
	// Edition is that of the copy which it was read from.
	Edition Edition

	revision int // orders the readings of one edition
}

var lifeCycles = factset.Declare(factset.Set[LifeCycle]{
	ID: factset.ID{Name: "life-cycles", Version: 1, Owner: factset.OfIndex},
	Fields: func(c *wire.Codec, l *LifeCycle) {
		wire.String(c, &l.Stream)
		wire.Time(c, &l.Ends)
		wire.Time(c, &l.ExtendedEnds)
		wire.Bool(c, &l.IsOver)
		wire.Time(c, &l.Edition.Date)
		wire.Int(c, &l.Edition.Size)
		wire.Int(c, &l.revision)
	},
	Key: func(l *LifeCycle) factset.Key { return factset.Key{Name: l.Stream} },
	Prefer: func(a, b *LifeCycle) int {
		return cmp.Or(a.Edition.Compare(b.Edition), cmp.Compare(a.revision, b.revision))
	},
	PerBlock: 64,
	Feed:     FeedLifeCycle,
})

// AddLifeCycles stages the dates of some streams, and counts those that changed.
// They replace what is held, unless that is of a later edition.
func (w *Writer) AddLifeCycles(all ...LifeCycle) (changed int, err error) {
	all = slices.Clone(all)
	for i := range all {
		cycle := &all[i]
		held, err := lifeCycles.Staged(w.stage, lifeCycles.Key(cycle))
		if err != nil {
			return 0, err
		}
		if held == nil || held.Edition.Compare(cycle.Edition) != 0 {
			continue
		}
		cycle.revision = held.revision
		if lifeCycles.Encode(cycle) != lifeCycles.Encode(held) {
			cycle.revision++
		}
	}
	return lifeCycles.Add(w.stage, all...)
}

// LifeCycles returns the dates of every stream that the feed has told of.
func (r *Reader) LifeCycles() ([]LifeCycle, error) { return lifeCycles.All(r.sets) }
