package info

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
)

// WriteDiff prints how two releases differ. Output must be empty or json, and of
// the options that choose columns only Commits has an effect.
//
// In JSON, a changed manifest has "" for its content where it exists and null
// where it does not; changedManifests is null unless the files of both releases
// are known.
func WriteDiff(w io.Writer, from, to *index.Release, o Options) error {
	if err := o.Validate(); err != nil {
		return err
	}
	if o.Output != "" && o.Output != "json" {
		return fmt.Errorf("the difference between two releases has no output format %q: use json or none", o.Output)
	}
	for _, r := range []*index.Release{from, to} {
		if err := need(r, r.Form >= index.FormReferences, "the images' pull specs"); err != nil {
			return err
		}
	}
	if o.Output == "json" {
		return writeDiffJSON(w, from, to)
	}
	text, err := diffText(from, to, o)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}

// A change is an image whose pull spec differs. Where a release lacks the image,
// that side is zero.
type change struct{ from, to index.Image }

func (c change) name() string { return cmp.Or(c.to.Name, c.from.Name) }

// The kinds of change, as the headings of their sections put them.
const changed, rebuilt, added, removed = "Changed", "Rebuilt", "Added", "Removed"

func (c change) kind() string {
	switch {
	case c.from.Name == "":
		return added
	case c.to.Name == "":
		return removed
	case c.from.Commit != "" && c.to.Commit != "" && c.from.Commit != c.to.Commit:
		return changed
	}
	return rebuilt
}

// changedImages returns the changes in the order of their names.
func changedImages(from, to *index.Release) []change {
	byName := map[string]change{}
	for _, im := range pulled(from) {
		byName[im.Name] = change{from: im}
	}
	for _, im := range pulled(to) {
		byName[im.Name] = change{from: byName[im.Name].from, to: im}
	}
	maps.DeleteFunc(byName, func(_ string, c change) bool { return c.from.PullSpec == c.to.PullSpec })
	return slices.SortedFunc(maps.Values(byName), func(a, b change) int { return strings.Compare(a.name(), b.name()) })
}

func diffText(from, to *index.Release, o Options) (string, error) {
	changes := changedImages(from, to)
	identical := from.Digest == to.Digest
	if identical && to.Digest == "" { // two unknown digests prove nothing
		identical = from.Version == to.Version && from.Arch == to.Arch && len(changes) == 0
	}
	if identical {
		return "Releases are identical\n", nil
	}
	head, err := diffHead(from, to, cmp.Or(o.Now, time.Now()))
	if err != nil {
		return "", err
	}

	width := 0 // of the names in all sections
	for _, c := range changes {
		width = max(width, len(c.name()))
	}
	t := newTable(1)
	for _, kind := range []string{changed, rebuilt, added, removed} {
		section := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.kind() != kind })
		if len(section) > 0 {
			t.section("Images " + kind + ":")
		}
		for _, c := range section {
			switch name := fmt.Sprintf("  %-*s", width, c.name()); {
			case identity(c.from) == identity(c.to): // only moved to another registry
			case kind == removed:
				t.row(name)
			case o.Commits:
				t.row(name, changeLink(c.from, c.to))
			case kind == added:
				t.row(name, identity(c.to))
			default:
				t.row(name, identity(c.from), identity(c.to))
			}
		}
	}
	t.row()
	return head + t.String(), nil
}

func diffHead(fromRelease, toRelease *index.Release, now time.Time) (string, error) {
	from, fromErr := newFacts(fromRelease)
	to, toErr := newFacts(toRelease)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return "", err
	}
	t := newTable(2)
	t.row("", "FROM", "TO")
	t.row("Name:", from.Version, to.Version)
	t.row("Created:", from.age(now), to.age(now))
	if a, b := from.platform(), to.platform(); a != b {
		t.row("OS/Arch:", cmp.Or(a, unknown), cmp.Or(b, unknown))
	}
	switch a, b := from.metadata, to.metadata; {
	case a != nil && b != nil:
		upgrade := "No"
		if slices.Contains(b.Previous, a.Version) {
			upgrade = "Yes"
		}
		t.row()
		t.row("Version:", a.Version, b.Version)
		t.row("Upgrade From:", "", upgrade)
	case from.Form == index.FormReferences, to.Form == index.FormReferences:
		// That form does not tell whether the release has metadata.
	case a != nil:
		t.row("Has Release Metadata:", "Yes", "")
	case b != nil:
		t.row("Has Release Metadata:", "", "Yes")
	}
	return t.String(), nil
}
