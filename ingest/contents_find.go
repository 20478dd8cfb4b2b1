package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/disk"
)

// An imageFinder knows which component images are wanted, and where each may be.
type imageFinder struct {
	*network
	sources []string
	held    *fact.ContentsReader // nil if there is no index yet

	mu     sync.Mutex
	wanted map[imageKey]*wantedImage
	known  map[imageKey]bool // those whose contents are asked for, and in the index
}

type imageKey struct {
	digest string
	arch   string // to choose from a manifest list; if it is empty, the options choose
}

// A wantedImage is one that has yet to be read. Releases often share one.
type wantedImage struct {
	imageKey
	name string
	// places are the references to try in a registry: beside its releases, and then its own.
	places []string

	needsContents bool
	releases      []string        // the tags of those that need its contents
	systemOf      []index.Summary // the releases that need its RPMs, as their operating system's

	failure error
}

func newImageFinder(n *network, held *fact.ContentsReader) *imageFinder {
	return &imageFinder{network: n, held: held, wanted: map[imageKey]*wantedImage{}, known: map[imageKey]bool{}}
}

func (f *imageFinder) keyOf(image index.Image, release *index.Release) imageKey {
	for _, arch := range []string{release.Arch, f.arch} {
		if arch != "" && arch != "multi" {
			return imageKey{image.Digest(), arch}
		}
	}
	return imageKey{digest: image.Digest()}
}

// want returns the entry of an image. The caller holds the lock.
func (f *imageFinder) want(image index.Image, release *index.Release, pulledFrom string) *wantedImage {
	key := f.keyOf(image, release)
	if f.wanted[key] == nil {
		f.wanted[key] = &wantedImage{imageKey: key, name: image.Name}
	}
	wanted := f.wanted[key]
	for _, place := range placesOf(image, pulledFrom) {
		if !slices.Contains(wanted.places, place) {
			wanted.places = append(wanted.places, place)
		}
	}
	return wanted
}

func (f *imageFinder) wantContents(release *index.Release, pulledFrom string) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	system, _ := release.SystemImage()
	undigested := 0
	for _, image := range release.Images {
		key := f.keyOf(image, release)
		var held *fact.Contents
		if f.held != nil {
			if held, err = f.held.Of(key.digest, key.arch); err != nil {
				return err
			}
		}
		isSystem := image.Name == system.Name
		switch {
		case isSystem && image.Name == ostreeSystem: // its files are compressed one by one, and would seem to be none
		case key.digest == "":
			undigested++
		case held != nil:
			f.known[key] = true
		default:
			wanted := f.want(image, release, pulledFrom)
			wanted.needsContents, wanted.releases = true, append(wanted.releases, release.Tag())
		}
	}
	if undigested > 0 && f.Warn != nil {
		f.Warn(fmt.Sprintf("%s names %d of its images by no digest, so they were not read.", release.Version, undigested))
	}
	return nil
}

// placesOf returns where an image may be. oc mirrors it into its release's repository, and
// oc-mirror into "release" beside "release-images".
func placesOf(image index.Image, releaseRef string) (places []string) {
	if repository := repositoryOf(releaseRef); repository != "" {
		places = append(places, strings.TrimSuffix(repository, "-images")+"@"+image.Digest(), repository+"@"+image.Digest())
	}
	if strings.Contains(image.PullSpec, "/") {
		places = append(places, image.PullSpec)
	}
	return places
}

func repositoryOf(ref string) string {
	ref, _, _ = strings.Cut(ref, "@")
	if colon := strings.LastIndexByte(ref, ':'); colon > strings.LastIndexByte(ref, '/') {
		return ref[:colon]
	}
	return ref
}

func (f *imageFinder) sorted() []*wantedImage {
	return slices.SortedFunc(maps.Values(f.wanted), func(a, b *wantedImage) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.digest, b.digest), strings.Compare(a.arch, b.arch))
	})
}

// reachable returns the wanted images that have not failed yet.
func (f *imageFinder) reachable() []*wantedImage {
	return slices.DeleteFunc(f.sorted(), func(wanted *wantedImage) bool { return wanted.failure != nil })
}

// visit calls use with each image, from wherever it is: the sources on disk first, and then
// registries. If use fails, it is called again with the next copy. An image for which it
// never succeeds is given its failure.
func (f *imageFinder) visit(ctx context.Context, images []*wantedImage, use func(*wantedImage, v1.Image) error) {
	for _, wanted := range images {
		wanted.failure = errNoSource
	}
	for _, source := range f.sources {
		if !isSeekable(source) || !slices.ContainsFunc(images, (*wantedImage).isPending) {
			continue
		}
		disk.Components(ctx, source, f.Dir, func(open disk.Opener) {
			eachPending(ctx, images, func(wanted *wantedImage) {
				image, err := open(wanted.digest, f.platformFor(wanted.arch))
				if err == nil {
					err = use(wanted, image)
				}
				if err == nil || !errors.Is(err, disk.ErrNoImage) {
					wanted.note(source, err)
				}
			})
		})
	}
	eachPending(ctx, images, func(wanted *wantedImage) {
		for _, place := range wanted.places {
			if wanted.isPending() {
				err := f.registry.Image(ctx, place, f.platformFor(wanted.arch), func(image v1.Image) error { return use(wanted, image) })
				wanted.note(repositoryOf(place), err)
			}
		}
	})
}

var errNoSource = errors.New("no source holds it")

func (w *wantedImage) isPending() bool { return w.failure != nil }

// note takes in how one copy of the image fared.
func (w *wantedImage) note(where string, err error) {
	switch {
	case err == nil:
		w.failure = nil
	case errors.Is(w.failure, errNoSource):
		w.failure = fmt.Errorf("%s: %w", where, err)
	default:
		w.failure = fmt.Errorf("%w; %s: %w", w.failure, where, err)
	}
}

func eachPending(ctx context.Context, images []*wantedImage, work func(*wantedImage)) {
	var group errgroup.Group
	group.SetLimit(2 * layersAtOnce()) // many only wait for the base that they share
	for _, wanted := range images {
		if wanted.isPending() && ctx.Err() == nil {
			group.Go(func() error { work(wanted); return nil })
		}
	}
	_ = group.Wait() // each image keeps its own failure
}

func (f *imageFinder) platformFor(arch string) string {
	if arch == "" {
		return f.FilterByOS
	}
	return "linux/" + arch
}

// isSeekable reports whether a source is on disk, and can be read a second time.
func isSeekable(source string) bool {
	info, err := os.Stat(source)
	isPipe := err == nil && !info.IsDir() && !info.Mode().IsRegular()
	return source != "-" && !isPipe && disk.IsLocal(source)
}
