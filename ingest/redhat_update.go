package ingest

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/feed"
)

// A bookmark saves downloads from one directory of Red Hat's feed. Which files are still
// wanted is not among what it says: the index itself knows that.
type bookmark struct {
	HasArchive bool   `json:"hasArchive"` // its archive was read to the end
	Changes    string `json:"changes"`    // the validator of changes.csv, if the index has all that it listed
}

// A redHatUpdate follows the directories of Red Hat's feed, or those that a site has copied.
type redHatUpdate struct {
	*run
	format    *format
	address   string
	from      origin
	bookmarks map[string]bookmark // by directory
}

func updateRedHat(ctx context.Context, r *run, f *format, address string) error {
	u := &redHatUpdate{run: r, format: f, address: address, from: feedOrigin(address), bookmarks: map[string]bookmark{}}
	if err := loadCursor(r, f, u.from, &u.bookmarks); err != nil {
		return err
	}
	r.count(f, factCounts{})
	directories, err := u.findDirectories(ctx)
	if err != nil {
		return err
	}
	// Every part is a gap before any is loaded, or a kill between two would leave none.
	var lists []*changeLists
	for _, d := range directories {
		lists = append(lists, &d.lists)
		if !d.isUnchanged {
			err = errors.Join(err, r.beginLists(&d.lists, u.from))
		}
	}
	if err = errors.Join(err, r.nameMissingPart(lists, u.from)); err != nil {
		return err
	}
	for _, d := range directories {
		err = errors.Join(err, d.update(ctx))
	}
	return err
}

// findDirectories reads the lists of advisories/, and of vex-feed/ or else vex/. A URL that
// has none of them is that of one directory.
func (u *redHatUpdate) findDirectories(ctx context.Context) (found []*feedDirectory, err error) {
	for _, choices := range [][]string{{"advisories"}, {"vex-feed", "vex"}} {
		d, err := u.openFirst(ctx, choices...)
		if err != nil {
			return nil, err
		}
		if d != nil {
			found = append(found, d)
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	d, err := u.openFirst(ctx, ".")
	if d == nil && err == nil {
		err = fmt.Errorf("%s has no %s and no %s, nor has its advisories/, vex-feed/ or vex/", u.from.source, latestFile, changesFile)
	}
	return []*feedDirectory{d}, err
}

// openFirst returns the first of some directories that the server has, or nil.
func (u *redHatUpdate) openFirst(ctx context.Context, dirs ...string) (*feedDirectory, error) {
	for i, dir := range dirs {
		d := &feedDirectory{redHatUpdate: u, dir: dir, bookmark: u.bookmarks[dir]}
		d.lists.part, d.lists.isVEXFeed = partOfDirectory(d.name(".")), inVEXFeed.MatchString(d.name(changesFile))
		err := d.readLists(ctx)
		// Object stores refuse a path that does not exist.
		mayBeAbsent := errors.Is(err, feed.ErrForbidden) && i+1 < len(dirs)
		if mayBeAbsent || errors.Is(err, errNoDirectory) {
			continue
		} else if err != nil {
			return nil, err
		}
		if dir == "vex" {
			u.warn(u.from.source + " has vex/ and no vex-feed/. Red Hat has deprecated vex/: its files do not say which minors are affected, and never replace those of vex-feed/.")
		}
		return d, nil
	}
	return nil, nil
}

// partOfDirectory returns the part of the feed that a directory's name tells of, or "".
func partOfDirectory(dir string) string {
	switch path.Base(dir) {
	case "advisories":
		return fact.PartErrata
	case "vex", "vex-feed":
		return fact.PartVEX
	}
	return ""
}
