package streamfile

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// Contents is what some releases are pinned to. It is all that publishing needs of
// them, so it reads no release itself. Releases are named by their place in the list.
type Contents struct {
	Releases []release.Summary
	// Incomplete are the releases of which not every image's commit is known.
	Incomplete []int32
	Repos      []Repo // by name
	// Unsourced are the pins of images that name a commit but no repository.
	Unsourced []Pin
}

// Repo is what releases say of one repository.
type Repo struct {
	Name      string
	Pins      []Pin
	Published []PublishedRange
}

// Pin is a commit that some images of some releases were built from.
type Pin struct {
	Commit   string
	images   string // their names, one to a line
	Releases []int32
	// These are set once the pin has been looked for in the repository's history.
	Node    int32 // the commit, its stand-in, or dag.None
	Missing bool  // the history lacks the commit
}

// Images returns the names of the images.
func (p *Pin) Images() []string { return strings.Split(p.images, "\n") }

// SameImages reports whether two pins are of the same images.
func (p *Pin) SameImages(q *Pin) bool { return p.images == q.images }

// PublishedRange is a range of a published changelog, with that changelog's versions.
type PublishedRange struct {
	release.Range
	FromVersion, ToVersion string
}

func contentsFields(c *wire.Codec, all *Contents) {
	wire.List(c, &all.Releases, SummaryFields)
	wire.Ints(c, &all.Incomplete)
	wire.List(c, &all.Repos, func(c *wire.Codec, r *Repo) {
		wire.String(c, &r.Name)
		PinsFields(c, &r.Pins)
		PublishedFields(c, &r.Published)
	})
	wire.Section(c, 1, func(c *wire.Codec) { PinsFields(c, &all.Unsourced) })
	wire.Skip(c)
}

// PinsFields describes pins to a codec.
func PinsFields(c *wire.Codec, pins *[]Pin) {
	wire.List(c, pins, func(c *wire.Codec, p *Pin) {
		wire.String(c, &p.Commit)
		wire.String(c, &p.images)
		wire.Ints(c, &p.Releases)
		wire.Int(c, &p.Node)
		wire.Bool(c, &p.Missing)
	})
}

// PublishedFields describes published ranges to a codec.
func PublishedFields(c *wire.Codec, ranges *[]PublishedRange) {
	wire.List(c, ranges, func(c *wire.Codec, r *PublishedRange) {
		rangeFields(c, &r.Range)
		wire.String(c, &r.FromVersion)
		wire.String(c, &r.ToVersion)
	})
}

// A source is what an image was built from. The repository may be unknown.
type source struct{ repo, commit string }

// ContentsOf returns the contents of one stream's sorted releases.
func ContentsOf(releases []*release.Release) (all Contents) {
	repos := map[string]*Repo{}
	repo := func(name string) *Repo {
		if repos[name] == nil {
			repos[name] = &Repo{Name: name}
		}
		return repos[name]
	}
	type pinKey struct {
		source
		images string
	}
	places := map[pinKey]int{}
	whole := make([][]release.Image, len(releases))
	for i, r := range releases {
		all.Releases = append(all.Releases, r.Summary)
		images := r.Images
		whole[i] = allImages(r, releases[:i], whole)
		if whole[i] != nil {
			images = whole[i]
		} else if r.Form == release.FormChangelog || r.Form == release.FormListing {
			all.Incomplete = append(all.Incomplete, int32(i))
		}
		for s, names := range bySource(images) {
			pins, key := &repo(s.repo).Pins, pinKey{s, strings.Join(names, "\n")}
			if _, known := places[key]; !known {
				places[key] = len(*pins)
				*pins = append(*pins, Pin{Commit: s.commit, images: key.images})
			}
			pin := &(*pins)[places[key]]
			pin.Releases = append(pin.Releases, int32(i))
		}
		for _, log := range r.Changelogs {
			for _, published := range log.Ranges {
				named := repo(release.RepoName(published.Source))
				named.Published = append(named.Published, PublishedRange{published, log.From, r.Version})
			}
		}
	}
	all.Unsourced = repo("").Pins
	delete(repos, "")
	for _, name := range slices.Sorted(maps.Keys(repos)) {
		all.Repos = append(all.Repos, *repos[name])
	}
	return all
}

// bySource yields each commit that images are built from, with their names, in
// the order of the images.
func bySource(images []release.Image) iter.Seq2[source, []string] {
	var order []source
	names := map[source][]string{}
	for _, im := range images {
		s := source{im.Repo(), im.Commit}
		if s.commit != "" && names[s] == nil {
			order = append(order, s)
		}
		names[s] = append(names[s], im.Name)
	}
	return func(yield func(source, []string) bool) {
		for _, s := range order {
			if !yield(s, names[s]) {
				return
			}
		}
	}
}

// allImages returns every image of a release, or nil if they are not all known.
// A published changelog names those that changed, so one from an earlier release
// whose images are known tells the rest.
func allImages(r *release.Release, earlier []*release.Release, known [][]release.Image) []release.Image {
	if r.Form == release.FormListing && !slices.ContainsFunc(r.Images, func(im release.Image) bool { return im.Commit != "" }) {
		return nil // a listing of digests alone
	}
	if namesAllImages(r) {
		return r.Images
	}
	for _, log := range r.Changelogs {
		changed := func(im release.Image) bool {
			return slices.Contains(log.Removed, im.Name) || imageOf(r, im.Name) != nil
		}
		for i, from := range earlier {
			if from.Version == log.From && known[i] != nil && !differ(from.Arch, r.Arch) {
				return append(slices.DeleteFunc(slices.Clone(known[i]), changed), r.Images...)
			}
		}
	}
	return nil
}

// Append adds the contents of the next stream, which it takes over.
func (all *Contents) Append(next Contents) {
	offset := int32(len(all.Releases))
	shifted := func(pins []Pin) []Pin {
		for _, p := range pins {
			for i := range p.Releases {
				p.Releases[i] += offset
			}
		}
		return pins
	}
	all.Releases = append(all.Releases, next.Releases...)
	for _, place := range next.Incomplete {
		all.Incomplete = append(all.Incomplete, offset+place)
	}
	all.Unsourced = append(all.Unsourced, shifted(next.Unsourced)...)
	for _, r := range next.Repos {
		at, known := all.find(r.Name)
		if !known {
			all.Repos = slices.Insert(all.Repos, at, Repo{Name: r.Name})
		}
		all.Repos[at].Pins = append(all.Repos[at].Pins, shifted(r.Pins)...)
		all.Repos[at].Published = append(all.Repos[at].Published, r.Published...)
	}
}

// Repo returns what the releases say of a repository, and whether any names it.
func (all *Contents) Repo(name string) (Repo, bool) {
	if at, known := all.find(name); known {
		return all.Repos[at], true
	}
	return Repo{Name: name}, false
}

func (all *Contents) find(name string) (int, bool) {
	return slices.BinarySearchFunc(all.Repos, name, func(r Repo, name string) int { return strings.Compare(r.Name, name) })
}
