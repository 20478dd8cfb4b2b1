package fact

import (
	"slices"

	"github.com/reldex/reldex/index/internal/factset"
)

// ForgetFeeds follows the discarding of some damaged fact sets. A feed that has lost its
// records must be read from the start again, and is a gap until then. It may call drop
// to discard one more set, which reports whether the index had that.
func (w *Writer) ForgetFeeds(discarded []factset.ID, drop func(factset.ID) bool) error {
	for _, name := range factset.Known.Feeds() {
		set := factset.Known.OfFeed(name)
		// Without the record of the copies, nothing says whether a feed's facts are all of it.
		isDropped := slices.Contains(discarded, feedCopies.ID) && drop(set)
		if !isDropped && !slices.Contains(discarded, set) {
			continue
		}
		if err := w.forgetCursor(name); err != nil {
			return err
		}
		if err := w.forgetCopies(name); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) forgetCursor(name string) error {
	source, err := w.Feed(name)
	if err != nil {
		return err
	}
	return w.stage(feeds.ID, func(staged *factset.Staged) error {
		staged.Put(feeds.Encode(&Feed{Name: name, Source: source.Source, Credit: source.Credit}))
		return nil
	})
}

// forgetCopies leaves, for each part, a partial copy of the size that was lost. Any whole
// copy makes up for that, and so do as many loose files.
func (w *Writer) forgetCopies(name string) error {
	var lost []FeedCopy
	err := w.stage(feedCopies.ID, func(staged *factset.Staged) error {
		for _, record := range staged.Records() {
			c, err := feedCopies.Decode(record.Value)
			if err != nil {
				return err
			}
			if c.Feed == name {
				staged.Delete(record.Key)
				lost = append(lost, FeedCopy{name, c.Part, PartialCopy, Edition{Size: c.Size}, "its records were discarded as damaged"})
			}
		}
		return nil
	})
	if err == nil {
		_, err = feedCopies.Add(w.stage, lost...)
	}
	return err
}
