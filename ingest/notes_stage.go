package ingest

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest/internal/notes"
)

// stage stages what a file says. Files have no date of their own, so the later of two is the
// one with the newer release.
func (r *notesReader) stage(f notesFile, releases []fact.ReleaseNotes, lacks string, from origin) error {
	stream := release.StreamOf(f.stream + ".0")
	held, err := r.w.StagedReleaseNotes(stream)
	if err != nil {
		return err
	}
	c := fact.FeedCopy{Feed: fact.FeedNotes, Part: stream.String(), Kind: fact.WholeCopy, Edition: fact.Edition{Date: newestIssue(releases)}}
	if f.role == notes.Release {
		c.Kind = fact.LooseFiles
	} else if first := firstRelease(held); lacks == "" && !f.isFromGit && endsBefore(releases, first) {
		lacks = fmt.Sprintf("it ends before the notes of %s, which come last", first)
	}
	if c.Size = int64(len(releases)); lacks != "" {
		c.Kind, c.Lacks = fact.PartialCopy, lacks
	}
	isOlder := c.Date.Before(newestIssue(held))
	if isOlder && c.Kind == fact.WholeCopy {
		r.warn(fmt.Sprintf("%s adds only the releases that have no notes yet: the index has a later copy of those of %s.", f.name, f.stream))
	}
	r.counts.read, r.counts.date = r.counts.read+len(releases), later(r.counts.date, c.Date)
	from.source = filepath.Base(f.name)
	return r.takeCopy(c, from, func(effect) error {
		if isOlder || c.Kind == fact.PartialCopy {
			releases = slices.DeleteFunc(releases, func(release fact.ReleaseNotes) bool { return hasVersion(held, release) || hasErratum(held, release) })
		}
		for _, old := range held {
			if wasMisnamed := hasErratum(releases, old) && !hasVersion(releases, old); wasMisnamed {
				releases = append(releases, fact.ReleaseNotes{Version: old.Version})
			}
		}
		for i := range releases {
			if c.Kind != fact.PartialCopy { // one of those may be cut off, so any other copy may replace it
				releases[i].Edition = c.Date
			}
		}
		changed, err := r.w.AddReleaseNotes(releases...)
		r.counts.changed += changed
		return err
	})
}

// firstRelease returns the earliest version that has a heading of its own, or "".
func firstRelease(releases []fact.ReleaseNotes) (first string) {
	for _, r := range releases {
		isEarlier := first == "" || release.CompareVersions(r.Version, first) < 0
		if isEarlier && !r.Issued.IsZero() {
			first = r.Version
		}
	}
	return first
}

// endsBefore reports whether notes, which run from the newest release to the first, stop short of a version.
func endsBefore(releases []fact.ReleaseNotes, version string) bool {
	own := firstRelease(releases)
	reachesVersion := own != "" && release.CompareVersions(own, version) <= 0
	return version != "" && !reachesVersion
}

func newestIssue(releases []fact.ReleaseNotes) (newest time.Time) {
	for _, r := range releases {
		newest = later(newest, fact.Believable(r.Issued))
	}
	return newest
}

func hasVersion(all []fact.ReleaseNotes, of fact.ReleaseNotes) bool {
	return slices.ContainsFunc(all, func(r fact.ReleaseNotes) bool { return r.Version == of.Version })
}

func hasErratum(all []fact.ReleaseNotes, of fact.ReleaseNotes) bool {
	return of.Erratum != "" && slices.ContainsFunc(all, func(r fact.ReleaseNotes) bool { return r.Erratum == of.Erratum })
}
