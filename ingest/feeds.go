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
	return []*format{goAdvisories(), redHatAdvisories(), graphData(), savedGraphs(), releaseNotes(), lifeCycles(), rpmLists()}
}

// A formatReader reads the files of one source that are of its format.
type formatReader interface {
	// wants tells by a file's path and head whether it is of the format.
	wants(*feed.File) bool
	// read takes a file that it wants. An error costs only that file.
	read(*feed.File) error
	// finish stages what was read; that of a feed, through [run.takeCopy]. An error ends the run.
	finish(origin) (factCounts, error)
}

// An origin is where some files came from, and how well they could be read.
type origin struct {
	source string // a URL, or a file's base name
	isFeed bool   // a backfill follows it
	// isCutOff is set if the source could not be read to its end, so that files may be missing.
	isCutOff bool
	// hasBadFile is set if the reader refused one of its files.
	hasBadFile bool
}

// factCounts say what a format found in one source.
type factCounts struct {
	read, changed, passedOver int
	date                      time.Time // the publisher's, of the newest record
	// dateIsFinal is set if the date is that of all the index's records, and not only of this source's.
	dateIsFinal bool
}

// An intake offers the files of one source to the formats.
type intake struct {
	*run
	readers []*intakeReader
	taken   map[string]bool // the files that some format wanted, by name
}

type intakeReader struct {
	formatReader
	format                *format
	hasFiles, hasBadFiles bool
}

func (r *run) newIntake(formats ...*format) *intake {
	in := &intake{run: r, taken: map[string]bool{}}
	for _, f := range formats {
		in.readers = append(in.readers, &intakeReader{formatReader: f.newReader(r), format: f})
	}
	return in
}

func (in *intake) offer(f *feed.File) {
	i := slices.IndexFunc(in.readers, func(reader *intakeReader) bool { return reader.wants(f) })
	if i < 0 {
		return
	}
	reader := in.readers[i]
	in.taken[f.Name], reader.hasFiles = true, true
	if err := reader.read(f); err != nil {
		reader.hasBadFiles = true
		in.failFile(f.Name, err)
	}
}

// finish stages all that was read, and notes it in the report and for each feed.
func (in *intake) finish(from origin) {
	for _, reader := range in.readers {
		if !reader.hasFiles {
			continue
		}
		from.hasBadFile = reader.hasBadFiles
		counts, err := reader.finish(from)
		if err == nil && reader.format.feed != "" {
			err = in.noteFeed(reader.format, from, counts)
		}
		if err != nil {
			in.abort(err)
			return
		}
		in.count(reader.format, counts)
	}
}

func (r *run) count(f *format, counts factCounts) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.report.Facts, func(c FactCount) bool { return c.Kind == f.kind })
	if i < 0 {
		i, r.report.Facts = len(r.report.Facts), append(r.report.Facts, FactCount{Kind: f.kind})
	}
	c := &r.report.Facts[i]
	c.Read, c.Changed, c.PassedOver = c.Read+counts.read, c.Changed+counts.changed, c.PassedOver+counts.passedOver
}

// readFacts takes the facts in a file, an archive or a directory, and in the archives
// of a directory. It returns the names of the files on disk that it has dealt with.
func (r *run) readFacts(ctx context.Context, source string) map[string]bool {
	in := r.newIntake(formats()...)
	info, _ := os.Stat(source)
	isDir := info != nil && info.IsDir()
	if isDir { // the archives come first, for a list beside them is checked against what they held
		for _, archive := range feed.Archives(source) {
			maps.Copy(in.taken, r.readFacts(ctx, archive))
		}
	}
	err := feed.Walk(ctx, source, in.offer)
	in.finish(origin{source: filepath.Base(source), isCutOff: err != nil})
	// What cannot be read in a directory is named by the search for releases.
	if err != nil && ctx.Err() == nil && !errors.Is(err, feed.ErrUnreadable) {
		r.failFile(source, err)
	}
	if isDealtWith := len(in.taken) > 0 || err != nil; isDealtWith && !isDir {
		return map[string]bool{source: true}
	}
	return in.taken
}
