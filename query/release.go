package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

// Find returns the position in the index of the one release that a name fits: a
// version (4.17.3, v4.17.3), a tag (4.17.3-x86_64), a digest or a pull spec, in
// any letter case. If arch is set, other architectures do not count.
func Find(ix *index.Index, name, arch string) (int, error) {
	fits, err := FindAll(ix, name, arch)
	if err != nil {
		return 0, err
	}
	if len(fits) > 1 {
		var names []string
		for _, position := range fits {
			s := ix.Releases()[position]
			names = append(names, fmt.Sprintf("%s (%s)", s.Tag(), cmp.Or(s.PullDigest(), "no digest")))
		}
		return 0, fmt.Errorf("release %q is %w: name one of %s", name, ErrAmbiguous, strings.Join(names, ", "))
	}
	return fits[0], nil
}

// FindAll is like [Find], but returns every release that the name fits.
func FindAll(ix *index.Index, name, arch string) ([]int, error) {
	arch, err := parseArch(arch)
	if err != nil {
		return nil, err
	}
	text := strings.ToLower(strings.TrimSpace(name))
	if _, digest, ok := strings.Cut(text, "sha256:"); ok || isHex(text) && len(text) == 64 {
		digest = "sha256:" + cmp.Or(digest, text)
		fits := where(ix, func(s index.Summary) bool {
			return len(digest) >= len("sha256:")+7 && (strings.HasPrefix(s.Digest, digest) || strings.HasPrefix(s.ListDigest, digest))
		})
		if fits = ofArch(ix, fits, arch); len(fits) == 0 {
			return nil, fmt.Errorf("release %q is %w: no release has that digest; `reldex list` shows those that are", name, ErrNotIndexed)
		}
		return fits, nil
	}

	tag := text[strings.LastIndexByte(text, ':')+1:]
	version, tagArch, isTag := index.ParseTag(tag)
	if !isTag {
		version = strings.TrimPrefix(tag, "v")
	}
	same := where(ix, func(s index.Summary) bool {
		return strings.EqualFold(s.Version, version) || strings.EqualFold(s.Version, tag)
	})
	fits := ofArch(ix, same, cmp.Or(tagArch, arch))
	if len(same) == 0 && tag != text { // a pull spec whose tag is no version
		for position := range ix.Releases() {
			if r, err := ix.Release(position); err != nil {
				return nil, err
			} else if strings.EqualFold(r.Location, text) {
				fits = append(fits, position)
			}
		}
	}
	if len(fits) == 0 {
		return nil, fmt.Errorf("release %q is %w; %s", name, ErrNotIndexed, nearest(ix, version))
	}
	return fits, nil
}

func parseArch(name string) (string, error) {
	arch, ok := index.ParseArch(name)
	if !ok && name != "" {
		return "", fmt.Errorf("architecture %q is %w: use amd64, arm64, s390x, ppc64le or multi", name, ErrInvalid)
	}
	return arch, nil
}

func where(ix *index.Index, fits func(index.Summary) bool) (positions []int) {
	for position, summary := range ix.Releases() {
		if fits(summary) {
			positions = append(positions, position)
		}
	}
	return positions
}

// ofArch keeps the releases of an architecture or, if there are none, those
// whose architecture is not known.
func ofArch(ix *index.Index, positions []int, arch string) []int {
	if arch == "" {
		return positions
	}
	with := func(arch string) []int {
		return slices.DeleteFunc(slices.Clone(positions), func(p int) bool { return ix.Releases()[p].Arch != arch })
	}
	if exact := with(arch); len(exact) > 0 {
		return exact
	}
	return with("")
}

// nearest names the releases around where a version would stand.
func nearest(ix *index.Index, version string) string {
	all := ix.Releases()
	if len(all) == 0 {
		return "it is empty: run `reldex ingest`"
	}
	if strings.Count(version, ".") == 1 {
		version += ".0"
	}
	at, _ := slices.BinarySearchFunc(all, version, func(s index.Summary, v string) int { return index.CompareVersions(s.Version, v) })
	if index.StreamOf(version) == (index.Stream{}) {
		at = len(all)
	}
	var names []string
	for _, s := range all[max(0, at-3):min(len(all), at+3)] {
		names = append(names, s.Tag())
	}
	return "the nearest that are: " + strings.Join(slices.Compact(names), ", ")
}

func isHex(s string) bool { return s != "" && strings.Trim(s, "0123456789abcdef") == "" }

// findPair finds two releases. If from is empty, it takes the one before to.
func findPair(ix *index.Index, from, to, arch string) (start, end int, err error) {
	if end, err = Find(ix, to, arch); err != nil {
		return 0, 0, err
	}
	if from == "" {
		start, err = previous(ix, end)
	} else {
		start, err = Find(ix, from, arch)
	}
	return start, end, err
}

// previous returns the release before another in its stream or, for a stream's
// first, the newest one of the stream before that is older than it.
func previous(ix *index.Index, position int) (int, error) {
	all := ix.Releases()
	to := all[position]
	stream := index.StreamOf(to.Version)
	for p := position - 1; p >= 0; p-- {
		s, other := all[p], index.StreamOf(all[p].Version)
		if other.Product != stream.Product || other.Build != stream.Build {
			break
		}
		older := other == stream || to.Created.IsZero() || !s.Created.After(to.Created)
		if older && s.Version != to.Version && (s.Arch == to.Arch || s.Arch == "" || to.Arch == "") {
			return Find(ix, s.Version, to.Arch) // which says so if there are several
		}
	}
	return 0, fmt.Errorf("a release before %s is %w: ingest one, or name FROM", to.Tag(), ErrNotIndexed)
}
