package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
)

// Release describes a release.
type Release struct {
	// Name is the shortest that fits this release alone: its version, its tag or its digest.
	Name    string    `json:"name"`
	Version string    `json:"version"`
	Stream  string    `json:"stream"`
	Arch    string    `json:"arch,omitempty"`
	Digest  string    `json:"digest,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Errata  string    `json:"errata,omitempty"`
	Stable  bool      `json:"stable"`
	// Source is the fullest form that it was read from: changelog, listing,
	// image-references, info, manifests or image.
	Source string `json:"source"`
}

var formNames = [...]string{
	release.FormChangelog: "changelog", release.FormListing: "listing", index.FormReferences: "image-references",
	release.FormInfo: "info", release.FormManifests: "manifests", release.FormImage: "image",
}

// Describe describes the release at a position in the index.
func Describe(ix *index.Index, position int) Release {
	all := ix.Releases()
	s := all[position]
	r := Release{
		Name: s.Version, Version: s.Version, Stream: release.StreamOf(s.Version).String(), Arch: s.Arch,
		Digest: s.PullDigest(), Created: s.Created, Errata: s.Errata, Stable: s.Stable(), Source: formNames[s.Form],
	}
	for _, p := range []int{position - 1, position + 1} { // namesakes are neighbours
		if p < 0 || p == len(all) || all[p].Version != s.Version {
			continue
		}
		if all[p].Arch == s.Arch || s.Arch == "" {
			r.Name = cmp.Or(s.Digest, r.Digest, r.Name)
			break
		}
		r.Name = s.Tag()
	}
	return r
}

// ListOptions narrow [List]. The zero value lists all.
type ListOptions struct {
	Versions release.Versions
	Stream   string
	Arch     string
}

// Listing is the answer of [List].
type Listing struct {
	Releases []Listed `json:"releases"` // stream by stream, oldest first
}

// Listed is a release in a listing.
type Listed struct {
	Release
	Gaps int `json:"gaps"` // how many repositories lack a commit that it is pinned to
	// Updates is nil if no graph data or saved graph speaks of the release. Its fields stand beside the others in JSON.
	*Updates

	position int
}

// IsPartial reports whether the index lacks some of the release's images, or of their history.
func (l Listed) IsPartial() bool { return l.Gaps > 0 || l.Source == formNames[release.FormChangelog] }

// List lists the releases.
func List(ix *index.Index, o ListOptions) (*Listing, error) {
	tracks, err := tracksOf(ix, o.Arch)
	if err == nil && o.Stream != "" {
		tracks, err = tracks.only(o.Stream)
	}
	if err != nil {
		return nil, err
	}
	incomplete, err := incompleteRepos(ix)
	if err != nil {
		return nil, err
	}
	listing, graphs := &Listing{Releases: []Listed{}}, graphs{}
	for _, position := range tracks.positions() {
		if o.Versions.Has(ix.Releases()[position].Version) {
			listed := Listed{Release: Describe(ix, position), position: position}
			if listed.Updates, err = graphs.updatesOf(ix, ix.Releases()[position]); err != nil {
				return nil, err
			}
			for _, repo := range incomplete {
				if repo.releases[position] {
					listed.Gaps++
				}
			}
			listing.Releases = append(listing.Releases, listed)
		}
	}
	return listing, nil
}

// State is the answer of [Status].
type State struct {
	Format       int             `json:"format"`
	Bytes        int64           `json:"bytes"`
	Updated      time.Time       `json:"updated"`               // when the index was last written to
	NewestCommit time.Time       `json:"newestCommit,omitzero"` // the age of the data, wherever it was fetched
	Newest       *Release        `json:"newestRelease,omitempty"`
	Outdated     bool            `json:"outdated,omitempty"` // reindexing would apply newer rules
	Releases     int             `json:"releases"`
	Repositories int             `json:"repositories"`
	Commits      int             `json:"commits"`
	Streams      []Stream        `json:"streams"`
	Facts        []index.FactSet `json:"facts,omitempty"` // what it holds besides releases and commits
	Feeds        []fact.Feed     `json:"feeds,omitempty"`
	NotesEnd     []NotesEnd      `json:"notesEnd,omitempty"`
	Gaps         []Gap           `json:"gaps,omitempty"`
}

// Stream sums up a line of releases.
type Stream struct {
	Name     string  `json:"name"`
	Releases int     `json:"releases"`
	Oldest   Release `json:"oldest"`
	Latest   Release `json:"latest"`
}

// Status sums up the index: its size, its age and its gaps.
func Status(ix *index.Index) (*State, error) {
	repos, err := ix.Repos()
	if err != nil {
		return nil, err
	}
	stats, all := ix.Stats(), ix.Releases()
	state := &State{
		Format: stats.Format, Bytes: stats.Bytes, Updated: stats.Published, Outdated: stats.Outdated,
		Releases: len(all), Repositories: len(repos), Streams: []Stream{}, Facts: ix.FactSets(),
	}
	for _, repo := range repos {
		state.Commits += repo.Commits
		if repo.Newest.After(state.NewestCommit) {
			state.NewestCommit = repo.Newest
		}
	}
	first := 0
	for _, stream := range ix.Streams() {
		state.Streams = append(state.Streams, Stream{stream.String(), stream.Releases, Describe(ix, first), Describe(ix, first+stream.Releases-1)})
		first += stream.Releases
	}
	if len(all) > 0 {
		newest := slices.MaxFunc(all, func(a, b index.Summary) int { return a.Created.Compare(b.Created) })
		described := Describe(ix, slices.Index(all, newest))
		state.Newest = &described
	}
	if state.Feeds, err = ix.Feeds(); err != nil {
		return nil, err
	}
	incomplete, err := incompleteRepos(ix)
	if err != nil {
		return nil, fmt.Errorf("status: %w", err)
	}
	state.Gaps = incomplete.gaps(ix, func(string, int) bool { return true })
	if state.Gaps, err = withFeedGaps(ix, state.Gaps); err != nil {
		return nil, err
	}
	if state.Gaps, err = withRPMListGaps(ix, state.Gaps); err != nil {
		return nil, err
	}
	state.NotesEnd, err = notesEnds(ix)
	return state, err
}

// Checked is the answer of [Check].
type Checked struct {
	Faults []index.Fault `json:"faults"`
	// Outdated says that another version derived the data, so it was not derived again.
	Outdated bool `json:"outdated,omitempty"`
	// Unread are the fact sets of a later version, of which only the bytes were verified.
	Unread []index.FactSet `json:"unread,omitempty"`
}

// Check verifies the index in a directory, which may be too damaged to open.
func Check(ctx context.Context, dir string) (*Checked, error) {
	faults, err := index.Check(ctx, dir)
	if err != nil {
		return nil, err
	}
	answer := &Checked{Faults: append([]index.Fault{}, faults...)}
	if ix, err := index.Open(dir); err == nil { // else a fault says why not
		answer.Outdated = ix.Stats().Outdated
		answer.Unread = slices.DeleteFunc(ix.FactSets(), func(set index.FactSet) bool { return !set.Unknown })
		ix.Close()
	}
	return answer, nil
}
