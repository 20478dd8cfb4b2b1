package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/csaf"
	"github.com/reldex/reldex/ingest/internal/feed"
)

// latestFile names the archive of all a directory's files.
const latestFile = "archive_latest.txt"

var errNoDirectory = errors.New("the server has no such directory")

// A feedDirectory is one directory of Red Hat's feed on a server. It has an archive
// of all its files, the files one by one, and lists of those changed and deleted.
type feedDirectory struct {
	*redHatUpdate
	dir      string
	bookmark bookmark

	lists       changeLists
	validator   string // of the changes.csv that was read
	isUnchanged bool   // changes.csv is the one of the bookmark, and was not read again
}

// name returns a file's address for messages, with no secret in it.
func (d *feedDirectory) name(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(d.from.source, "/")+"/"+path.Join(d.dir, file), "/.")
}

// download hands one of the directory's files to visit or, if it is an archive, each file in it.
func (d *feedDirectory) download(ctx context.Context, file, validator string, visit func(*feed.File) error) (next string, err error) {
	address, err := url.JoinPath(d.address, d.dir, file)
	if err != nil {
		return "", err
	}
	var visitErr error
	next, err = d.walkURL(ctx, address, d.name(file), validator, func(f *feed.File) { visitErr = cmp.Or(visitErr, visit(f)) })
	if err = cmp.Or(err, visitErr); err != nil {
		return "", fmt.Errorf("%s: %w", d.name(file), err)
	}
	return next, nil
}

func (d *feedDirectory) readLists(ctx context.Context) (err error) {
	d.validator, err = d.download(ctx, changesFile, d.bookmark.Changes, func(f *feed.File) (err error) {
		d.lists.changes, err = csaf.ParseChanges(f)
		return err
	})
	if errors.Is(err, feed.ErrNotFound) {
		if _, latestErr := d.latestArchive(ctx); errors.Is(latestErr, feed.ErrNotFound) {
			return errNoDirectory
		}
		d.failFile(d.name(changesFile), err) // the archive is still worth reading
		d.lists.isDamaged = true
	} else if d.isUnchanged = errors.Is(err, feed.ErrUnchanged); err != nil && !d.isUnchanged {
		return err
	}
	_, err = d.download(ctx, deletionsFile, "", func(f *feed.File) (err error) {
		d.lists.deletions, err = csaf.ParseChanges(f)
		return err
	})
	if errors.Is(err, feed.ErrNotFound) {
		return nil
	}
	return err
}

func (d *feedDirectory) latestArchive(ctx context.Context) (archive string, err error) {
	_, err = d.download(ctx, latestFile, "", func(f *feed.File) error {
		if archive = strings.TrimSpace(string(f.Head)); !csaf.IsWithinFeed(archive) {
			return fmt.Errorf("it names no archive beside it, but %.60q", archive)
		}
		return nil
	})
	return archive, err
}

func (d *feedDirectory) update(ctx context.Context) error {
	const manyFiles = 5000 // the archive is quicker than to fetch more, as after a long pause
	lacked, err := d.lackedRows(&d.lists)
	if err != nil {
		return err
	}
	if !d.bookmark.HasArchive || len(lacked) > manyFiles {
		if err := d.readArchive(ctx); err != nil {
			return err
		}
	}
	deleted, err := d.w.AddBulletins(d.withdrawals(&d.lists)...)
	d.count(d.format, factCounts{changed: deleted})
	if err != nil || d.isUnchanged {
		return err
	}
	if err := d.readChanges(ctx); err != nil {
		return err
	}
	isWhole, err := d.finishLists(&d.lists, d.from)
	if d.bookmark.Changes = ""; isWhole {
		d.bookmark.Changes = d.validator
	}
	return errors.Join(err, d.saveBookmark())
}

func (d *feedDirectory) saveBookmark() error {
	d.bookmarks[d.dir] = d.bookmark
	return saveCursor(d.run, d.format, d.from, d.bookmarks)
}

// readArchive reads the archive, if there is one. Without it, every file is fetched by itself.
func (d *feedDirectory) readArchive(ctx context.Context) error {
	archive, err := d.latestArchive(ctx)
	if errors.Is(err, feed.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	in := d.newIntake(d.format)
	_, err = d.download(ctx, archive, "", func(f *feed.File) error {
		in.offer(f)
		return nil
	})
	in.finish(origin{source: d.from.source, isFeed: true, isCutOff: err != nil})
	if err == nil && len(in.taken) == 0 && len(d.lists.changes) == 0 {
		err = fmt.Errorf("%s holds no %s", d.name(archive), d.format.kind)
	}
	if err != nil {
		return err
	}
	d.bookmark.HasArchive = true
	return d.saveBookmark()
}

// readChanges fetches the files that the index lacks, and stages each at once, so that an
// interrupted run loses none. One that cannot be read costs only itself.
func (d *feedDirectory) readChanges(ctx context.Context) error {
	rows, err := d.lackedRows(&d.lists)
	if err != nil {
		return err
	}
	isUndated := func(row csaf.Change) bool { return fact.Believable(row.Date).IsZero() }
	for _, row := range d.lists.changes {
		if isUndated(row) { // nothing says that the index's copy is the last
			rows = append(rows, row)
		}
	}
	var group errgroup.Group
	group.SetLimit(cap(d.fetches))
	var mu sync.Mutex // also lets only one file at a time fill the memory
	var counts factCounts
	for _, row := range rows {
		group.Go(func() error {
			_, err := d.download(ctx, row.Path, "", func(f *feed.File) error {
				mu.Lock()
				defer mu.Unlock()
				return d.stageFile(f, &counts)
			})
			if err != nil && ctx.Err() == nil {
				d.failFile(d.name(row.Path), err)
				mu.Lock()
				defer mu.Unlock()
				d.lists.isDamaged = d.lists.isDamaged || isUndated(row)
			}
			return ctx.Err()
		})
	}
	err = group.Wait()
	d.count(d.format, counts)
	return errors.Join(err, d.noteFeed(d.format, d.from, counts))
}

func (d *feedDirectory) stageFile(f *feed.File, counts *factCounts) error {
	b, err := d.parseBulletin(f)
	if err != nil {
		return err
	}
	changed, err := d.w.AddBulletins(b)
	counts.addBulletin(b)
	counts.changed += changed
	return err
}
