package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/scan"
)

// scannedImages ties the images that reports name to those of the release that was scanned.
type scannedImages struct {
	ix       *index.Index
	position int
	release  *index.Release
	releases map[int]*index.Release // see read
	fallback scan.Image             // see TriageOptions.Image
	ties     map[string]tie         // by the report's name
}

// A tie is what an image of a report turns out to be.
type tie struct {
	image    string // its name in the payload; empty for the whole release
	pullSpec string
	doubt    string // why it cannot be judged as part of the release, though it may be a payload's
	outside  string // why it counts as in no payload
}

func tieImages(ix *index.Index, reported []*scan.Finding, o TriageOptions) (s *scannedImages, err error) {
	s = &scannedImages{ix: ix, fallback: scan.ImageOf(strings.TrimSpace(o.Image)), ties: map[string]tie{}, releases: map[int]*index.Release{}}
	named := map[string]scan.Image{}
	for _, f := range reported {
		image := s.of(f)
		named[image.Name] = image
	}
	if o.In == "" {
		s.position, err = s.infer(named, o.Arch)
	} else {
		s.position, err = Find(ix, o.In, o.Arch)
	}
	if err != nil {
		return nil, err
	}
	if s.release, err = s.read(s.position); err != nil {
		return nil, err
	}
	for name, image := range named {
		if s.ties[name], err = s.tie(image); err != nil {
			return nil, err
		}
	}
	if s.ties[s.fallback.Name].outside != "" && s.fallback.Digests == nil {
		return nil, fmt.Errorf("image %q is %w in %s; `reldex info %[3]s` lists its images", o.Image, ErrNotIndexed, s.release.Version)
	}
	return s, nil
}

func (s *scannedImages) of(f *scan.Finding) scan.Image {
	if f.Image.Name == "" {
		return s.fallback
	}
	return f.Image
}

// releasesWith returns the releases that have an image under any of its digests.
func (s *scannedImages) releasesWith(image scan.Image) ([]int, error) {
	for _, digest := range image.Digests {
		if positions, err := s.ix.WithImage(digest); len(positions) > 0 || err != nil {
			return positions, err
		}
	}
	return where(s.ix, func(release index.Summary) bool { return isPayload(release, image) }), nil
}

// infer returns the one release that has every image which any release has. To look a
// digest up reads many releases, so only the first is, and those that the candidates lack.
func (s *scannedImages) infer(named map[string]scan.Image, arch string) (int, error) {
	const ask = "the release that was scanned is %w: %s; name it with --in"
	arch, err := parseArch(arch)
	if err != nil {
		return 0, err
	}
	var candidates []int
	for _, name := range slices.Sorted(maps.Keys(named)) {
		kept, err := s.keepThoseWith(candidates, named[name])
		if err != nil {
			return 0, err
		}
		if len(kept) > 0 {
			candidates = kept
			continue
		}
		others, err := s.releasesWith(named[name])
		switch {
		case err != nil:
			return 0, err
		case len(candidates) == 0:
			candidates = ofArch(s.ix, others, arch)
		case len(others) > 0:
			return 0, fmt.Errorf(ask, ErrAmbiguous, "some of its images are only in "+s.span(candidates)+", and others only in "+s.span(others))
		}
	}
	switch len(candidates) {
	case 0:
		return 0, fmt.Errorf(ask, ErrAmbiguous, "the report has no digest of an indexed release's image")
	case 1:
		return candidates[0], nil
	}
	return 0, fmt.Errorf(ask, ErrAmbiguous, "its images are in "+s.span(candidates))
}

// keepThoseWith returns those of some releases that have an image.
func (s *scannedImages) keepThoseWith(positions []int, scanned scan.Image) (kept []int, err error) {
	for _, position := range positions {
		r, err := s.read(position)
		if err != nil {
			return nil, err
		}
		if _, found := imageIn(r, scanned); found || isPayload(r.Summary, scanned) {
			kept = append(kept, position)
		}
	}
	return kept, nil
}

// read reads a release once.
func (s *scannedImages) read(position int) (r *index.Release, err error) {
	if s.releases[position] == nil {
		s.releases[position], err = s.ix.Release(position)
	}
	return s.releases[position], err
}

// isPayload reports whether a scanned image is a release's own.
func isPayload(release index.Summary, scanned scan.Image) bool {
	return slices.Contains(scanned.Digests, release.Digest) || slices.Contains(scanned.Digests, release.ListDigest)
}

// imageIn finds a scanned image in a release. The release's own image runs in every
// cluster: it is the version operator's, with the manifests on top.
func imageIn(r *index.Release, scanned scan.Image) (image index.Image, found bool) {
	for _, image := range r.Images {
		isOperator := image.Name == "cluster-version-operator" && isPayload(r.Summary, scanned)
		if isOperator || slices.Contains(scanned.Digests, image.Digest()) {
			return image, true
		}
	}
	return index.Image{}, false
}

// span names some releases.
func (s *scannedImages) span(positions []int) string {
	var names []string
	for _, position := range positions {
		names = append(names, Describe(s.ix, position).Name)
	}
	if len(names) > 3 {
		return fmt.Sprintf("%d releases from %s to %s", len(names), names[0], names[len(names)-1])
	}
	return strings.Join(names, ", ")
}

func (s *scannedImages) tie(scanned scan.Image) (tie, error) {
	if scanned.Name == "" {
		return tie{}, nil
	}
	if image, found := imageIn(s.release, scanned); found {
		return tie{image: image.Name, pullSpec: scanned.Name}, nil
	}
	for _, image := range s.release.Images {
		if scanned.Digests == nil && s.isNameOf(scanned.Name, image) {
			return tie{image: image.Name, pullSpec: image.PullSpec}, nil
		}
	}
	positions, err := s.releasesWith(scanned)
	switch {
	case err != nil:
		return tie{}, err
	case scanned.Digests == nil:
		return tie{outside: "the report gives no digest"}, nil
	case slices.Contains(positions, s.position):
		return tie{outside: "it is the payload itself, whose version operator is not known"}, nil
	case len(positions) > 0:
		return s.tieElsewhere(scanned, positions)
	case !held.Digests(s.release):
		return tie{image: scanned.Name, pullSpec: scanned.Name, doubt: "the digests of the release's images are not known"}, nil
	}
	return tie{outside: "no indexed release has its digest"}, nil
}

// isNameOf reports whether a name with no digest means an image: it is the payload's
// name, or has the tag that `oc adm release mirror` and oc-mirror give the image.
func (s *scannedImages) isNameOf(name string, image index.Image) bool {
	return strings.EqualFold(name, image.Name) || strings.HasSuffix(name, ":"+s.release.Tag()+"-"+image.Name)
}

// tieElsewhere is for an image of another release, which a cluster has while it upgrades.
func (s *scannedImages) tieElsewhere(scanned scan.Image, positions []int) (tie, error) {
	other, err := s.read(positions[0])
	if err != nil {
		return tie{}, err
	}
	image, _ := imageIn(other, scanned)
	return tie{image: image.Name, pullSpec: scanned.Name, doubt: "the image is not in " + s.release.Version + ", but in " + s.span(positions)}, nil
}

// pullSpecsOf returns the pull specs of some of the release's images.
func (s *scannedImages) pullSpecsOf(names []string) (specs []string) {
	for _, image := range s.release.Images {
		if slices.Contains(names, image.Name) && image.Digest() != "" {
			specs = append(specs, image.PullSpec)
		}
	}
	return specs
}
