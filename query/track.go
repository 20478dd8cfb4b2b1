package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// tracks are the streams that a question is about, each architecture apart.
type tracks fix.Tracks

// tracksOf returns the tracks of one architecture, or of all, in order.
func tracksOf(ix *index.Index, arch string) (tracks, error) {
	arch, err := parseArch(arch)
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

// findOptional is [Find] for an option: it returns -1 for no name.
func findOptional(ix *index.Index, name, arch string) (int, error) {
	if name == "" {
		return -1, nil
	}
	return Find(ix, name, arch)
}

// versionOf returns the version of the release at a position, or "" for -1.
func versionOf(ix *index.Index, position int) string {
	if position < 0 {
		return ""
	}
	return ix.Releases()[position].Version
}
