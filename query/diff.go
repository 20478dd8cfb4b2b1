package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/component"
	"github.com/reldex/reldex/query/internal/held"
)

// diff compares two payloads. Its ranges have no entries yet. As in oc, a range is
// left out unless both payloads state its repository, or complete is set.
func diff(from, to *index.Release, complete bool) index.Changelog {
	log := index.Changelog{From: from.Version, Components: diffComponents(from, to), Gates: diffGates(from, to)}
	allNamed := min(from.Form, to.Form) > index.FormChangelog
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
		case im.Commit == "" && to.Form == index.FormListing && !held.Commits(to): // the whole release is a gap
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
		log.Ranges = append(log.Ranges, index.Range{Images: ranges[k], Source: k.source, From: k.from, To: k.to})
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

func diffComponents(from, to *index.Release) (components []index.Component) {
	before, _ := component.Versions(from.Images)
	after, _ := component.Versions(to.Images)
	for _, v := range after {
		c := index.Component{Name: v.DisplayName, Version: v.Version}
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
