package query

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/changelog"
	"github.com/reldex/reldex/query/internal/naming"
)

// ReleaseOverview is the answer of [OverviewOfRelease].
type ReleaseOverview struct {
	Release
	PromotedFrom string
	Erratum      string // its id
	Next         string // the name of the release after it in its stream
	Images       []index.Image
	RPMs         *fact.RPMList // nil if they are not known
	Notes        []Note
	Updates      *Updates // nil if they are not known
	Risks        []Risk   // of any update to it
	// Comparison is with the release before. It is nil if there is none, or if there are several:
	// Ambiguity then names them.
	Comparison *Comparison
	Ambiguity  error
	Gaps       []Gap
}

// OverviewOfRelease tells all that the index knows of a release, and what it changed.
func OverviewOfRelease(ctx context.Context, ix *index.Index, name string, o CompareOptions) (*ReleaseOverview, error) {
	found, err := Resolve(ix, name, o.Arch)
	if err != nil {
		return nil, err
	}
	payload, err := ix.Release(found.Position)
	if err != nil {
		return nil, err
	}
	r := &ReleaseOverview{Release: found.Release, PromotedFrom: payload.PromotedFrom, Images: payload.Images, Next: next(ix, found.Position)}
	var updatesErr, notesErr, rpmsErr error
	r.Updates, r.Risks, updatesErr = UpdatesOf(ix, found.Position)
	r.Notes, notesErr = NotesOfRelease(ix, r.Version)
	r.RPMs, rpmsErr = ix.RPMs(payload.Summary)
	noted, err := ix.NotedErratum(r.Version)
	if r.Errata == "" && noted != "" {
		r.Errata = fact.ErratumURL(noted)
	}
	if err := cmp.Or(err, updatesErr, notesErr, rpmsErr); err != nil {
		return nil, err
	}
	r.Erratum = cmp.Or(fact.ErratumID(r.Errata), noted)

	switch _, err := naming.Previous(ix, found.Position); {
	case err == nil:
		if r.Comparison, err = Compare(ctx, ix, "", r.Name, o); err != nil {
			return nil, err
		}
		r.Gaps = r.Comparison.Gaps
		return r, nil
	case errors.Is(err, ErrAmbiguous):
		r.Ambiguity = err
	}
	lacking, err := incompleteRepos(ix)
	r.Gaps = lacking.gaps(ix, func(_ string, release int) bool { return release == found.Position })
	return r, err
}

// next returns the name of the release after another in its stream, or "".
func next(ix *index.Index, position int) string {
	all := ix.Releases()
	for p := position + 1; p < len(all) && release.StreamOf(all[p].Version) == release.StreamOf(all[position].Version); p++ {
		if all[p].Version != all[position].Version && naming.MayBeSameArch(all[p].Arch, all[position].Arch) {
			return Describe(ix, p).Name
		}
	}
	return ""
}

// StreamOverview is the answer of [OverviewOfStream].
type StreamOverview struct {
	Name, Arch   string
	Arches       []string        // that it has releases for
	Older, Newer string          // the streams beside it, if there are any
	Releases     []StreamRelease // oldest first
}

// StreamRelease is a release, with a count of what it adds to the version before it.
type StreamRelease struct {
	Listed
	Changes int
	First   bool // there is none before it to count against
	AtLeast bool // a gap in either may hide some changes
}

// OverviewOfStream lists a stream's releases for one architecture, by default its first.
func OverviewOfStream(ctx context.Context, ix *index.Index, name, arch string) (*StreamOverview, error) {
	listing, err := List(ix, ListOptions{Stream: name})
	if err != nil {
		return nil, err
	}
	s := &StreamOverview{Name: listing.Releases[0].Stream, Arch: arch}
	for _, r := range listing.Releases {
		if r.Arch != "" {
			s.Arches = append(s.Arches, r.Arch)
		}
	}
	if s.Arches = slices.Compact(slices.Sorted(slices.Values(s.Arches))); len(s.Arches) > 0 {
		s.Arch = cmp.Or(arch, s.Arches[0])
	}
	if listing, err = List(ix, ListOptions{Stream: name, Arch: s.Arch}); err != nil {
		return nil, err
	}
	streams := ix.Streams()
	for i := 1; i < len(streams); i++ {
		switch older, newer := streams[i-1], streams[i]; {
		case older.Product != newer.Product || older.Build != newer.Build:
		case older.String() == s.Name:
			s.Newer = newer.String()
		case newer.String() == s.Name:
			s.Older = older.String()
		}
	}
	return s, s.count(ctx, ix, listing.Releases)
}

func (s *StreamOverview) count(ctx context.Context, ix *index.Index, releases []Listed) (err error) {
	var before *Listed // a second build of a version is not counted against the first
	for i, listed := range releases {
		if i > 0 && releases[i-1].Version != listed.Version {
			before = &releases[i-1]
		}
		r := StreamRelease{Listed: listed, First: before == nil}
		if before != nil {
			r.AtLeast = listed.IsPartial() || before.IsPartial()
			r.Changes, err = changelog.Count(ix, before.position, listed.position)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		s.Releases = append(s.Releases, r)
	}
	return nil
}
