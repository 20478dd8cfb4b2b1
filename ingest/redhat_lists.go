package ingest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/csaf"
)

const changesFile, deletionsFile = "changes.csv", "deletions.csv"

// changeLists are what one directory of Red Hat's feed says that it holds, on a disk or on a
// server. Every row is held against the index, so it does not matter when a row appeared.
type changeLists struct {
	changes, deletions []csaf.Change
	isVEXFeed          bool
	part               string // that the directory is of by its name, if that tells
	isDamaged          bool   // a list, or a file whose row has no date to check, could not be read
}

func partOf(id string) string {
	if index.KindOfID(id).IsVulnerability() {
		return fact.PartVEX
	}
	return fact.PartErrata
}

// withFile returns an edition with one more file. Its size is the sum of the files' dates,
// which grows when a file is added and also when an old one is updated.
func withFile(e fact.Edition, date time.Time) fact.Edition {
	return fact.Edition{Date: later(e.Date, date), Size: e.Size + max(date.Unix(), 1)}
}

// parts lists the parts of the feed that the directory has.
func (l *changeLists) parts() (parts []string) {
	for _, part := range []string{fact.PartErrata, fact.PartVEX} {
		if part == l.part || slices.ContainsFunc(l.changes, func(row csaf.Change) bool { return partOf(row.ID) == part }) {
			parts = append(parts, part)
		}
	}
	return parts
}

func (l *changeLists) copyOf(part string, kind fact.CopyKind) fact.FeedCopy {
	c := fact.FeedCopy{Feed: fact.FeedRedHat, Part: part, Kind: kind}
	for _, row := range slices.Concat(l.changes, l.deletions) {
		if partOf(row.ID) == part {
			c.Edition = withFile(c.Edition, fact.Believable(row.Date))
		}
	}
	return c
}

// fileOf returns what a row says of its file.
func (l *changeLists) fileOf(row csaf.Change) fact.Bulletin {
	return fact.Bulletin{ID: row.ID, Updated: fact.Believable(row.Date), FromVEXFeed: l.isVEXFeed && partOf(row.ID) == fact.PartVEX}
}

func (r *run) withdrawals(l *changeLists) (withdrawn []fact.Bulletin) {
	for _, row := range l.deletions {
		b := l.fileOf(row)
		b.Withdrawn, b.Updated = true, r.believable(row.Date, "The deletion of "+row.ID)
		withdrawn = append(withdrawn, b)
	}
	return withdrawn
}

// lackedRows returns the rows whose files the index lacks, or has only an older copy of.
func (r *run) lackedRows(l *changeLists) (lacked []csaf.Change, err error) {
	for _, row := range l.changes {
		isHeld, err := r.w.HoldsBulletin(l.fileOf(row))
		if err != nil {
			return nil, err
		}
		if !isHeld {
			lacked = append(lacked, row)
		}
	}
	return lacked, nil
}

// beginLists makes the directory's parts a gap, until finishLists finds all their files in the index.
func (r *run) beginLists(l *changeLists, from origin) error {
	for _, part := range l.parts() {
		c := l.copyOf(part, fact.UnfinishedCopy)
		c.Lacks = "its load from " + from.source + " did not finish"
		if err := r.w.AddFeedCopy(c); err != nil {
			return err
		}
	}
	return nil
}

// finishLists records each part as whole or as partial, and reports whether all are whole.
func (r *run) finishLists(l *changeLists, from origin) (isWhole bool, err error) {
	lacked, err := r.lackedRows(l)
	if err != nil || l.isDamaged {
		return false, err
	}
	for _, part := range l.parts() {
		c := l.copyOf(part, fact.WholeCopy)
		own := slices.DeleteFunc(slices.Clone(lacked), func(row csaf.Change) bool { return partOf(row.ID) != part })
		if len(own) > 0 {
			c.Kind = fact.PartialCopy
			c.Lacks = fmt.Sprintf("%d of the files that its %s lists are missing or older than listed, such as %s", len(own), changesFile, own[0].Path)
		}
		if err := r.takeCopy(c, from, func(effect) error { return nil }); err != nil {
			return false, err
		}
	}
	return len(lacked) == 0, nil
}

// nameMissingPart deals with a copy of the feed that has only one of its two parts. Without
// VEX, nothing says what is not fixed yet, which is a gap. VEX files repeat most of the errata.
func (r *run) nameMissingPart(lists []*changeLists, from origin) error {
	has := func(part string) bool {
		return slices.ContainsFunc(lists, func(l *changeLists) bool { return slices.Contains(l.parts(), part) })
	}
	errata, err := r.w.FeedCopies(fact.FeedRedHat, fact.PartErrata)
	if has(fact.PartVEX) && len(errata) == 0 {
		r.warn(from.source + " has no advisories/, so the bugs that each release's erratum lists are not known.")
	}
	if err != nil || has(fact.PartVEX) || !has(fact.PartErrata) {
		return err
	}
	// Loose VEX files make up for it if they are many, as in Red Hat's archive: half as many as the errata.
	c := fact.FeedCopy{Feed: fact.FeedRedHat, Part: fact.PartVEX, Kind: fact.PartialCopy, Lacks: from.source + " has no VEX files, in vex-feed/ or vex/"}
	for _, held := range errata {
		c.Size = max(c.Size, held.Size/2)
	}
	isMadeUpFor, err := r.w.MakesUpFor(c)
	if isMadeUpFor {
		r.warn(c.Lacks + ". Those that the index has from elsewhere were not updated.")
	} else {
		r.failFile("the feed "+fact.FeedRedHat, errors.New(c.Lacks))
	}
	return errors.Join(err, r.w.AddFeedCopy(c))
}
