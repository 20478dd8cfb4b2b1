package table

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// imageCells are the cells of a row that say which image it is about.
type imageCells struct{ name, registry, tag, digest, id string }

// imagesOf returns the images that a row names, or else the one of the heading above it.
func (t *table) imagesOf(cells []string) []scan.Image {
	h := t.header
	c := imageCells{h.cell(cells, imageField), h.cell(cells, registryField), h.cell(cells, tagField), h.cell(cells, digestField), h.cell(cells, imageIDField)}
	if c.name+c.digest+c.id == "" {
		return []scan.Image{t.LastImage}
	}
	if t.images[c] == nil { // most rows repeat an image, and to read its digest takes long
		t.images[c] = c.images()
	}
	return t.images[c]
}

// images pairs the names with the digests, if there are as many of each. Else each stands for an image.
func (c imageCells) images() (images []scan.Image) {
	names, digests, ids := wordsIn(c.name), wordsIn(c.digest), wordsIn(c.id)
	for i, name := range names {
		image := scan.ImageOf(scan.PullSpec(c.registry, name, c.tag))
		if len(digests) == len(names) {
			image = scan.ImageWithDigest(image.Name, digests[i])
		}
		if len(ids) == len(names) {
			image = image.WithID(ids[i])
		}
		images = append(images, image)
	}
	if len(digests) != len(names) {
		for _, digest := range digests {
			images = append(images, scan.ImageWithDigest("", digest))
		}
	}
	if len(images) == 0 {
		for _, id := range ids {
			images = append(images, scan.Image{Name: id}.WithID(id))
		}
	}
	if len(images) == 0 {
		return []scan.Image{{Name: c.name + c.digest + c.id}}
	}
	return images
}

// wordsIn returns the names in a cell such as "cli, console and etcd". No image has a space in its name.
func wordsIn(cell string) []string {
	words := strings.Fields(strings.Join(listIn(remark.ReplaceAllString(cell, "")), " "))
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains([]string{"and", "&", "+", "/", "-"}, word) })
}
