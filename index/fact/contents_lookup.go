package fact

import (
	"cmp"
	"slices"
	"sync"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/release"
)

// A ContentsReader reads what images hold. It keeps what it has read, and what it returns
// must not be changed. It is safe for concurrent use.
type ContentsReader struct {
	sets factset.Readers

	mu     sync.Mutex
	images map[string][]Contents // by digest
	linked map[string]Linked
	rpms   map[string][]InstalledRPM
}

// Contents returns a reader that is good until the index is closed.
func (r *Reader) Contents() *ContentsReader {
	return &ContentsReader{sets: r.sets, images: map[string][]Contents{}, linked: map[string]Linked{}, rpms: map[string][]InstalledRPM{}}
}

// Of returns what the image with a digest holds, or nil if it was never read. The
// architecture is the release's, and chooses from a manifest list. For a release of several
// architectures, or of an unknown one, that is amd64's image, or else any that was read.
func (r *ContentsReader) Of(digest, arch string) (*Contents, error) {
	images, err := r.withDigest(digest)
	if len(images) == 0 || err != nil {
		return nil, err
	}
	fitsAny := arch == "" || arch == "multi"
	if fitsAny {
		arch = "amd64"
	}
	if i := slices.IndexFunc(images, func(c Contents) bool { return c.Arch == "" || c.Arch == arch }); i >= 0 {
		return &images[i], nil
	}
	if fitsAny {
		return &images[0], nil
	}
	return nil, nil
}

func (r *ContentsReader) withDigest(digest string) ([]Contents, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if images, known := r.images[digest]; known {
		return images, nil
	}
	images, err := imageContents.Find(r.sets, digest)
	for i := range images {
		err = cmp.Or(err, r.fillRPMs(&images[i].RPMDatabase))
		for k := range images[i].Programs {
			err = cmp.Or(err, r.fillLinked(&images[i].Programs[k]))
		}
	}
	if err != nil {
		return nil, err
	}
	r.images[digest] = images
	return images, nil
}

func (r *ContentsReader) fillLinked(p *Program) (err error) {
	p.Linked, err = sharedValue(r.sets, linkedCode, r.linked, p.linkedID)
	return err
}

func (r *ContentsReader) fillRPMs(d *RPMDatabase) (err error) {
	d.RPMs, err = sharedValue(r.sets, imageRPMs, r.rpms, d.rpmsID)
	return err
}

// In returns what the images of a release hold, by their names. Those that were never read are left out.
func (r *ContentsReader) In(release *release.Release) (map[string]*Contents, error) {
	byName := map[string]*Contents{}
	for _, image := range release.Images {
		contents, err := r.Of(image.Digest(), release.Arch)
		if err != nil {
			return nil, err
		}
		if contents != nil {
			byName[image.Name] = contents
		}
	}
	return byName, nil
}

// ImagesRead returns the digests of the images whose contents were read.
func (r *Reader) ImagesRead() (digests []string, err error) {
	images, err := imageContents.All(r.sets)
	for _, image := range images {
		digests = append(digests, image.Digest)
	}
	return digests, err
}
