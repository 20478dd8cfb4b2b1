package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/contents"
)

// ContentChange is one difference in what images hold: its Kind, its Name, its versions From and To,
// and the Images that have it. Where a release lacks the thing, that side is empty.
type ContentChange = contents.Change

// ContentRPM is the kind of a [ContentChange] of an RPM. The others are "go" and "program".
const ContentRPM = contents.RPM

// ContentsDiff is the answer of [CompareContents].
type ContentsDiff struct {
	From    Release         `json:"from"`
	To      Release         `json:"to"`
	Image   string          `json:"image"`
	Changes []ContentChange `json:"changes"`
	Gaps    []Gap           `json:"gaps,omitempty"`
}

// CompareContents says how one image differs between two releases in its Go and its RPMs.
func CompareContents(ix *index.Index, from, to, image, arch string) (*ContentsDiff, error) {
	before, err := ContentsOf(ix, from, image, arch)
	if err != nil {
		return nil, err
	}
	after, err := ContentsOf(ix, to, before.Image, arch)
	if err != nil {
		return nil, err
	}
	diff := &ContentsDiff{From: before.Release, To: after.Release, Image: after.Image, Changes: []ContentChange{}, Gaps: slices.Concat(before.Gaps, after.Gaps)}
	if len(diff.Gaps) > 0 {
		return diff, nil
	}
	reader := ix.Contents()
	was, wasErr := reader.Of(before.Digest, before.Release.Arch)
	is, isErr := reader.Of(after.Digest, after.Release.Arch)
	if err := cmp.Or(wasErr, isErr); err != nil {
		return nil, err
	}
	diff.Changes = append(diff.Changes, contents.Diff(after.Image, "", was, is)...)
	return diff, nil
}

// addContents lists how the images of a complete log differ inside. An image that was read
// in only one of the releases is not compared.
func (b *logBuilder) addContents() error {
	reader := b.ix.Contents()
	before, beforeErr := reader.In(b.from)
	after, afterErr := reader.In(b.to)
	if err := cmp.Or(beforeErr, afterErr); err != nil || len(before)+len(after) == 0 {
		return err
	}
	earlier := map[string]index.Image{}
	for _, image := range b.from.Images {
		earlier[image.Name] = image
	}
	system, _ := b.to.SystemImage()
	var changes []ContentChange
	notCompared := 0
	for _, image := range b.to.Images {
		old, isInBoth := earlier[image.Name]
		was, is := before[image.Name], after[image.Name]
		isLeftOut := b.keep != nil && !b.keep(image.Name)
		switch {
		case !isInBoth, isLeftOut, old.Digest() == image.Digest():
		case was == nil || is == nil:
			notCompared++
		default:
			for _, change := range contents.Diff(image.Name, image.Commit, was, is) {
				if isInPackages := image.Name == system.Name && change.Kind == ContentRPM; !isInPackages {
					changes = append(changes, change)
				}
			}
		}
	}
	b.Contents = contents.Merge(changes)
	if notCompared > 0 {
		b.note(fmt.Sprintf("Of the images that changed, %d are not compared inside, as they were not read in both releases (see --contents).", notCompared))
	}
	return nil
}
