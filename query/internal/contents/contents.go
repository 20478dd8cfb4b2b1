// Package contents compares what two builds of an image hold.
package contents

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/rpm"
)

// Kind is what a [Change] is of.
type Kind string

// The kinds of content, in the order in which changes are listed.
const (
	Go      Kind = "go"      // the Go that built some programs
	Program Kind = "program" // the commit of a program that is not built from the image's own repository
	RPM     Kind = "rpm"
)

// Change is one difference in what images hold, with all the images that have it.
// Where a release lacks the thing, that side is empty.
type Change struct {
	Kind Kind `json:"kind"`
	rpm.Change
	Images []string `json:"images"`
}

// Diff compares two builds of an image. The programs that are built from its own
// commit are left to the changelog.
func Diff(image, ownCommit string, was, is *fact.Contents) (changes []Change) {
	add := func(kind Kind, change rpm.Change) {
		if change.From != change.To {
			changes = append(changes, Change{kind, change, []string{image}})
		}
	}
	for _, p := range is.Programs {
		i := slices.IndexFunc(was.Programs, func(old fact.Program) bool { return old.Path == p.Path })
		if i < 0 || p.Problem != "" || was.Programs[i].Problem != "" {
			continue
		}
		old := was.Programs[i]
		add(Go, rpm.Change{Name: "Go", From: old.GoVersion, To: p.GoVersion})
		if old.Commit != "" && p.Commit != "" && p.RPM == "" && !strings.HasPrefix(ownCommit, p.Commit) {
			add(Program, rpm.Change{Name: p.Path, From: fmt.Sprintf("%.12s", old.Commit), To: fmt.Sprintf("%.12s", p.Commit)})
		}
	}
	if was.RPMProblem == "" && is.RPMProblem == "" {
		for _, change := range rpm.Diff(&fact.RPMList{Packages: was.Packages()}, &fact.RPMList{Packages: is.Packages()}) {
			add(RPM, change)
		}
	}
	return Merge(changes)
}

// Merge tells each change once, for one in a base image is in most of a release's images.
func Merge(changes []Change) []Change {
	type key struct {
		kind Kind
		rpm.Change
	}
	merged := map[key]Change{}
	for _, change := range changes {
		k := key{change.Kind, change.Change}
		change.Images = slices.Compact(slices.Concat(merged[k].Images, change.Images))
		merged[k] = change
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
}
