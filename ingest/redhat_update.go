package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/csaf"
	"github.com/reldex/reldex/ingest/internal/feed"
)

// lateRows is how long after its date a row may first appear in changes.csv.
const lateRows = time.Hour

var errNoFeed = errors.New("it has no archive_latest.txt, nor has its advisories/ or vex/")

// A bookmark is how far one directory of Red Hat's feed has been followed.
type bookmark struct {
	Since     time.Time `json:"since"`     // earlier changes are in the index
	Owed      []string  `json:"owed"`      // but for the bulletins with these ids, which could not be read
	Validator string    `json:"validator"` // of the last changes.csv, if nothing is owed
}

// updateRedHat follows the two directories of Red Hat's feed, or the one that a site has copied.
func updateRedHat(ctx context.Context, r *run, f *format, address string) error {
	from, err := r.feedOrigin(f, address)
	if err != nil {
		return err
	}
	bookmarks := map[string]*bookmark{}
	_ = json.Unmarshal([]byte(from.cursor), &bookmarks) // without a cursor, it starts over
	reader := &bulletinReader{run: r}

	var failures error
	for _, dir := range []string{"advisories", "vex", "."} {
		if dir == "." && len(bookmarks) > 0 && bookmarks[dir] == nil {
			break
		}
		d := &feedDirectory{bulletinReader: reader, address: address, source: strings.TrimSuffix(from.source, "/"), dir: dir, bookmark: bookmarks[dir]}
		err := d.update(ctx)
		if d.bookmark != nil {
			bookmarks[dir] = d.bookmark
		}
		if err != nil && !errors.Is(err, errNoFeed) {
			failures = err
			break
		}
	}
	if len(bookmarks) == 0 {
		return cmp.Or(failures, fmt.Errorf("%s: %w", from.source, errNoFeed))
	}
	cursor, err := json.Marshal(bookmarks)
	from.cursor = string(cursor)
	r.count(f, reader.tally)
	return errors.Join(failures, err, r.noteFeed(f, from, reader.tally))
}

// A feedDirectory has an archive of all its files, and lists of those changed and deleted.
type feedDirectory struct {
	*bulletinReader
	address, source, dir string
	bookmark             *bookmark // nil until the archive has been read

	// archived has the dates of the archive's files, in the run that read it.
	archived map[string]time.Time

	reading sync.Mutex
}

func (d *feedDirectory) update(ctx context.Context) error {
	if d.bookmark == nil {
		if err := d.readArchive(ctx); err != nil {
			return err
		}
	}
	deletions, _, err := d.list(ctx, "deletions.csv", "")
	if err != nil && !errors.Is(err, feed.ErrNotFound) {
		return err
	}
	deleted := map[string]time.Time{}
	for _, row := range deletions {
		deleted[row.ID] = later(deleted[row.ID], row.Date)
	}
	err = d.readChanges(ctx, deleted)
	for id, date := range deleted {
		d.stage(index.Bulletin{ID: id, Updated: date, Withdrawn: true})
	}
	return err
}

// name returns a file's address for messages, with no secret in it.
func (d *feedDirectory) name(file string) string { return d.source + "/" + path.Join(d.dir, file) }

// download calls use with a copy of one of the directory's files.
func (d *feedDirectory) download(ctx context.Context, file, validator string, use func(*feed.Copy) error) error {
	address, err := url.JoinPath(d.address, d.dir, file)
	if err != nil {
		return err
	}
	downloaded, err := d.downloader().Download(ctx, address, validator)
	if err == nil {
		defer downloaded.Remove()
		err = use(downloaded)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.name(file), err)
	}
	return nil
}

func (d *feedDirectory) readArchive(ctx context.Context) error {
	var archive string
	err := d.download(ctx, "archive_latest.txt", "", func(c *feed.Copy) error {
		return feed.Walk(ctx, c.Path, func(f *feed.File) { archive = strings.TrimSpace(string(f.Head)) })
	})
	switch {
	case errors.Is(err, feed.ErrNotFound):
		return errNoFeed
	case err != nil:
		return err
	case !csaf.IsWithinFeed(archive):
		return fmt.Errorf("%s names no archive beside it, but %.60q", d.name("archive_latest.txt"), archive)
	}
	archived, newest := map[string]time.Time{}, time.Time{}
	err = d.download(ctx, archive, "", func(c *feed.Copy) error {
		return feed.Walk(ctx, c.Path, func(f *feed.File) {
			if !d.wants(f) {
				return
			}
			b, err := d.take(f)
			if err != nil {
				d.failFile(d.name(archive)+": "+f.Path, err)
				return
			}
			archived[b.ID], newest = b.Updated, later(newest, b.Updated)
		})
	})
	if err == nil {
		d.bookmark, d.archived = &bookmark{Since: newest}, archived
	}
	return err
}

func (d *feedDirectory) list(ctx context.Context, file, validator string) (rows []csaf.Change, next string, err error) {
	err = d.download(ctx, file, validator, func(c *feed.Copy) (parseErr error) {
		next = c.Validator
		err := feed.Walk(ctx, c.Path, func(f *feed.File) { rows, parseErr = csaf.ParseChanges(f) })
		return cmp.Or(err, parseErr)
	})
	return rows, next, err
}

// readChanges fetches the files that have changed. One that cannot be read costs only
// itself, and the next run asks for it again.
func (d *feedDirectory) readChanges(ctx context.Context, deleted map[string]time.Time) error {
	rows, validator, err := d.list(ctx, "changes.csv", d.bookmark.Validator)
	if errors.Is(err, feed.ErrUnchanged) {
		return nil
	} else if err != nil {
		return err
	}
	next := bookmark{Since: d.bookmark.Since, Validator: validator}
	var group errgroup.Group
	group.SetLimit(cap(d.fetches))
	for _, row := range rows {
		next.Since = later(next.Since, row.Date)
		if !d.lacks(row) || !deleted[row.ID].Before(row.Date) {
			continue
		}
		group.Go(func() error {
			err := d.download(ctx, row.Path, "", func(c *feed.Copy) error { return d.readChanged(ctx, c) })
			if err != nil && ctx.Err() == nil {
				d.failFile(d.name(row.Path), err)
				d.reading.Lock()
				defer d.reading.Unlock()
				next.Owed, next.Validator = append(next.Owed, row.ID), ""
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	slices.Sort(next.Owed)
	d.bookmark = &next
	return nil
}

// lacks reports whether a row is of a later copy than was read.
func (d *feedDirectory) lacks(row csaf.Change) bool {
	date := row.Date.Truncate(time.Second)
	isOld := date.Before(d.bookmark.Since.Add(-lateRows))
	switch _, isOwed := slices.BinarySearch(d.bookmark.Owed, row.ID); {
	case isOwed:
		return true
	case d.archived != nil:
		return date.After(d.archived[row.ID])
	case isOld:
		return false
	}
	held, _ := d.base.Bulletin(row.ID) // what cannot be read is fetched again
	return held == nil || date.After(held.Updated)
}

func (d *feedDirectory) readChanged(ctx context.Context, c *feed.Copy) error {
	d.reading.Lock()
	defer d.reading.Unlock()
	var readErr error
	err := feed.Walk(ctx, c.Path, func(f *feed.File) { readErr = d.read(f) })
	return cmp.Or(err, readErr)
}
