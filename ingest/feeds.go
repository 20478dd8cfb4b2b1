package ingest

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reldex/reldex/ingest/internal/feed"
)

// A format is a kind of file that holds facts other than releases.
type format struct {
	kind string // what its records are called in a report
	// newReader starts on one source.
	newReader func(*run) formatReader

	// These are set if it has a publisher that a backfill can follow.
	feed, url, credit string
	// update brings the feed up to date from a URL. If it is nil, the URL is of one
	// file or archive, which is downloaded if it has changed.
	update func(ctx context.Context, r *run, f *format, url string) error
}

// formats are asked in this order whether a file is theirs.
func formats() []*format {
	return []*format{goAdvisories(), redHatAdvisories(), graphData(), savedGraphs(), releaseNotes(), rpmLists()}
}

// A formatReader reads the files of one source that are of its format.
type formatReader interface {
	// wants tells by a file's path and head whether it is of the format.
	wants(*feed.File) bool
	// read takes a file that it wants. An error costs only that file.
	read(*feed.File) error
	// finish stages what was read, if anything was. An error ends the run.
	finish(origin) (tally, error)
}

// An origin is where some files came from.
type origin struct {
	source string // a URL, or a file's base name
	cursor string // for the next download; see [index.Feed]
	// isFeed is set if the source was named as the whole feed.
	isFeed bool
	// intact is set if every file of the source could be read.
	intact bool
}

// A tally is what a format found in one source.
type tally struct {
	read, changed, passedOver int
	date                      time.Time // the publisher's, of the newest record
	copied                    bool      // the source is a whole copy of the feed, as of date
}

// An intake offers the files of one source to the formats.
type intake struct {
	*run
	formats []*format
	readers []formatReader
	taken   map[string]bool // the files that some format wanted, by name
	wanted  []bool          // by format: it wanted some file
	failed  bool
}

func (r *run) newIntake(formats ...*format) *intake {
	in := &intake{run: r, formats: formats, taken: map[string]bool{}, wanted: make([]bool, len(formats))}
	for _, f := range formats {
		in.readers = append(in.readers, f.newReader(r))
	}
	return in
}

func (in *intake) offer(f *feed.File) {
	i := slices.IndexFunc(in.readers, func(reader formatReader) bool { return reader.wants(f) })
	if i < 0 {
		return
	}
	in.taken[f.Name], in.wanted[i] = true, true
	if err := in.readers[i].read(f); err != nil {
		in.failed = true
		in.failFile(f.Name, err)
	}
}

// finish stages all that was read, and notes it in the report and for each feed.
func (in *intake) finish(from origin) {
	from.intact = from.intact && !in.failed
	if !from.intact {
		from.cursor = "" // so that the next run tries again
	}
	for i, f := range in.formats {
		if !in.wanted[i] {
			continue
		}
		t, err := in.readers[i].finish(from)
		if err == nil && f.feed != "" && t.read > 0 {
			err = in.noteFeed(f, from, t)
		}
		if err != nil {
			in.abort(err)
			return
		}
		in.count(f, t)
	}
}

func (r *run) noteFeed(f *format, from origin, t tally) error {
	state, err := r.w.Feed(f.feed)
	if err != nil {
		return err
	}
	// A file from elsewhere does not make a feed that is followed start over.
	isNewest := state.Cursor == "" && !t.date.Before(state.Date)
	if from.isFeed || isNewest {
		state.Source, state.Cursor = from.source, from.cursor
	}
	if t.date.After(state.Date) {
		state.Date = t.date
	}
	if t.copied && t.date.After(state.Copied) {
		state.Copied = t.date
	}
	state.Credit = f.credit
	return r.w.SetFeed(state)
}

func (r *run) count(f *format, t tally) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.report.Facts, func(c FactCount) bool { return c.Kind == f.kind })
	if i < 0 {
		i, r.report.Facts = len(r.report.Facts), append(r.report.Facts, FactCount{Kind: f.kind})
	}
	c := &r.report.Facts[i]
	c.Read, c.Changed, c.PassedOver = c.Read+t.read, c.Changed+t.changed, c.PassedOver+t.passedOver
}

// failFile is fail for what is no release.
func (r *run) failFile(name string, err error) {
	r.progress.releases.total.Add(1)
	r.fail(name, err)
}

// readFacts takes the facts in a file, an archive or a directory, and in the archives
// of a directory. It returns the names of the files on disk that it has dealt with.
func (r *run) readFacts(ctx context.Context, source string) map[string]bool {
	in := r.newIntake(formats()...)
	err := feed.Walk(ctx, source, in.offer)
	in.finish(origin{source: filepath.Base(source), intact: err == nil})
	if info, _ := os.Stat(source); info != nil && info.IsDir() {
		for _, archive := range feed.Archives(source) {
			maps.Copy(in.taken, r.readFacts(ctx, archive))
		}
	} else if len(in.taken) > 0 || err != nil {
		in.taken = map[string]bool{source: true}
	}
	// What cannot be read in a directory is named by the search for releases.
	if err != nil && ctx.Err() == nil && !errors.Is(err, feed.ErrUnreadable) {
		r.failFile(source, err)
	}
	return in.taken
}
