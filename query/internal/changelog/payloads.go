// Package changelog works out what changed between two releases: it compares their
// payloads, and lists each range of commits by the rules of `oc adm release info --changelog`.
package changelog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/component"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/rpm"
)

// IsBetterPublished reports whether a published changelog tells more than the two payloads do.
func IsBetterPublished(from, to *index.Release) bool {
	return published(from, to) != nil && min(from.Form, to.Form) < index.FormReferences
}

// published returns the published changelog between two releases, or nil.
func published(from, to *index.Release) *release.Changelog {
	if i := slices.IndexFunc(to.Changelogs, func(p release.Changelog) bool { return p.From == from.Version }); i >= 0 {
		return &to.Changelogs[i]
	}
	return nil
}

// Compare returns all of a changelog but its entries, and a note of what could not be compared, or "".
func Compare(from, to *index.Release, complete bool) (changes release.Changelog, note string) {
	if IsBetterPublished(from, to) {
		return *published(from, to), ""
	}
	changes, lacksManifests := Diff(from, to, complete), min(from.Form, to.Form) < release.FormManifests
	switch {
	case !held.Commits(from) || !held.Commits(to): // which is a gap
	case !held.Digests(from) || !held.Digests(to):
		note = "Rebuilt images and feature gates are not compared: a listing of commits has neither."
	case lacksManifests && published(from, to) != nil:
		changes.Gates = published(from, to).Gates
	case lacksManifests && HasGates(from) && HasGates(to):
		note = "Feature gates are not compared: that needs both releases' images or manifests."
	}
	return changes, note
}

// Narrow keeps what concerns some images.
func Narrow(changes release.Changelog, keep func(image string) bool) release.Changelog {
	isOther := func(im index.Image) bool { return !keep(im.Name) }
	return release.Changelog{
		New:     slices.DeleteFunc(slices.Clone(changes.New), isOther),
		Rebuilt: slices.DeleteFunc(slices.Clone(changes.Rebuilt), isOther),
		Removed: slices.DeleteFunc(slices.Clone(changes.Removed), func(name string) bool { return !keep(name) }),
		Ranges:  slices.DeleteFunc(slices.Clone(changes.Ranges), func(r release.Range) bool { return !slices.ContainsFunc(r.Images, keep) }),
	}
}

// Diff compares two payloads. Its ranges have no entries yet. As in oc, a range is
// left out unless both payloads state its repository, or complete is set.
func Diff(from, to *index.Release, complete bool) release.Changelog {
	log := release.Changelog{From: from.Version, Components: diffComponents(from, to), Gates: DiffGates(from, to)}
	allNamed := min(from.Form, to.Form) > release.FormChangelog
	allHeld := held.Commits(from) && held.Commits(to) && held.Digests(from) && held.Digests(to)
	before, after := imagesOf(from), imagesOf(to)
	byName := func(im index.Image, name string) int { return strings.Compare(im.Name, name) }
	for _, old := range before {
		if _, kept := slices.BinarySearchFunc(after, old.Name, byName); !kept && allNamed {
			log.Removed = append(log.Removed, old.Name)
		}
	}
	type key struct{ source, from, to string }
	var order []key
	ranges := map[key][]string{}
	for _, im := range after {
		i, existed := slices.BinarySearchFunc(before, im.Name, byName)
		if !existed {
			if allNamed {
				log.New = append(log.New, im)
			}
			continue
		}
		switch old := before[i]; {
		case old.PullSpec == im.PullSpec && im.PullSpec != "":
		case old.Commit == "" || old.Commit == im.Commit:
			sameDigest := old.Digest() != "" && old.Digest() == im.Digest()
			if allHeld && !sameDigest {
				log.Rebuilt = append(log.Rebuilt, im)
			}
		case im.Commit == "" && to.Form == release.FormListing && !held.Commits(to): // the whole release is a gap
		default:
			k, listed := key{im.Source, old.Commit, im.Commit}, old.Source != "" && im.Source != ""
			if complete {
				k.source, listed = cmp.Or(im.Source, old.Source), true
			}
			ranges[k] = append(ranges[k], im.Name)
			if listed && !slices.Contains(order, k) {
				order = append(order, k)
			}
		}
	}
	for _, k := range order {
		log.Ranges = append(log.Ranges, release.Range{Images: ranges[k], Source: k.source, From: k.from, To: k.to})
	}
	return log
}

// imagesOf returns a release's images by name, less the tags that point at no
// image. Of two with one name, the later counts.
func imagesOf(r *index.Release) []index.Image {
	images := slices.DeleteFunc(slices.Clone(r.Images), func(im index.Image) bool { return im.PullSpec == "" && r.Form >= index.FormReferences })
	slices.SortStableFunc(images, func(a, b index.Image) int { return strings.Compare(a.Name, b.Name) })
	for i := len(images) - 2; i >= 0; i-- {
		if images[i].Name == images[i+1].Name {
			images = slices.Delete(images, i, i+1)
		}
	}
	return images
}

func diffComponents(from, to *index.Release) (components []release.Component) {
	before, _ := component.Versions(from.Images)
	after, _ := component.Versions(to.Images)
	for _, v := range after {
		c := release.Component{Name: v.DisplayName, Version: v.Version}
		if c.Name == "" {
			words := strings.Split(v.Key, "-")
			for i, word := range words {
				words[i] = strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):]
			}
			c.Name = strings.Join(words, " ")
		}
		if i := slices.IndexFunc(before, func(old component.Version) bool { return old.Key == v.Key }); i >= 0 && before[i] != v {
			c.From = before[i].Version
		}
		components = append(components, c)
	}
	return components
}

// DiffPackages compares two releases' packages, or else names those of the two whose
// packages are needed for that and not known.
func DiffPackages(ix *index.Index, from, to *index.Release) (changes []rpm.Change, lacking []string, err error) {
	var lists []*fact.RPMList
	for _, release := range []*index.Release{from, to} {
		list, err := ix.RPMs(release.Summary)
		if err != nil {
			return nil, nil, err
		}
		lists = append(lists, list)
		if list == nil {
			lacking = append(lacking, release.Version)
		}
	}
	_, hasSystem := to.SystemImage()
	switch _, isSame := held.SameSystem(from, to); {
	case len(lacking) == 0:
		return rpm.Diff(lists[0], lists[1]), nil, nil
	case hasSystem && !isSame:
		return nil, lacking, nil
	}
	return nil, nil, nil
}
