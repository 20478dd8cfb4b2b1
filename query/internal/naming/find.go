// Package naming finds the releases and images that people name, and says what is near when there is none.
package naming

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/subject"
)

// Package query offers these to its callers.
var (
	ErrNotIndexed = errors.New("not in the index")
	ErrAmbiguous  = errors.New("ambiguous")
)

// Find returns the position of the one release that a name fits.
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
	arch, err := ParseArch(arch)
	if err != nil {
		return nil, err
	}
	if id := fact.ErratumID(name); id != "" {
		if name, err = versionOfErratum(ix, id); err != nil {
			return nil, err
		}
	}
	n := Parse(name)
	fits, err := n.fits(ix, arch)
	if err == nil && len(fits) == 0 {
		return nil, fmt.Errorf("release %q is %w; %s", name, ErrNotIndexed, n.hint(ix))
	}
	return fits, err
}

// ParseArch reads an architecture in any of its spellings. The empty name stands for all.
func ParseArch(name string) (string, error) {
	arch, ok := release.ParseArch(name)
	if !ok && name != "" {
		return "", fmt.Errorf("architecture %q is %w: use amd64, arm64, s390x, ppc64le or multi", name, subject.ErrInvalid)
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

// MayBeSameArch reports whether two architectures are equal, or one is not known.
func MayBeSameArch(a, b string) bool { return a == b || a == "" || b == "" }

// IsHex reports whether a text is all hexadecimal digits, in lower case.
func IsHex(s string) bool { return s != "" && strings.Trim(s, "0123456789abcdef") == "" }

// FindPair finds two releases. If from is empty, it takes the one before to.
func FindPair(ix *index.Index, from, to, arch string) (start, end int, err error) {
	if end, err = Find(ix, to, arch); err != nil {
		return 0, 0, err
	}
	if from == "" {
		start, err = Previous(ix, end)
	} else {
		start, err = Find(ix, from, arch)
	}
	return start, end, err
}

// Previous returns the release before another in its stream or, for a stream's
// first, the newest one of the stream before that is older than it. Before a
// hotfix such as 4.14.13-assembly.art1 comes the release that it is built on.
func Previous(ix *index.Index, position int) (int, error) {
	all := ix.Releases()
	to := all[position]
	if base, _, isHotfix := strings.Cut(to.Version, "-assembly."); isHotfix {
		return Find(ix, base, to.Arch)
	}
	stream := release.StreamOf(to.Version)
	for p := position - 1; p >= 0; p-- {
		s, other := all[p], release.StreamOf(all[p].Version)
		if other.Product != stream.Product || other.Build != stream.Build {
			break
		}
		older := other == stream || to.Created.IsZero() || !s.Created.After(to.Created)
		if older && s.Version != to.Version && MayBeSameArch(s.Arch, to.Arch) {
			return Find(ix, s.Version, to.Arch) // which says so if there are several
		}
	}
	return 0, fmt.Errorf("a release before %s is %w: ingest one, or name FROM", to.Tag(), ErrNotIndexed)
}

// versionOfErratum reads an erratum as the name of its release.
func versionOfErratum(ix *index.Index, id string) (string, error) {
	version, err := held.ErratumRelease(ix, id)
	if err == nil && version == "" {
		err = fmt.Errorf("a release with the erratum %s is %w: no payload, update graph or advisory of OpenShift names it; %s", id, ErrNotIndexed, held.RedHatRemedy)
	}
	return version, err
}

// FindOptional is [Find] for an option: it returns -1 for no name.
func FindOptional(ix *index.Index, name, arch string) (int, error) {
	if name == "" {
		return -1, nil
	}
	return Find(ix, name, arch)
}

// WithVersion returns the positions of the releases that have a version.
func WithVersion(ix *index.Index, version string) []int {
	return where(ix, Name{Version: version}.hasVersion)
}
