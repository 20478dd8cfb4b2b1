package index

import (
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/wire"
)

// An outline is what the catalog needs of some releases, so that publishing
// reads no release itself.
type outline struct {
	releases []Summary
	sketchy  []int32 // the releases of which not every image is known
	uses     []use   // by repository
}

// A use is what releases say of one repository.
type use struct {
	repo     string
	pins     []pin
	excerpts []excerpt
}

// A pin is a commit that some images of some releases were built from.
type pin struct {
	commit   string
	images   string // their names, joined by imageSeparator
	releases []int32

	node    int32 // the commit, its stand-in, or dag.None
	missing bool  // the history lacks the commit
}

const imageSeparator = "\n"

// An excerpt is a range of a published changelog, with that changelog's versions.
type excerpt struct {
	Range
	from, to string
}

func outlineFields(c *wire.Codec, o *outline) {
	wire.List(c, &o.releases, summaryFields)
	wire.Ints(c, &o.sketchy)
	wire.List(c, &o.uses, func(c *wire.Codec, u *use) {
		wire.String(c, &u.repo)
		pinsFields(c, &u.pins)
		excerptsFields(c, &u.excerpts)
	})
}

func pinsFields(c *wire.Codec, pins *[]pin) {
	wire.List(c, pins, func(c *wire.Codec, p *pin) {
		wire.String(c, &p.commit)
		wire.String(c, &p.images)
		wire.Ints(c, &p.releases)
		wire.Int(c, &p.node)
		wire.Bool(c, &p.missing)
	})
}

func excerptsFields(c *wire.Codec, excerpts *[]excerpt) {
	wire.List(c, excerpts, func(c *wire.Codec, e *excerpt) {
		rangeFields(c, &e.Range)
		wire.String(c, &e.from)
		wire.String(c, &e.to)
	})
}

// outlineOf outlines the sorted releases of one stream.
func outlineOf(releases []*Release) (o outline) {
	uses := map[string]*use{}
	useOf := func(repo string) *use {
		if uses[repo] == nil {
			uses[repo] = &use{repo: repo}
		}
		return uses[repo]
	}
	type source struct{ repo, commit string }
	type key struct {
		source
		images string
	}
	places := map[key]int{}
	whole := make([][]Image, len(releases))
	for i, r := range releases {
		o.releases = append(o.releases, r.Summary)
		images := r.Images
		if whole[i] = allImages(r, releases[:i], whole); whole[i] != nil {
			images = whole[i]
		} else if r.Form == FormChangelog {
			o.sketchy = append(o.sketchy, int32(i))
		}
		var order []source
		names := map[source][]string{}
		for _, im := range images {
			if s := (source{im.Repo(), im.Commit}); s.repo != "" {
				if names[s] == nil {
					order = append(order, s)
				}
				names[s] = append(names[s], im.Name)
			}
		}
		for _, s := range order {
			u, k := useOf(s.repo), key{s, strings.Join(names[s], imageSeparator)}
			at, known := places[k]
			if !known {
				at, places[k] = len(u.pins), len(u.pins)
				u.pins = append(u.pins, pin{commit: s.commit, images: k.images})
			}
			u.pins[at].releases = append(u.pins[at].releases, int32(i))
		}
		for _, log := range r.Changelogs {
			for _, span := range log.Ranges {
				if repo := RepoName(span.Source); repo != "" {
					useOf(repo).excerpts = append(useOf(repo).excerpts, excerpt{span, log.From, r.Version})
				}
			}
		}
	}
	for _, repo := range slices.Sorted(maps.Keys(uses)) {
		o.uses = append(o.uses, *uses[repo])
	}
	return o
}

// allImages returns every image of a release, or nil if they are not all known.
// A published changelog names those that changed, so one from an earlier release
// whose images are known tells the rest.
func allImages(r *Release, earlier []*Release, known [][]Image) []Image {
	if r.Form != FormChangelog {
		return r.Images
	}
	for _, log := range r.Changelogs {
		for i, from := range earlier {
			if from.Version == log.From && known[i] != nil && sameArch(from.Arch, r.Arch) {
				return append(slices.DeleteFunc(slices.Clone(known[i]), func(im Image) bool {
					return slices.Contains(log.Removed, im.Name) || r.image(im.Name) != nil
				}), r.Images...)
			}
		}
	}
	return nil
}

// add appends the outline of the next stream.
func (o *outline) add(next outline) {
	offset := int32(len(o.releases))
	o.releases = append(o.releases, next.releases...)
	for _, release := range next.sketchy {
		o.sketchy = append(o.sketchy, offset+release)
	}
	for _, u := range next.uses {
		for _, p := range u.pins {
			for i := range p.releases {
				p.releases[i] += offset
			}
		}
		at, known := o.find(u.repo)
		if !known {
			o.uses = slices.Insert(o.uses, at, use{repo: u.repo})
		}
		o.uses[at].pins = append(o.uses[at].pins, u.pins...)
		o.uses[at].excerpts = append(o.uses[at].excerpts, u.excerpts...)
	}
}

func (o *outline) find(repo string) (int, bool) {
	return slices.BinarySearchFunc(o.uses, repo, func(u use, repo string) int { return strings.Compare(u.repo, repo) })
}
