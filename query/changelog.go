package query

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
)

// ChangelogOptions are the settings of [Changelog]. The zero value gives what
// `oc adm release info --changelog` gives.
type ChangelogOptions struct {
	// AsPublished follows the rules that oc had on the day that TO was created.
	AsPublished bool
	// Complete lists every change, marks those that TO has reverted, and says
	// where a range goes backwards or joins unrelated histories.
	Complete bool
	// Images keeps only what concerns the images with these names.
	Images []string
	// Arch chooses among releases of one version.
	Arch string
}

// Log is the answer of [Changelog]. Package render prints it.
type Log struct {
	From, To   Endpoint
	Complete   bool
	Components []index.Component
	Gates      index.GateTable
	New        []index.Image
	Removed    []string
	Rebuilt    []index.Image
	Sections   []Section // by their first image's name
	Gaps       []Gap
	Notes      []string // what a reader should know, and that oc's formats have no place for
}

// Endpoint is a release at one end of a changelog.
type Endpoint struct {
	Version      string
	Created      time.Time // zero if it is not known
	Digest       string    // empty if it is not known
	PromotedFrom string
}

// Section lists the changes in one range of one repository.
type Section struct {
	Images   []string
	Source   string // the repository, as the payload spells it
	From, To string // commits
	Entries  []Entry
	Elided   int

	// Published says that the entries are a published changelog's, for want of history.
	Published bool
	// Direction is set in a complete log. Dropped then counts, if it is
	// backwards, the changes that FROM has and TO lacks.
	Direction index.Direction
	Dropped   int
}

// Entry is one change of a section.
type Entry struct {
	index.Entry
	Commit   string // empty if it is known from a published changelog
	Reverted *Ref   // in a complete log, what undid it, if TO has that too
}

// Changelog says what changed between two releases, in either order. If from is
// empty, it is the release before to in its stream or, for a stream's first,
// the newest older release of the stream before.
func Changelog(ctx context.Context, ix *index.Index, from, to string, o ChangelogOptions) (*Log, error) {
	if o.Complete && o.AsPublished {
		return nil, fmt.Errorf("a changelog that is both complete and as published is %w", ErrInvalid)
	}
	start, end, err := findPair(ix, from, to, o.Arch)
	if err != nil {
		return nil, err
	}
	if start == end {
		return nil, fmt.Errorf("a changelog from %s to itself is %w: the releases are identical", ix.Releases()[end].Tag(), ErrInvalid)
	}
	c := &changelog{ix: ix, end: end, rules: rules{complete: o.Complete}}
	if c.from, err = ix.Release(start); err != nil {
		return nil, err
	}
	if c.to, err = ix.Release(end); err != nil {
		return nil, err
	}
	if o.AsPublished {
		c.rules.day = c.to.Created
	}
	log := &Log{From: endpointOf(c.from), To: endpointOf(c.to), Complete: o.Complete}
	outline := c.outline(log)
	if err := c.narrow(&outline, o.Images); err != nil {
		return nil, err
	}
	log.Components, log.Gates, log.New, log.Removed, log.Rebuilt = outline.Components, outline.Gates, outline.New, outline.Removed, outline.Rebuilt
	return log, c.fill(ctx, log, outline.Ranges)
}

func endpointOf(r *index.Release) Endpoint {
	e := Endpoint{r.Version, r.Created, r.Digest, r.PromotedFrom}
	if e.Digest == "" {
		e.Digest = r.ListDigest
	}
	return e
}

type changelog struct {
	ix       *index.Index
	from, to *index.Release
	end      int // the position of to
	rules    rules
}

// outline returns all of the changelog but its entries: from the payloads, or
// from a published changelog if that tells more than they do.
func (c *changelog) outline(log *Log) index.Changelog {
	form := min(c.from.Form, c.to.Form)
	published := slices.IndexFunc(c.to.Changelogs, func(p index.Changelog) bool { return p.From == c.from.Version })
	if published >= 0 && form < index.FormReferences {
		return c.to.Changelogs[published]
	}
	outline := diff(c.from, c.to)
	switch {
	case form == index.FormChangelog:
		var sketchy []string
		for _, r := range []*index.Release{c.from, c.to} {
			if r.Form == index.FormChangelog {
				sketchy = append(sketchy, r.Version)
			}
		}
		log.Gaps = append(log.Gaps, sketchyGap(sketchy...))
	case form == index.FormListing:
		log.Notes = append(log.Notes, "Rebuilt images and feature gates are not compared: a listing of commits has neither.")
	case form < index.FormManifests && published >= 0:
		outline.Gates = c.to.Changelogs[published].Gates
	case form < index.FormManifests && hasGates(c.from) && hasGates(c.to):
		log.Notes = append(log.Notes, "Feature gates are not compared: that needs both releases' images or manifests.")
	}
	return outline
}

// hasGates reports whether a release's payload has FeatureGate manifests, read or not.
func hasGates(r *index.Release) bool {
	stream := index.StreamOf(r.Version)
	return stream.Major > 4 || stream.Major == 4 && stream.Minor >= 15
}

// narrow keeps what concerns some images.
func (c *changelog) narrow(outline *index.Changelog, images []string) error {
	if len(images) == 0 {
		return nil
	}
	keep := map[string]bool{}
	for _, name := range images {
		name = strings.ToLower(strings.TrimSpace(name))
		var similar []string
		for _, im := range slices.Concat(c.from.Images, c.to.Images) {
			if keep[name] = keep[name] || im.Name == name; strings.Contains(im.Name, name) && !slices.Contains(similar, im.Name) {
				similar = append(similar, im.Name)
			}
		}
		if !keep[name] {
			return fmt.Errorf("image %q is %w for either release%s", name, ErrNotIndexed, suggest(similar))
		}
	}
	other := func(im index.Image) bool { return !keep[im.Name] }
	*outline = index.Changelog{
		New:     slices.DeleteFunc(slices.Clone(outline.New), other),
		Rebuilt: slices.DeleteFunc(slices.Clone(outline.Rebuilt), other),
		Removed: slices.DeleteFunc(slices.Clone(outline.Removed), func(name string) bool { return !keep[name] }),
		Ranges: slices.DeleteFunc(slices.Clone(outline.Ranges), func(r index.Range) bool {
			return !slices.ContainsFunc(r.Images, func(name string) bool { return keep[name] })
		}),
	}
	return nil
}

func suggest(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(names[:min(len(names), 5)], ", ") + "?"
}
