package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/rpm"
)

// ContentKind is what a [ContentChange] is of.
type ContentKind string

// The kinds of content, in the order in which changes are listed.
const (
	ContentGo      ContentKind = "go"      // the Go that built some programs
	ContentProgram ContentKind = "program" // the commit of a program that is not built from the image's own repository
	ContentRPM     ContentKind = "rpm"
)

// ContentChange is one difference in what images hold, with all the images that have it.
// Where a release lacks the thing, that side is empty.
type ContentChange struct {
	Kind ContentKind `json:"kind"`
	PackageChange
	Images []string `json:"images"`
}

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
	diff.Changes = append(diff.Changes, contentChanges(after.Image, "", was, is)...)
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
			for _, change := range contentChanges(image.Name, image.Commit, was, is) {
				if isInPackages := image.Name == system.Name && change.Kind == ContentRPM; !isInPackages {
					changes = append(changes, change)
				}
			}
		}
	}
	b.Contents = mergeChanges(changes)
	if notCompared > 0 {
		b.note(fmt.Sprintf("Of the images that changed, %d are not compared inside, as they were not read in both releases (see --contents).", notCompared))
	}
	return nil
}

// contentChanges compares two builds of an image. The programs that are built from its own
// commit are left to the changelog.
func contentChanges(image, ownCommit string, was, is *index.Contents) (changes []ContentChange) {
	add := func(kind ContentKind, change PackageChange) {
		if change.From != change.To {
			changes = append(changes, ContentChange{kind, change, []string{image}})
		}
	}
	for _, p := range is.Programs {
		i := slices.IndexFunc(was.Programs, func(old index.Program) bool { return old.Path == p.Path })
		if i < 0 || p.Problem != "" || was.Programs[i].Problem != "" {
			continue
		}
		old := was.Programs[i]
		add(ContentGo, PackageChange{Name: "Go", From: old.GoVersion, To: p.GoVersion})
		if old.Commit != "" && p.Commit != "" && p.RPM == "" && !strings.HasPrefix(ownCommit, p.Commit) {
			add(ContentProgram, PackageChange{Name: p.Path, From: fmt.Sprintf("%.12s", old.Commit), To: fmt.Sprintf("%.12s", p.Commit)})
		}
	}
	if was.RPMProblem == "" && is.RPMProblem == "" {
		for _, change := range rpm.Diff(&index.RPMList{Packages: was.Packages()}, &index.RPMList{Packages: is.Packages()}) {
			add(ContentRPM, change)
		}
	}
	return mergeChanges(changes)
}

// mergeChanges tells each change once, for one in a base image is in most of a release's images.
func mergeChanges(changes []ContentChange) []ContentChange {
	type key struct {
		kind ContentKind
		PackageChange
	}
	merged := map[key]ContentChange{}
	for _, change := range changes {
		k := key{change.Kind, change.PackageChange}
		change.Images = slices.Compact(slices.Concat(merged[k].Images, change.Images))
		merged[k] = change
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b ContentChange) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
}
