package index

import (
	"slices"

	"github.com/reldex/reldex/index/internal/facts"
)

// forgetFeeds follows the discarding of some damaged fact sets. A feed that has lost its
// records must be read from the start again, and is a gap until then.
func (r *reindexing) forgetFeeds(discarded []facts.ID) error {
	for _, name := range factKinds.Feeds() {
		set := factKinds.OfFeed(name)
		// Without the record of the copies, nothing says whether a feed's facts are all of it.
		if slices.Contains(discarded, feedCopies.ID) && r.dropFactSet(set) {
			r.discarded = append(r.discarded, factSetSubject(set))
		} else if !slices.Contains(discarded, set) {
			continue
		}
		if err := r.forgetCursor(name); err != nil {
			return err
		}
		if err := r.forgetCopies(name); err != nil {
			return err
		}
	}
	return nil
}

func (r *reindexing) forgetCursor(name string) error {
	staged, err := r.factSet(feeds.ID)
	if err != nil {
		return err
	}
	source := Feed{Name: name}
	if value, isHeld := staged.Value(facts.Key{Name: name}); isHeld {
		if source, err = feeds.Decode(value); err != nil {
			return err
		}
	}
	staged.Put(feeds.Encode(&Feed{Name: name, Source: source.Source, Credit: source.Credit}))
	return nil
}

// forgetCopies leaves, for each part, a partial copy of the size that was lost. Any whole
// copy makes up for that, and so do as many loose files.
func (r *reindexing) forgetCopies(name string) error {
	staged, err := r.factSet(feedCopies.ID)
	if err != nil {
		return err
	}
	var lost []FeedCopy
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
	for _, c := range lost {
		if _, err := staged.Add(feedCopies.Encode(&c)); err != nil {
			return err
		}
	}
	return nil
}
