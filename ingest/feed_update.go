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

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/feed"
)

// Feed is a publisher's feed of facts, for [Backfill] to keep current.
type Feed struct {
	Name string // one of [FeedNames]
	URL  string // of a site's own copy; if it is empty, the publisher's is used
}

// FeedNames lists the feeds that there are.
func FeedNames() (names []string) {
	for _, f := range formats() {
		if f.feed != "" {
			names = append(names, f.feed)
		}
	}
	return names
}

func checkFeeds(feeds []Feed) error {
	for _, wanted := range feeds {
		if !slices.Contains(FeedNames(), wanted.Name) {
			return fmt.Errorf("%w: there is no feed %q, only %s", ErrOptions, wanted.Name, strings.Join(FeedNames(), ", "))
		}
		address, err := url.Parse(wanted.URL)
		isWeb := err == nil && slices.Contains([]string{"http", "https"}, address.Scheme)
		if wanted.URL != "" && !isWeb {
			return fmt.Errorf("%w: the copy of the feed %s needs an http or https URL; ingest reads one on disk", ErrOptions, wanted.Name)
		}
	}
	return nil
}

// updateFeeds brings the feeds of the options up to date, in the background.
func (r *run) updateFeeds(ctx context.Context) {
	for _, f := range formats() {
		i := slices.IndexFunc(r.Feeds, func(wanted Feed) bool { return wanted.Name == f.feed })
		if i < 0 {
			continue
		}
		update := f.update
		if update == nil {
			update = updateWhole
		}
		r.work.Go(func() {
			if err := update(ctx, r, f, cmp.Or(r.Feeds[i].URL, f.url)); err != nil && ctx.Err() == nil {
				r.failFile("the feed "+f.feed, err)
			}
		})
	}
}

// feedOrigin returns the origin of what is downloaded from a feed's URL, which [checkFeeds] has seen.
func feedOrigin(address string) origin {
	u, _ := url.Parse(address)
	u.User, u.RawQuery = nil, "" // either may hold a secret, and bundles carry the source
	return origin{source: u.String(), isFeed: true}
}

// loadCursor fills in what the last update from a source saved. If that was from another
// source or in another form, the cursor stays as it is, and the update starts over.
func loadCursor[T any](r *run, f *format, from origin, cursor *T) error {
	state, err := r.w.Feed(f.feed)
	if state.Source == from.source {
		_ = json.Unmarshal([]byte(state.Cursor), cursor)
	}
	return err
}

// saveCursor saves what lets the next update from a source ask for only what is new.
func saveCursor[T any](r *run, f *format, from origin, cursor T) error {
	text, err := json.Marshal(cursor)
	if err != nil {
		return err
	}
	return r.changeFeed(f, func(state *fact.Feed) { state.Source, state.Cursor = from.source, string(text) })
}

// walkURL is [feed.Walk] for a download, whose files are called by name in messages. Given the
// validator that it returned for an earlier one, it may return [feed.ErrUnchanged].
func (r *run) walkURL(ctx context.Context, address, name, validator string, visit func(*feed.File)) (next string, err error) {
	downloaded, err := (&feed.Client{HTTP: r.http, TempDir: r.w.TempDir()}).Download(ctx, address, validator)
	if err != nil {
		return "", err
	}
	defer downloaded.Remove()
	return downloaded.Validator, feed.Walk(ctx, downloaded.Path, func(file *feed.File) {
		if file.Name == downloaded.Path {
			file.Path = path.Base(name)
		}
		file.Name = name + strings.TrimPrefix(file.Name, downloaded.Path)
		visit(file)
	})
}

// A fileCursor says what was last downloaded of a feed that is one file.
type fileCursor struct {
	Validator string `json:"validator"`
	// Records is how many the feed then had. If another copy has added some, the file is
	// read again though it has not changed, for it may withdraw them.
	Records int `json:"records"`
}

// updateWhole updates a feed that is one file or archive.
func updateWhole(ctx context.Context, r *run, f *format, address string) error {
	from := feedOrigin(address)
	var last fileCursor
	records, err := r.w.CountRecords(f.feed)
	if err = errors.Join(err, loadCursor(r, f, from, &last)); err != nil {
		return err
	}
	if last.Records != records {
		last.Validator = ""
	}
	in := r.newIntake(f)
	validator, err := r.walkURL(ctx, address, from.source, last.Validator, in.offer)
	if errors.Is(err, feed.ErrUnchanged) {
		r.count(f, factCounts{})
		return nil
	}
	if err == nil && len(in.taken) == 0 {
		err = fmt.Errorf("it holds no %s", f.kind)
	}
	from.isCutOff = err != nil
	in.finish(from)
	if err != nil {
		return fmt.Errorf("%s: %w", from.source, err)
	}
	if in.readers[0].hasBadFiles {
		validator = "" // so that the next run tries again
	}
	records, err = r.w.CountRecords(f.feed)
	return errors.Join(err, saveCursor(r, f, from, fileCursor{validator, records}))
}
