package ingest

import (
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/osv"
)

// maxAdvisory is the limit on an OSV entry, or on the database's list of them, in MiB.
// The largest entry of Go's has 0.2.
const maxAdvisory = 16

func goAdvisories() *format {
	return &format{
		kind: "Go advisories", feed: fact.FeedGo, url: "https://vuln.go.dev/vulndb.zip",
		credit:    "The Go vulnerability database, by the Go Authors, and any entries of the GitHub Advisory Database: CC BY 4.0",
		newReader: func(r *run) formatReader { return &advisoryReader{run: r, dates: map[string]time.Time{}} },
	}
}

type advisoryReader struct {
	*run
	counts     factCounts
	advisories []fact.Advisory
	dates      map[string]time.Time // of the entries that were read, by id
	// database is set if the source has some of the database's index/, and so claims to be all of it.
	database *osv.Database
}

func (r *advisoryReader) wants(f *feed.File) bool {
	return osv.IsIndex(f.Path, f.Head) || osv.Is(f.Head)
}

func (r *advisoryReader) read(f *feed.File) error {
	text, err := f.ReadAll(maxAdvisory)
	if osv.IsIndex(f.Path, f.Head) {
		if r.database == nil {
			r.database = new(osv.Database)
		}
		return errors.Join(err, r.database.Add(f.Path, text))
	}
	if err != nil {
		return err
	}
	advisory, err := osv.Parse(text)
	if errors.Is(err, osv.ErrOtherEcosystem) {
		r.counts.passedOver++
		return nil
	} else if err != nil {
		return err
	}
	advisory.Modified, advisory.Mirrored = r.believable(advisory.Modified, advisory.ID), path.Base(path.Dir(f.Path)) == osv.EntriesDir
	r.advisories, r.dates[advisory.ID] = append(r.advisories, *advisory), later(r.dates[advisory.ID], advisory.Modified)
	r.counts.read, r.counts.date = r.counts.read+1, later(r.counts.date, advisory.Modified)
	return nil
}

func (r *advisoryReader) finish(from origin) (factCounts, error) {
	if r.database == nil && len(r.advisories) == 0 {
		return r.counts, nil
	}
	for i := range r.advisories {
		r.advisories[i].Mirrored = r.advisories[i].Mirrored || r.database != nil || from.isFeed
	}
	c, missing := r.describe()
	err := r.takeCopy(c, from, func(may effect) (err error) {
		switch may {
		case onlyAdds:
			r.counts.changed, err = r.w.AddAdvisories(r.advisories...)
		case replaces:
			r.counts.changed, err = r.w.ReplaceAdvisories(c.Date, r.advisories)
		case isStale:
			r.warn(from.source + " was passed over: the index has a later copy of the Go advisories.")
		}
		return err
	})
	if err == nil && len(missing) > 0 {
		err = r.completeFromIndex(c, missing)
	}
	return r.counts, err
}

// describe holds the entries against the database's own list, and returns those that are missing.
func (r *advisoryReader) describe() (c fact.FeedCopy, missing []osv.Listed) {
	c = fact.FeedCopy{Feed: fact.FeedGo, Kind: fact.LooseFiles, Edition: fact.Edition{Date: r.counts.date, Size: int64(len(r.dates))}}
	if r.database == nil {
		return c, nil
	}
	listed := r.database.Entries
	if len(listed) == 0 {
		c.Kind, c.Lacks = fact.PartialCopy, "it has no index/vulns.json to say which entries belong to it"
		return c, nil
	}
	for _, entry := range listed {
		entry.Modified = fact.Believable(entry.Modified)
		if date, isRead := r.dates[entry.ID]; !isRead || date.Unix() < entry.Modified.Unix() {
			missing = append(missing, entry)
		}
		c.Date = later(c.Date, entry.Modified)
	}
	c.Size = int64(len(listed))
	if len(missing) > 0 {
		c.Kind, c.Lacks = fact.PartialCopy, fmt.Sprintf("it lacks %d of the %d entries that it lists, such as %s", len(missing), len(listed), missing[0].ID)
	} else {
		c.Kind, c.Date = fact.WholeCopy, later(c.Date, fact.Believable(r.database.Modified))
	}
	return c, missing
}

// completeFromIndex closes a partial copy's gap if the index has all that the copy lacks, as
// when a database is carried in as two halves.
func (r *advisoryReader) completeFromIndex(c fact.FeedCopy, missing []osv.Listed) error {
	for _, entry := range missing {
		if isHeld, err := r.w.HoldsAdvisory(entry.ID, entry.Modified); !isHeld {
			return err
		}
	}
	c.Kind, c.Lacks = fact.WholeCopy, ""
	return r.w.AddFeedCopy(c)
}
