package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/changelog"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/naming"
)

const (
	// unrelatedNote ends the note about a range whose ends have no commit in common.
	unrelatedNote = "so the whole of the new history is listed, and what the old one fixed may be gone."
	moreCVEsNote  = "It may close more vulnerabilities than are listed (`reldex cves` names what is missing)."
)

// A logBuilder puts a changelog together, from what package changelog finds.
type logBuilder struct {
	*Log
	ix         *index.Index
	from, to   *index.Release
	start, end int                     // their positions
	keep       func(image string) bool // nil for all
}

func changelogOf(ctx context.Context, ix *index.Index, start, end int, o ChangelogOptions) (*Log, error) {
	if start == end {
		return nil, fmt.Errorf("a changelog from %s to itself is %w: the releases are identical", ix.Releases()[end].Tag(), ErrInvalid)
	}
	from, fromErr := ix.Release(start)
	to, toErr := ix.Release(end)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	keep, err := naming.MatchImages(o.Images, imageNames(from, to))
	if err != nil {
		return nil, err
	}
	b := &logBuilder{&Log{From: endpointOf(from), To: endpointOf(to), Complete: o.Complete}, ix, from, to, start, end, keep}
	b.note(Reversal(from.Version, to.Version))
	b.Reversed = len(b.Notes) > 0
	ranges := b.addPayloads()
	err = b.addPackages()
	if err == nil && o.Complete {
		err = cmp.Or(b.addContents(), b.addClosed(ctx))
	}
	if err == nil {
		err = b.addSections(ctx, ranges, o.AsPublished)
	}
	if err == nil && o.New {
		err = b.dropBackported(ctx)
	}
	return b.Log, err
}

func endpointOf(r *index.Release) Endpoint {
	return Endpoint{r.Version, r.Created, cmp.Or(r.Digest, r.ListDigest), r.PromotedFrom}
}

// imageNames returns the names of the images in any of some releases, in order.
func imageNames(releases ...*index.Release) (names []string) {
	for _, r := range releases {
		for _, image := range r.Images {
			names = append(names, image.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (b *logBuilder) note(text string) {
	if text != "" {
		b.Notes = append(b.Notes, text)
	}
}

// addPayloads adds all that needs no history, and returns the ranges of commits to list.
func (b *logBuilder) addPayloads() []release.Range {
	changes, note := changelog.Compare(b.from, b.to, b.Complete)
	b.note(note)
	if gaps := partialGaps(b.from, b.to); len(gaps) > 0 && !changelog.IsBetterPublished(b.from, b.to) {
		b.Gaps = gaps
	}
	if b.keep != nil {
		changes = changelog.Narrow(changes, b.keep)
	}
	b.Components, b.Gates, b.New, b.Removed, b.Rebuilt = changes.Components, changes.Gates, changes.New, changes.Removed, changes.Rebuilt
	return changes.Ranges
}

// addPackages lists the operating system's packages that changed, in a complete
// changelog and in one that is narrowed to that image.
func (b *logBuilder) addPackages() error {
	isWanted := b.Complete
	if system, _ := b.to.SystemImage(); b.keep != nil {
		isWanted = b.keep(system.Name)
	}
	if !isWanted {
		return nil
	}
	changes, lacking, err := changelog.DiffPackages(b.ix, b.from, b.to)
	b.Packages = changes
	if len(lacking) > 0 {
		b.note(fmt.Sprintf("The operating system's packages are not compared, as the index has no RPMs of %s: %s.", strings.Join(lacking, " or "), held.RPMRemedy))
	}
	return err
}

// addClosed lists the vulnerabilities that the images are cleared of.
// A changelog does not need advisories, so what is missing is a note and no gap.
func (b *logBuilder) addClosed(ctx context.Context) error {
	feeds, err := b.ix.Feeds()
	if err != nil || len(feeds) == 0 {
		b.note("The vulnerabilities that it closes are not listed: " + advisoriesRemedy + ".")
		return err
	}
	if b.CVEs, err = listCVEs(ctx, b.ix, cveQuestion{scope: closedCVEs, from: b.start, to: b.end, keep: b.keep}); err != nil {
		return err
	}
	if b.Closed = b.CVEs.Closed; len(b.CVEs.Gaps) > 0 {
		b.note(moreCVEsNote)
	}
	return nil
}

func (b *logBuilder) addSections(ctx context.Context, ranges []release.Range, asPublished bool) error {
	lister := changelog.Lister{Index: b.ix, From: b.from, To: b.to, Find: func(version, arch string) (int, error) { return Find(b.ix, version, arch) }}
	if lister.Complete = b.Complete; asPublished {
		lister.Day = b.to.Created
	}
	listed, err := lister.List(ctx, ranges)
	if err != nil {
		return err
	}
	published := 0
	for _, r := range listed {
		switch {
		case r.Published:
			published++
		case r.Missing != "":
			b.Gaps = append(b.Gaps, gapOfRange(r))
		case r.Direction == index.Unrelated && !b.Complete:
			b.note(fmt.Sprintf("%s moved to an unrelated history in %s, %s", strings.Join(r.Images, ", "), r.Source, unrelatedNote))
		}
		if err := b.addSection(r); err != nil {
			return err
		}
	}
	if published > 0 {
		b.note(fmt.Sprintf("%d of the sections come from published changelogs, for want of history.", published))
	}
	return nil
}

func gapOfRange(r changelog.Range) Gap {
	gap := Gap{Repo: r.Source, Images: r.Images, From: r.From, To: r.To, Cause: r.Missing, Remedy: historyRemedy}
	if r.Source == "" {
		gap.Cause, gap.Remedy = "the payloads state no repository for it, and none in the index has the commit", sourceRemedy
	}
	return gap
}

func (b *logBuilder) addSection(r changelog.Range) (err error) {
	s := Section{Images: r.Images, Source: r.Source, From: r.From, To: r.To, Elided: r.Elided, Published: r.Published, Dropped: r.Dropped}
	for _, entry := range r.Entries {
		s.Entries = append(s.Entries, Entry{Entry: entry})
	}
	for i, commit := range r.Commits {
		s.Entries[i].Commit = commit.Hash.String()
		if b.Complete && err == nil {
			s.Entries[i].Reverted, err = revertedIn(b.ix, commit.Node, b.end)
		}
	}
	if b.Complete {
		s.Direction = r.Direction
	}
	if !s.isEmpty() {
		b.Sections = append(b.Sections, s)
	}
	return err
}

func (s Section) isEmpty() bool { return len(s.Entries)+s.Elided+s.Dropped == 0 }

// dropBackported takes out the changes that FROM has through backports.
func (b *logBuilder) dropBackported(ctx context.Context) error {
	had, err := changelog.Backported(ctx, b.ix, b.start, b.end)
	dropped := 0
	for i, s := range b.Sections {
		b.Sections[i].Entries = slices.DeleteFunc(s.Entries, func(e Entry) bool { return had[e.Commit] })
		dropped += len(s.Entries) - len(b.Sections[i].Entries)
	}
	b.Sections = slices.DeleteFunc(b.Sections, Section.isEmpty)
	if dropped > 0 {
		b.note(fmt.Sprintf("Left out: %s that %s already has through backports.", english.Plural(dropped, "change", ""), b.From.Version))
	}
	return err
}
