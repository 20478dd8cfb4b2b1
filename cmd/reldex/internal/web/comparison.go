package web

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

// A comparison is the changelog between two releases, and what the upgrade loses.
type comparison struct {
	*query.Log
	FromName, ToName string
	Losses           *query.Losses
	LossReport       template.HTML // under its headline
	LossHeadline     string
	Parts            []part
	Changes          int
	Images           []string // that it can be narrowed to
	Image            string   // that it is narrowed to
	Swapped          string   // the page of the other direction
	Downloads        []download

	gaps []query.Gap // of the changelog and the losses together
}

// A part is a section of a changelog, as far as it is shown.
type part struct {
	query.Section
	Repo  string // its page, if it has one
	Shown []query.Entry
	More  string // the page with all of its entries, if this has only some
}

// A page with more than pageEntries entries shows partEntries of each section.
const (
	pageEntries = 1000
	partEntries = 25
)

// changesBetween finds every change up to a release, and what the upgrade loses.
func changesBetween(r *request, to query.Release) (*comparison, error) {
	o, err := r.changelogOptions()
	if err != nil {
		return nil, err
	}
	o.Complete = !o.AsPublished
	from := r.text("from")
	if from != "" {
		from = nameOf(r.ix, from, to.Arch) // a bare version means that of the same architecture
	}
	log, err := query.Changelog(r.Context(), r.ix, from, to.Name, o)
	if err != nil {
		return nil, err
	}
	if from == "" {
		from = nameOf(r.ix, log.From.Version, to.Arch)
	}
	losses, err := query.Missing(r.Context(), r.ix, from, to.Name, query.MissingOptions{Arch: o.Arch, Images: o.Images})
	if err != nil {
		return nil, err
	}
	return &comparison{
		Log: log, FromName: from, ToName: to.Name, Image: strings.Join(o.Images, ", "),
		Losses: losses, gaps: unitedGaps(log, losses),
	}, nil
}

// compare makes a comparison for a page.
func compare(r *request, to query.Release) (*comparison, error) {
	c, err := changesBetween(r, to)
	if err != nil {
		return nil, err
	}
	if c.Images, err = imageNames(r, c.FromName, c.ToName); err != nil {
		return nil, err
	}
	losses := report.Missing(c.Losses, r.links)
	losses.Blocks = slices.DeleteFunc(losses.Blocks, isGaps) // the page names them above, with the changelog's
	c.LossHeadline, c.LossReport = losses.Title.String(), r.htmlOf(losses)
	same := r.only("image", "asPublished")
	c.Downloads, c.Changes = c.downloads(same), distinctChanges(c.Sections)
	c.Swapped = address("/compare", same, "from", c.ToName, "to", c.FromName)
	for _, s := range c.Sections {
		p := part{Section: s, Repo: sourceURL(s.Source), Shown: s.Entries}
		if c.Changes > pageEntries && len(s.Entries) > partEntries && c.Image == "" {
			p.Shown, p.More = s.Entries[:partEntries], address("/compare", same, "from", c.FromName, "to", c.ToName, "image", s.Images[0])
		}
		c.Parts = append(c.Parts, p)
	}
	return c, nil
}

func isGaps(b document.Block) bool {
	notice, isNotice := b.(document.Notice)
	return isNotice && notice.ID == document.GapsID
}

// distinctChanges counts a change once, though two images with different ranges may both list it.
func distinctChanges(sections []query.Section) int {
	seen := map[query.Ref]bool{}
	for _, s := range sections {
		for _, e := range s.Entries {
			seen[query.Ref{Repo: sourceURL(s.Source), PR: e.PR, Commit: e.Commit, Title: e.Title}] = true
		}
	}
	return len(seen)
}

// Count words how many changes there are.
func (c *comparison) Count() string { return countOfChanges(c.Changes, len(c.Gaps) > 0) }

// unitedGaps lists each repository's gap once. Those of the losses are preferred, as
// they name releases, and their causes name no commit.
func unitedGaps(log *query.Log, losses *query.Losses) []query.Gap {
	gaps := slices.Clone(losses.Gaps)
	for _, gap := range log.Gaps {
		isListed := slices.ContainsFunc(losses.Gaps, func(listed query.Gap) bool {
			if gap.Repo == "" {
				return listed.Cause == gap.Cause
			}
			return listed.Repo == gap.Repo || listed.Repo == sourceURL(gap.Repo) || sharesImage(listed, gap)
		})
		if !isListed {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

func sharesImage(a, b query.Gap) bool {
	return slices.ContainsFunc(a.Images, func(image string) bool { return slices.Contains(b.Images, image) })
}

// imageNames returns the names of the images in any of some releases, in order.
func imageNames(r *request, releases ...string) (names []string, err error) {
	for _, name := range releases {
		position, err := query.Find(r.ix, name, r.text("arch"))
		if err != nil {
			return nil, err
		}
		release, err := r.ix.Release(position)
		if err != nil {
			return nil, err
		}
		for _, image := range release.Images {
			names = append(names, image.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Ref names an entry of the part as a change.
func (p part) Ref(e query.Entry) query.Ref {
	title := strings.TrimSuffix(e.Title, fmt.Sprintf(" (#%d)", e.PR)) // the number is shown beside it
	return query.Ref{Repo: p.Repo, PR: e.PR, Commit: e.Commit, Title: title}
}

// Range returns the page of the section's range of commits.
func (p part) Range() string { return fmt.Sprintf("%s/compare/%s...%s", p.Repo, p.From, p.To) }
