package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/held"
)

// ChangelogOptions are the settings of [Changelog]. The zero value gives what
// `oc adm release info --changelog` gives.
type ChangelogOptions struct {
	// AsPublished follows the rules that oc had on the day that TO was created.
	AsPublished bool
	// Complete lists every change, also of images that state no repository, marks
	// those that TO has reverted, and says where a range goes backwards or joins
	// unrelated histories.
	Complete bool
	// New leaves out the changes that FROM already has through backports.
	New bool
	// Images keeps only what concerns the images with these names, or that fit these patterns.
	Images []string
	// Arch chooses among releases of one version.
	Arch string
}

// Log is the answer of [Changelog]. Package render prints it.
type Log struct {
	From, To   Endpoint
	Complete   bool
	Reversed   bool // To is older than From; a note says so
	Components []index.Component
	Gates      index.GateTable
	New        []index.Image
	Removed    []string
	Rebuilt    []index.Image
	Sections   []Section // by their first image's name
	// Packages are the operating system's RPMs that changed, in a complete log and in one of that image.
	Packages []PackageChange
	// Contents are the changes inside the images that were read in both releases, in a complete log.
	Contents []ContentChange
	// Closed are the vulnerabilities that some image is cleared of, in a complete log.
	Closed []CVE
	// CVEs is the whole list that Closed is from. It is nil if the index has no feed.
	CVEs  *CVEList
	Gaps  []Gap
	Notes []string // what a reader should know, and that oc's formats have no place for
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
	if note := Reversal(log.From.Version, log.To.Version); note != "" {
		log.Reversed, log.Notes = true, []string{note}
	}
	changes := c.compare(log)
	if err := c.narrow(&changes, o.Images); err != nil {
		return nil, err
	}
	if err := c.addPackages(log, o); err != nil {
		return nil, err
	}
	if o.Complete {
		if err := cmp.Or(c.addContents(log, o.Images), c.addClosed(ctx, log, start, o.Images)); err != nil {
			return nil, err
		}
	}
	log.Components, log.Gates, log.New, log.Removed, log.Rebuilt = changes.Components, changes.Gates, changes.New, changes.Removed, changes.Rebuilt
	if err := c.fill(ctx, log, changes.Ranges); err != nil || !o.New {
		return log, err
	}
	return log, dropBackported(ctx, ix, log, start, end)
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

// compare returns all of the changelog but its entries: from the payloads, or
// from a published changelog if that tells more than they do. What it cannot
// compare it adds to the log's gaps and notes.
func (c *changelog) compare(log *Log) index.Changelog {
	form := min(c.from.Form, c.to.Form)
	published := slices.IndexFunc(c.to.Changelogs, func(p index.Changelog) bool { return p.From == c.from.Version })
	if published >= 0 && form < index.FormReferences {
		return c.to.Changelogs[published]
	}
	changes := diff(c.from, c.to, c.rules.complete)
	switch gaps := partialGaps(c.from, c.to); {
	case len(gaps) > 0:
		log.Gaps = gaps
	case !held.Digests(c.from) || !held.Digests(c.to):
		log.Notes = append(log.Notes, "Rebuilt images and feature gates are not compared: a listing of commits has neither.")
	case form < index.FormManifests && published >= 0:
		changes.Gates = c.to.Changelogs[published].Gates
	case form < index.FormManifests && hasGates(c.from) && hasGates(c.to):
		log.Notes = append(log.Notes, "Feature gates are not compared: that needs both releases' images or manifests.")
	}
	return changes
}

// hasGates reports whether a release's payload has FeatureGate manifests, read or not.
func hasGates(r *index.Release) bool {
	stream := index.StreamOf(r.Version)
	return cmp.Or(cmp.Compare(stream.Major, 4), cmp.Compare(stream.Minor, 15)) >= 0
}

// narrow keeps what concerns some images.
func (c *changelog) narrow(changes *index.Changelog, images []string) error {
	if len(images) == 0 {
		return nil
	}
	var known []string
	for _, im := range slices.Concat(c.from.Images, c.to.Images) {
		known = append(known, im.Name)
	}
	keep, err := matchImages(images, known)
	if err != nil {
		return err
	}
	other := func(im index.Image) bool { return !keep(im.Name) }
	*changes = index.Changelog{
		New:     slices.DeleteFunc(slices.Clone(changes.New), other),
		Rebuilt: slices.DeleteFunc(slices.Clone(changes.Rebuilt), other),
		Removed: slices.DeleteFunc(slices.Clone(changes.Removed), func(name string) bool { return !keep(name) }),
		Ranges: slices.DeleteFunc(slices.Clone(changes.Ranges), func(r index.Range) bool {
			return !slices.ContainsFunc(r.Images, keep)
		}),
	}
	return nil
}
