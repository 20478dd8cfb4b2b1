package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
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
	n := parseName(name)
	return Resolved{Release: Describe(ix, position), Position: position, Newest: n.newest != "", Note: n.note(ix.Releases()[position])}, nil
}

// Find is like [Resolve], but returns only the release's position in the index.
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
	if id := fact.ErratumID(name); id != "" {
		if name, err = versionOfErratum(ix, id); err != nil {
			return nil, err
		}
	}
	n := parseName(name)
	fits, err := n.fits(ix, arch)
	if err == nil && len(fits) == 0 {
		return nil, fmt.Errorf("release %q is %w; %s", name, ErrNotIndexed, n.hint(ix))
	}
	return fits, err
}

func parseArch(name string) (string, error) {
	arch, ok := release.ParseArch(name)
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

// mayBeSameArch reports whether two architectures are equal, or one is not known.
func mayBeSameArch(a, b string) bool { return a == b || a == "" || b == "" }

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
// first, the newest one of the stream before that is older than it. Before a
// hotfix such as 4.14.13-assembly.art1 comes the release that it is built on.
func previous(ix *index.Index, position int) (int, error) {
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
		if older && s.Version != to.Version && mayBeSameArch(s.Arch, to.Arch) {
			return Find(ix, s.Version, to.Arch) // which says so if there are several
		}
	}
	return 0, fmt.Errorf("a release before %s is %w: ingest one, or name FROM", to.Tag(), ErrNotIndexed)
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
