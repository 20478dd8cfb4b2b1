package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/scan"
)

// payloads finds scanned images in the index's releases, and reads each release only once.
type payloads struct {
	ix       *index.Index
	releases map[int]*index.Release
	// byDigest has the releases that have a digest. To look one up reads most of a stream,
	// so all of that stream's digests are noted then.
	byDigest map[string][]int
	noted    map[release.Stream]bool
}

func newPayloads(ix *index.Index) *payloads {
	p := &payloads{ix: ix, releases: map[int]*index.Release{}, byDigest: map[string][]int{}, noted: map[release.Stream]bool{}}
	for position, release := range ix.Releases() {
		for _, digest := range []string{release.Digest, release.ListDigest} {
			p.byDigest[digest] = append(p.byDigest[digest], position)
		}
	}
	return p
}

func (p *payloads) read(position int) (r *index.Release, err error) {
	if p.releases[position] == nil {
		p.releases[position], err = p.ix.Release(position)
	}
	return p.releases[position], err
}

// lookUp makes an image known to [payloads.releasesWith].
func (p *payloads) lookUp(image scan.Image) error {
	for _, digest := range image.Digests {
		if _, isKnown := p.byDigest[digest]; isKnown {
			continue
		}
		p.byDigest[digest] = nil
		positions, err := p.ix.WithImage(digest)
		if err != nil {
			return err
		}
		for _, position := range positions {
			if err := p.noteStream(release.StreamOf(p.version(position))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *payloads) noteStream(stream release.Stream) error {
	if p.noted[stream] {
		return nil
	}
	p.noted[stream] = true
	for position, summary := range p.ix.Releases() {
		if release.StreamOf(summary.Version) != stream {
			continue
		}
		release, err := p.read(position)
		if err != nil {
			return err
		}
		for _, image := range release.Images {
			p.byDigest[image.Digest()] = append(p.byDigest[image.Digest()], position)
		}
	}
	return nil
}

// releasesWith returns, oldest first, the releases that have an image under any of its digests, or that it is.
func (p *payloads) releasesWith(image scan.Image) (positions []int) {
	for _, digest := range image.Digests {
		positions = append(positions, p.byDigest[digest]...)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

func (p *payloads) version(position int) string { return p.ix.Releases()[position].Version }

// describe names some releases.
func (p *payloads) describe(positions []int) string {
	if len(positions) > 3 {
		return fmt.Sprintf("%d releases from %s to %s", len(positions), p.version(positions[0]), p.version(positions[len(positions)-1]))
	}
	var names []string
	for _, position := range positions {
		names = append(names, p.version(position))
	}
	return strings.Join(names, ", ")
}

// lacking returns those of some images that a release does not have.
func (p *payloads) lacking(position int, images []string) (gone []string, err error) {
	release, err := p.read(position)
	if err != nil {
		return nil, err
	}
	for _, name := range images {
		if !slices.ContainsFunc(release.Images, func(image index.Image) bool { return image.Name == name }) {
			gone = append(gone, name)
		}
	}
	return gone, nil
}

// isPayload reports whether a scanned image is a release's own.
func isPayload(release index.Summary, scanned scan.Image) bool {
	return slices.Contains(scanned.Digests, release.Digest) || slices.Contains(scanned.Digests, release.ListDigest)
}

// imageByDigest finds a scanned image in a release. The release's own image runs in every
// cluster: it is the version operator's, with the manifests on top.
func imageByDigest(r *index.Release, scanned scan.Image) (image index.Image, found bool) {
	for _, image := range r.Images {
		isOperator := image.Name == "cluster-version-operator" && isPayload(r.Summary, scanned)
		if isOperator || slices.Contains(scanned.Digests, image.Digest()) {
			return image, true
		}
	}
	return index.Image{}, false
}

// imageByName finds an image that has no digest. It may have the payload's name for it,
// or the tag that `oc adm release mirror` and oc-mirror give it.
func imageByName(r *index.Release, scanned scan.Image) (image index.Image, found bool) {
	for _, image := range r.Images {
		isNamed := strings.EqualFold(scanned.Name, image.Name) || strings.HasSuffix(scanned.Name, ":"+r.Tag()+"-"+image.Name)
		if isNamed && !scanned.HasDigest() {
			return image, true
		}
	}
	return index.Image{}, false
}
