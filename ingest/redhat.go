package ingest

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/csaf"
	"github.com/reldex/reldex/ingest/internal/feed"
)

func redHatAdvisories() *format {
	return &format{
		kind: "Red Hat advisories", feed: fact.FeedRedHat, url: "https://security.access.redhat.com/data/csaf/v2/",
		credit:    "Security data © Red Hat, Inc., CC BY 4.0, in part; the originals are at https://security.access.redhat.com/data/csaf/v2/",
		newReader: func(r *run) formatReader { return &bulletinReader{run: r, lists: map[string]*changeLists{}} },
		update:    updateRedHat,
	}
}

// A bulletinReader reads Red Hat's files, and any lists of them that a copy of its feed has.
// It stages nothing before the end, so that a kill cannot leave half of an archive.
type bulletinReader struct {
	*run
	counts    factCounts
	bulletins []fact.Bulletin
	lists     map[string]*changeLists // by directory
}

func isChangeList(f *feed.File) bool {
	name := path.Base(f.Path)
	isNamedSo := name == changesFile || name == deletionsFile
	return isNamedSo && bytes.Contains(f.Head, []byte(".json"))
}

func (r *bulletinReader) wants(f *feed.File) bool {
	// A file that is cut off before its first key is told by its name.
	isStub := len(f.Head) < 100 && csaf.IDOfFile(f.Path) != ""
	return csaf.Recognises(f.Head) || isStub || isChangeList(f)
}

func (r *bulletinReader) read(f *feed.File) error {
	if isChangeList(f) {
		return r.readList(f)
	}
	b, err := r.parseBulletin(f)
	if err != nil {
		return err
	}
	r.bulletins = append(r.bulletins, b)
	r.counts.addBulletin(b)
	if len(r.bulletins) == 1 {
		return r.beginFeed(redHatAdvisories())
	}
	return nil
}

func (r *bulletinReader) readList(f *feed.File) (err error) {
	dir := path.Dir(f.Path)
	if r.lists[dir] == nil {
		r.lists[dir] = &changeLists{part: partOfDirectory(dir), isVEXFeed: inVEXFeed.MatchString(f.Name)}
	}
	if path.Base(f.Path) == changesFile {
		r.lists[dir].changes, err = csaf.ParseChanges(f)
	} else {
		r.lists[dir].deletions, err = csaf.ParseChanges(f)
	}
	r.lists[dir].isDamaged = r.lists[dir].isDamaged || err != nil
	return err
}

// inVEXFeed matches a path or a URL that leads through vex-feed/, or through the archive of that.
var inVEXFeed = regexp.MustCompile(`(?:^|[/\\ ])(?:vex-feed[/\\]|vex-archive\.tar)`)

func (r *run) parseBulletin(f *feed.File) (fact.Bulletin, error) {
	b, err := csaf.Parse(f)
	b.Updated = r.believable(b.Updated, b.ID)
	b.FromVEXFeed = b.IsVEX() && cmp.Or(b.FromVEXFeed, inVEXFeed.MatchString(f.Name))
	if b.Withdrawn { // most are of other products, and need not fill the memory
		b = fact.Bulletin{ID: b.ID, Updated: b.Updated, Withdrawn: true, FromVEXFeed: b.FromVEXFeed}
	}
	return b, err
}

func (c *factCounts) addBulletin(b fact.Bulletin) {
	c.date = later(c.date, b.Updated)
	if b.Withdrawn {
		c.passedOver++
	} else {
		c.read++
	}
}

func (r *bulletinReader) finish(from origin) (factCounts, error) {
	lists := slices.Collect(maps.Values(r.lists))
	for _, l := range lists {
		if err := r.beginLists(l, from); err != nil {
			return r.counts, err
		}
	}
	for _, part := range []string{fact.PartErrata, fact.PartVEX} {
		if err := r.stagePart(part, from); err != nil {
			return r.counts, err
		}
	}
	for _, l := range lists {
		changed, err := r.w.AddBulletins(r.withdrawals(l)...)
		r.counts.changed += changed
		if err == nil {
			_, err = r.finishLists(l, from)
		}
		if err != nil {
			return r.counts, err
		}
	}
	return r.counts, r.nameMissingPart(lists, from)
}

// stagePart stages the errata or the VEX files. Red Hat takes a file back by listing its
// deletion and never by leaving it out, so no copy replaces anything.
func (r *bulletinReader) stagePart(part string, from origin) error {
	c := fact.FeedCopy{Feed: fact.FeedRedHat, Part: part, Kind: fact.LooseFiles}
	var own []fact.Bulletin
	for _, b := range r.bulletins {
		if partOf(b.ID) == part {
			own, c.Edition = append(own, b), withFile(c.Edition, b.Updated)
		}
	}
	if len(own) == 0 {
		return nil
	}
	return r.takeCopy(c, from, func(effect) error {
		changed, err := r.w.AddBulletins(own...)
		r.counts.changed += changed
		return err
	})
}
