package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/route"
)

// Resolved is the release that a name stands for.
type Resolved struct {
	Release
	Position int // in the index
	// Newest is set if the name was a stream's or "latest", so that it will stand
	// for another release when the index gains one.
	Newest bool
	// Note says which release was taken. It is empty if the name itself says that.
	Note string
}

// Resolve finds the one release that a name fits. Every function here that takes
// a release's name reads it so. In any letter case, a name is:
//
//   - a version or a tag: 4.17.3, v4.17.3, 4.17.3-x86_64
//   - a digest or a pull spec
//   - VERSION@DIGEST, as ingest.Cluster gives it: the digest if it is indexed, else the version
//   - a vendor's version: 4.13.15_1543_openshift
//   - the address of a release's page at the release controller
//   - the id or the address of a release's erratum: RHSA-2025:3301
//   - 4.17, 4.17.z or latest, for the newest stable release of that stream or of all
//
// If arch is set, other architectures do not count. No name is read as a file's.
func Resolve(ix *index.Index, name, arch string) (Resolved, error) {
	position, err := Find(ix, name, arch)
	if err != nil {
		return Resolved{}, err
	}
	n := naming.Parse(name)
	return Resolved{Release: Describe(ix, position), Position: position, Newest: n.Newest != "", Note: n.Note(ix.Releases()[position])}, nil
}

// Find is like [Resolve], but returns only the release's position in the index.
func Find(ix *index.Index, name, arch string) (int, error) { return naming.Find(ix, name, arch) }

// FindAll is like [Find], but returns every release that the name fits.
func FindAll(ix *index.Index, name, arch string) ([]int, error) {
	return naming.FindAll(ix, name, arch)
}

// Reversal returns a sentence that says so if the second of two versions is older
// than the first, and else "". Such a pair is no upgrade, and is often a slip.
func Reversal(from, to string) string {
	a, b := release.StreamOf(from), release.StreamOf(to)
	sameProduct := a.Product == b.Product && a.Product != ""
	if !sameProduct || from == to || route.IsUpdate(from, to) {
		return ""
	}
	return fmt.Sprintf("The pair is reversed: %s is older than %s.", to, from)
}

// tracks are the streams that a question is about, each architecture apart.
type tracks fix.Tracks

// tracksOf returns the tracks of one architecture, or of all, in order.
func tracksOf(ix *index.Index, arch string) (tracks, error) {
	arch, err := naming.ParseArch(arch)
	if err != nil {
		return nil, err
	}
	return tracks(fix.TracksOf(ix, arch)), nil
}

// only keeps the tracks of the stream with a name.
func (all tracks) only(name string) (tracks, error) {
	want := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "v")
	var kept tracks
	var names []string
	for _, t := range all {
		names = append(names, t.Stream.String())
		if t.Stream.String() == want {
			kept = append(kept, t)
		}
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("stream %q is %w; these are: %s", name, ErrNotIndexed, strings.Join(slices.Compact(names), ", "))
	}
	return kept, nil
}

func (all tracks) positions() (positions []int) {
	for _, t := range all {
		positions = append(positions, t.Releases...)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// versionOf returns the version of the release at a position, or "" for -1.
func versionOf(ix *index.Index, position int) string {
	if position < 0 {
		return ""
	}
	return ix.Releases()[position].Version
}
