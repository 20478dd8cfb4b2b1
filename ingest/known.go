package ingest

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// knownReleases are those that a run found in the index.
type knownReleases struct {
	ix       *index.Index
	versions map[string]bool
	// positions has, by digest, the releases that were read from their images.
	positions map[string]int
	// pins has the pins of each release, by position. The index has them by
	// repository, and to turn that round is far quicker than to read every release.
	pins func() ([][]*knownPin, error)
}

// A knownPin is a commit that releases in the index are pinned to.
type knownPin struct {
	repo, commit string
	missing      bool
}

func (r *run) findKnown() knownReleases {
	known := knownReleases{ix: r.base, versions: map[string]bool{}, positions: map[string]int{}}
	known.pins = sync.OnceValues(func() ([][]*knownPin, error) { return pinsByRelease(r.base) })
	for position, s := range r.base.Releases() {
		known.versions[s.Version] = true
		if s.Form != release.FormImage {
			continue
		}
		known.positions[s.Digest] = position
		// A manifest list is known if the image that would be chosen from it is.
		chosen := r.FilterByOS == "" && s.Arch == cmp.Or(r.arch, "amd64")
		if chosen || s.Arch == "multi" {
			known.positions[s.ListDigest] = position
		}
	}
	delete(known.positions, "")
	return known
}

// hasDigest reports whether a release's image need not be read. One that was indexed without its admin gates must be.
func (k *knownReleases) hasDigest(digest string) bool {
	position, isIndexed := k.positions[digest]
	if !isIndexed {
		return false
	}
	_, hasGates, err := k.ix.AdminGates(position)
	return hasGates || err != nil // damage is reported by what reads the release next
}

func pinsByRelease(ix *index.Index) ([][]*knownPin, error) {
	repos, err := ix.Repos()
	if err != nil {
		return nil, err
	}
	byRelease := make([][]*knownPin, len(ix.Releases()))
	for _, repo := range repos {
		pins, err := ix.Pins(repo.Name)
		if err != nil {
			return nil, err
		}
		for _, pin := range pins {
			known := &knownPin{repo.Name, pin.Commit, pin.Missing}
			for _, position := range pin.Releases {
				byRelease[position] = append(byRelease[position], known)
			}
		}
	}
	return byRelease, nil
}

// offerKnown sees to the history and the RPMs of a release that is in the index.
// pulledFrom is its reference, if a registry named it.
func (r *run) offerKnown(ctx context.Context, digest, pulledFrom string) {
	r.progress.releases.done.Add(1)
	position := r.known.positions[digest]
	if err := r.wantKnown(ctx, position, pulledFrom); err != nil {
		r.abort(err)
		return
	}
	r.record(r.base.Releases()[position], release.Known)
}

// wantKnown is [run.want] and [run.wantImages] for the release at a position. It reads
// the release only for what its pins do not tell: where a repository is, and its images.
func (r *run) wantKnown(ctx context.Context, position int, pulledFrom string) error {
	pins, err := r.known.pins()
	if err != nil {
		return err
	}
	if r.RPMs || r.wantsContents(r.base.Releases()[position].Version) || !r.hasRepos(pins[position]) {
		release, err := r.base.Release(position)
		if err != nil {
			return err
		}
		r.wantImages(release, pulledFrom)
		if err := r.addRepos(release); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pin := range pins[position] {
		p := r.repos[pin.repo]
		if p == nil {
			continue // an older version's rules gave it that name, and this run's publish renames it
		}
		p.addPin(pin.commit, pin.missing)
		if pin.missing || r.refresh {
			r.startFetch(ctx, p)
		}
	}
	return nil
}

func (r *run) hasRepos(pins []*knownPin) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !slices.ContainsFunc(pins, func(pin *knownPin) bool { return r.repos[pin.repo] == nil })
}
