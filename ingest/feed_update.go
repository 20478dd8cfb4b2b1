package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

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

func (r *run) downloader() *feed.Client { return &feed.Client{HTTP: r.http, TempDir: r.w.TempDir()} }

// feedOrigin returns the origin of what is about to be downloaded from a feed's
// URL, with the cursor that the last download from there left.
func (r *run) feedOrigin(f *format, address string) (origin, error) {
	u, err := url.Parse(address)
	if err != nil {
		return origin{}, err
	}
	u.User, u.RawQuery = nil, "" // either may hold a secret, and bundles carry the source
	from := origin{source: u.String(), isFeed: true}
	state, err := r.w.Feed(f.feed)
	if state.Source == from.source {
		from.cursor = state.Cursor
	}
	return from, err
}

// updateWhole updates a feed that is one file or archive.
func updateWhole(ctx context.Context, r *run, f *format, address string) error {
	from, err := r.feedOrigin(f, address)
	if err != nil {
		return err
	}
	downloaded, err := r.downloader().Download(ctx, address, from.cursor)
	if errors.Is(err, feed.ErrUnchanged) {
		r.count(f, tally{})
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", from.source, err)
	}
	defer downloaded.Remove()
	in := r.newIntake(f)
	err = feed.Walk(ctx, downloaded.Path, func(file *feed.File) {
		file.Name = from.source + strings.TrimPrefix(file.Name, downloaded.Path)
		in.offer(file)
	})
	if err == nil && len(in.taken) == 0 {
		err = fmt.Errorf("it holds no %s", f.kind)
	}
	from.cursor, from.intact = downloaded.Validator, err == nil
	in.finish(from)
	if err != nil {
		return fmt.Errorf("%s: %w", from.source, err)
	}
	return nil
}
