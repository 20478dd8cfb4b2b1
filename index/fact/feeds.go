package fact

import (
	"cmp"
	"slices"
	"time"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
)

// The names of the feeds, as `backfill --feed` has them.
const (
	FeedGo        = "go"
	FeedRedHat    = "redhat"
	FeedRisks     = "risks"
	FeedNotes     = "notes"
	FeedLifeCycle = "lifecycle"
)

// Feed says where one kind of published facts last came from.
type Feed struct {
	Name   string    `json:"name"`          // such as [FeedGo]
	Source string    `json:"source"`        // a URL, or a file's base name
	Date   time.Time `json:"date,omitzero"` // the publisher's, of the newest of its facts
	Credit string    `json:"credit"`        // what its licence asks to be said

	// Cursor lets the next download from Source ask for only what is new.
	Cursor string `json:"-"`

	copied   time.Time // of the last copy that reading 0 took for whole: see presentReading
	revision int       // orders the records of one date
}

var feeds = factset.Declare(factset.Set[Feed]{
	ID: factset.ID{Name: "feeds", Version: 1, Owner: factset.OfIndex},
	Fields: func(c *wire.Codec, f *Feed) {
		wire.String(c, &f.Name)
		wire.String(c, &f.Source)
		wire.Time(c, &f.Date)
		wire.String(c, &f.Credit)
		wire.String(c, &f.Cursor)
		wire.Time(c, &f.copied)
		wire.Int(c, &f.revision)
	},
	Key: func(f *Feed) factset.Key { return factset.Key{Name: f.Name} },
	Prefer: func(a, b *Feed) int {
		return cmp.Or(Believable(a.Date).Compare(Believable(b.Date)), cmp.Compare(a.revision, b.revision))
	},
	PerBlock: 8,
})

// Believable returns a publisher's date, or zero if it lies in the future. Such a date is
// a mistake, and to believe it would keep every good copy out until that day.
func Believable(date time.Time) time.Time {
	const clockError = 24 * time.Hour
	if date.After(time.Now().Add(clockError)) {
		return time.Time{}
	}
	return date
}

// Feed returns what is staged of a feed. If nothing is, only its name is set.
func (w *Writer) Feed(name string) (Feed, error) {
	held, err := feeds.Staged(w.stage, factset.Key{Name: name})
	return *cmp.Or(held, &Feed{Name: name}), err
}

// SetFeed stages where a feed came from.
func (w *Writer) SetFeed(f Feed) error {
	held, err := w.Feed(f.Name)
	f.revision = held.revision
	if err != nil || feeds.Encode(&f) == feeds.Encode(&held) {
		return err
	}
	f.revision++
	return w.stage(feeds.ID, func(staged *factset.Staged) error {
		staged.Put(feeds.Encode(&f))
		return nil
	})
}

// CountRecords counts the staged records of a feed, with those that were withdrawn.
func (w *Writer) CountRecords(feed string) (count int, err error) {
	err = w.stage(factset.Known.OfFeed(feed), func(staged *factset.Staged) error {
		count = staged.Len()
		return nil
	})
	return count, err
}

// Feeds lists the feeds that the index has facts of, by name.
func (r *Reader) Feeds() ([]Feed, error) {
	all, err := feeds.All(r.sets)
	return slices.DeleteFunc(all, func(f Feed) bool { return !r.hasRecordsOf(f.Name) }), err
}

// hasRecordsOf takes a feed that only a later reldex knows to have some.
func (r *Reader) hasRecordsOf(feed string) bool {
	set := factset.Known.OfFeed(feed)
	return set.Name == "" || r.sets[set] != nil
}
