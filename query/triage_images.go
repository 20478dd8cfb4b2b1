package query

import (
	"fmt"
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
	fallback scan.Image     // see TriageOptions.Image
	ties     map[string]tie // by the report's name
}

// A tie is what an image of a report turns out to be.
type tie struct {
	image    string // its name in the payload; empty for the whole release
	pullSpec string
	doubt    string // why it cannot be judged as part of the release, though it may be a payload's
	outside  string // why it counts as in no payload
}

func tieImages(ix *index.Index, reported []*scan.Finding, o TriageOptions) (s *scannedImages, err error) {
	s = &scannedImages{ix: ix, fallback: scan.ImageOf(strings.TrimSpace(o.Image)), ties: map[string]tie{}}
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
	if s.release, err = ix.Release(s.position); err != nil {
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

// releasesWith returns the releases that have an image under any of its digests, and that digest.
func (s *scannedImages) releasesWith(image scan.Image) (positions []int, digest string, err error) {
	for _, digest := range image.Digests {
		if positions, err := s.ix.WithImage(digest); len(positions) > 0 || err != nil {
			return positions, digest, err
		}
	}
	return nil, "", nil
}

// infer returns the one release that has every image which any release has.
func (s *scannedImages) infer(named map[string]scan.Image, arch string) (int, error) {
	arch, err := parseArch(arch)
	if err != nil {
		return 0, err
	}
	has, known := map[int]int{}, 0 // how many of the images each release has, and any has
	for _, image := range named {
		positions, _, err := s.releasesWith(image)
		if err != nil {
			return 0, err
		}
		for _, position := range slices.Compact(ofArch(s.ix, positions, arch)) {
			has[position]++
		}
		known += min(len(positions), 1)
	}
	var best []int
	for position := range s.ix.Releases() {
		switch {
		case has[position] == 0:
		case best == nil || has[position] > has[best[0]]:
			best = []int{position}
		case has[position] == has[best[0]]:
			best = append(best, position)
		}
	}
	const ask = "the release that was scanned is %w: %s; name it with --in"
	switch {
	case best == nil:
		return 0, fmt.Errorf(ask, ErrAmbiguous, "the report has no digest of an indexed release's image")
	case has[best[0]] < known:
		return 0, fmt.Errorf(ask, ErrAmbiguous, "no one release has all of its images, and most are in "+s.span(best))
	case len(best) > 1:
		return 0, fmt.Errorf(ask, ErrAmbiguous, "its images are in "+s.span(best))
	}
	return best[0], nil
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
	for _, image := range s.release.Images {
		if slices.Contains(scanned.Digests, image.Digest()) {
			return tie{image: image.Name, pullSpec: scanned.Name}, nil
		}
		if scanned.Digests == nil && s.isNameOf(scanned.Name, image) {
			return tie{image: image.Name, pullSpec: image.PullSpec}, nil
		}
	}
	positions, digest, err := s.releasesWith(scanned)
	switch {
	case err != nil:
		return tie{}, err
	case scanned.Digests == nil:
		return tie{outside: "the report gives no digest"}, nil
	case len(positions) > 0:
		return s.tieElsewhere(scanned, digest, positions)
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
func (s *scannedImages) tieElsewhere(scanned scan.Image, digest string, positions []int) (tie, error) {
	other, err := s.ix.Release(positions[0])
	if err != nil {
		return tie{}, err
	}
	t := tie{image: scanned.Name, pullSpec: scanned.Name, doubt: "the image is not in " + s.release.Version + ", but in " + s.span(positions)}
	if i := slices.IndexFunc(other.Images, func(image index.Image) bool { return image.Digest() == digest }); i >= 0 {
		t.image = other.Images[i].Name
	}
	return t, nil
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
