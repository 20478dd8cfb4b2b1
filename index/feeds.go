package index

import (
	"cmp"
	"time"

	"github.com/reldex/reldex/index/internal/facts"
	"github.com/reldex/reldex/index/internal/wire"
)

// Feed says where one kind of published facts last came from.
type Feed struct {
	Name   string    `json:"name"`          // as `backfill --feed` has it
	Source string    `json:"source"`        // a URL, or a file's base name
	Date   time.Time `json:"date,omitzero"` // the publisher's, of the newest of its facts
	Credit string    `json:"credit"`        // what its licence asks to be said

	// Cursor lets the next download from Source ask for only what is new.
	Cursor string `json:"-"`
	// Copied is the publisher's date of the newest whole copy, if there was one.
	Copied time.Time `json:"-"`

	revision int // orders the records of one date
}

var feeds = declare(facts.Set[Feed]{
	ID: facts.ID{Name: "feeds", Version: 1, Owner: facts.OfIndex},
	Fields: func(c *wire.Codec, f *Feed) {
		wire.String(c, &f.Name)
		wire.String(c, &f.Source)
		wire.Time(c, &f.Date)
		wire.String(c, &f.Credit)
		wire.String(c, &f.Cursor)
		wire.Time(c, &f.Copied)
		wire.Int(c, &f.revision)
	},
	Key:      func(f *Feed) facts.Key { return facts.Key{Name: f.Name} },
	Prefer:   func(a, b *Feed) int { return cmp.Or(a.Date.Compare(b.Date), cmp.Compare(a.revision, b.revision)) },
	PerBlock: 8,
})

// Feed returns what is staged of a feed. If nothing is, only its name is set.
func (w *Writer) Feed(name string) (Feed, error) {
	held, err := stagedFact(w, feeds, facts.Key{Name: name})
	return *cmp.Or(held, &Feed{Name: name}), err
}

// SetFeed stages where a feed came from, unless what is staged has a later date.
func (w *Writer) SetFeed(f Feed) error {
	held, err := w.Feed(f.Name)
	f.revision = held.revision
	if err != nil || feeds.Encode(&f) == feeds.Encode(&held) {
		return err
	}
	f.revision++
	_, err = addFacts(w, feeds, f)
	return err
}

// Feeds lists the feeds that the index has facts of, by name.
func (ix *Index) Feeds() ([]Feed, error) { return feeds.All(ix.facts) }
