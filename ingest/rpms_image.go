package ingest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/disk"
	"github.com/reldex/reldex/ingest/internal/rpms"
)

// systemPulls bounds the operating systems that are read at once. Each may be a gigabyte.
const systemPulls = 4

// A system is an operating system's image whose packages are wanted. Releases often share one.
type system struct {
	releases []index.Summary
	// places are the references to try in a registry: beside its release, and then its own.
	places []string
	err    error // why a source on disk could not give it
}

// systems are those that a run has yet to read, by digest.
type systems struct {
	sync.Mutex
	wanted map[string]*system
}

// wantRPMs notes the operating system of a release, if the options ask for its packages.
// pulledFrom is the release's reference, if it came from a registry.
func (r *run) wantRPMs(release *index.Release, pulledFrom string) {
	if !r.RPMs {
		return
	}
	image, _ := release.SystemImage()
	digest := image.Digest()
	switch {
	case digest == "":
		r.warn(release.Version + " names no image of an operating system by digest, so its RPMs were not read.")
		return
	case image.Name == "machine-os-content":
		r.warn("The RPMs of releases before 4.12 were not read: their operating system is an ostree repository, with no database to read. Ingest the output of `rpm -qa` instead.")
		return
	}
	held, err := r.base.RPMLists(digest)
	if err != nil {
		r.abort(err)
	}
	if len(held) > 0 {
		r.stageSystem(digest, held[0], release.Summary)
		return
	}
	r.systems.Lock()
	defer r.systems.Unlock()
	s := cmp.Or(r.systems.wanted[digest], &system{places: placesOf(image, pulledFrom)})
	s.releases, r.systems.wanted[digest] = append(s.releases, release.Summary), s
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
	return slices.Compact(places)
}

func repositoryOf(ref string) string {
	ref, _, _ = strings.Cut(ref, "@")
	if colon := strings.LastIndexByte(ref, ':'); colon > strings.LastIndexByte(ref, '/') {
		return ref[:colon]
	}
	return ref
}

func (r *run) stageSystem(digest string, list index.RPMList, releases ...index.Summary) {
	for _, release := range releases {
		list.Release, list.Arch, list.Image = release.Version, release.Arch, digest
		r.count(rpmLists(), tally{read: 1, changed: r.stageRPMs("The operating system of "+release.Tag(), list)})
	}
}

// readSystems takes the wanted images that the sources on disk hold.
func (r *run) readSystems(ctx context.Context, sources []string) {
	r.systems.Lock()
	defer r.systems.Unlock()
	for _, source := range sources {
		if len(r.systems.wanted) > 0 && isSeekable(source) {
			r.readSystemsIn(ctx, source)
		}
	}
}

// isSeekable reports whether a source is on disk, and can be read a second time.
func isSeekable(source string) bool {
	info, err := os.Stat(source)
	isPipe := err == nil && !info.IsDir() && !info.Mode().IsRegular()
	return source != "-" && !isPipe && disk.IsLocal(source)
}

func (r *run) readSystemsIn(ctx context.Context, source string) {
	digests := slices.Sorted(maps.Keys(r.systems.wanted))
	disk.Images(ctx, source, disk.Options{Dir: r.Dir, Platform: r.platform()}, digests, func(digest string, image v1.Image) {
		s := r.systems.wanted[digest]
		if s == nil {
			return
		}
		list, err := rpms.FromImage(image, r.w.TempDir())
		if err != nil {
			s.err = fmt.Errorf("%s: %w", source, err)
			return
		}
		r.stageSystem(digest, list, s.releases...)
		delete(r.systems.wanted, digest)
	})
}

// pullSystems takes from registries the images that no source on disk held.
func (r *run) pullSystems(ctx context.Context) {
	var group errgroup.Group
	group.SetLimit(systemPulls)
	for digest, s := range r.systems.wanted {
		group.Go(func() error {
			if err := r.pullSystem(ctx, digest, s); err != nil && ctx.Err() == nil {
				r.failFile("the RPMs of "+s.releases[0].Tag(), err)
			}
			return nil
		})
	}
	_ = group.Wait() // failures are in the report
}

func (r *run) pullSystem(ctx context.Context, digest string, s *system) error {
	if s.err != nil {
		return s.err
	}
	failure := fmt.Errorf("no source holds the image %s", digest)
	for _, place := range s.places {
		opened := false
		err := r.registry.Image(ctx, place, func(image v1.Image) error {
			opened = true
			list, err := rpms.FromImage(image, r.w.TempDir())
			if err == nil {
				r.stageSystem(digest, list, s.releases...)
			}
			return err
		})
		if err == nil {
			return nil
		}
		failure = fmt.Errorf("%s: %w", place, err)
		if opened {
			break // it is the same image everywhere
		}
	}
	return failure
}
