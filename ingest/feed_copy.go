package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index/fact"
)

// An effect is what a copy of a feed may do to the facts that the index has.
type effect int

const (
	onlyAdds effect = iota // it is loose or partial
	replaces               // it is whole and no older than any other, so what it lacks is gone
	isStale                // it is whole, but the index has had a later one
)

// takeCopy is the one way in which a feed's facts enter the index. It decides what a copy
// may do, has stage do that, and records the copy, so that answers can name a partial one.
//
// A reader only says what the copy is: its edition, its kind and, if it is partial, what it lacks.
func (r *run) takeCopy(c fact.FeedCopy, from origin, stage func(effect) error) error {
	switch {
	case c.Kind == fact.PartialCopy:
		r.failFile(from.source, errors.New("it is a partial copy: "+c.Lacks))
		c.Lacks = from.source + " was a partial copy: " + c.Lacks
	case c.Kind == fact.LooseFiles && from.isCutOff:
		c.Kind, c.Lacks = fact.PartialCopy, from.source+" was not read to its end"
	}
	if c.Kind == fact.PartialCopy {
		if err := r.w.AddFeedCopy(c); err != nil {
			return err
		}
		return stage(onlyAdds)
	}
	may, err := r.effectOf(c)
	if err == nil {
		err = stage(may)
	}
	if err != nil {
		return err
	}
	return r.w.AddFeedCopy(c)
}

func (r *run) effectOf(c fact.FeedCopy) (effect, error) {
	if c.Kind != fact.WholeCopy {
		return onlyAdds, nil
	}
	held, err := r.w.FeedCopies(c.Feed, c.Part)
	isLater := func(other fact.FeedCopy) bool { return other.Kind == fact.WholeCopy && other.Compare(c.Edition) > 0 }
	if slices.ContainsFunc(held, isLater) {
		return isStale, err
	}
	return replaces, err
}

// believable returns the date of a record, or zero and a warning if it lies in the future.
func (r *run) believable(date time.Time, of string) time.Time {
	believed := fact.Believable(date)
	if believed.IsZero() && !date.IsZero() {
		r.warn(fmt.Sprintf("%s is dated in the future, %s, so it replaces nothing. If that day has come, set this host's clock.", of, date.Format(time.DateOnly)))
	}
	return believed
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// noteFeed records where a feed's facts came from, and their date, for `status`.
func (r *run) noteFeed(f *format, from origin, counts factCounts) error {
	return r.changeFeed(f, func(state *fact.Feed) {
		heldDate := fact.Believable(state.Date)
		// A file from elsewhere does not make a feed that is followed start over.
		isNewest := state.Cursor == "" && !counts.date.Before(heldDate)
		if isNewSource := from.isFeed || isNewest; isNewSource && state.Source != from.source {
			state.Source, state.Cursor = from.source, ""
		}
		state.Source, state.Date = cmp.Or(state.Source, from.source), later(heldDate, counts.date)
		if counts.dateIsFinal {
			state.Date = counts.date
		}
	})
}

// changeFeed changes what is recorded of a feed, if the index has any of its records.
func (r *run) changeFeed(f *format, change func(*fact.Feed)) error {
	if count, err := r.w.CountRecords(f.feed); count == 0 {
		return err
	}
	state, err := r.w.Feed(f.feed)
	if err != nil {
		return err
	}
	change(&state)
	state.Credit = f.credit
	return r.w.SetFeed(state)
}

// beginFeed marks the start of a long reading. If it is the feed's first and is
// killed, the index is left with a feed that has no records, which is a gap.
func (r *run) beginFeed(f *format) error {
	state, err := r.w.Feed(f.feed)
	if count, countErr := r.w.CountRecords(f.feed); err != nil || countErr != nil || count > 0 {
		return errors.Join(err, countErr)
	}
	state.Credit = f.credit
	return r.w.SetFeed(state)
}
