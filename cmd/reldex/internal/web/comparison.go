package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// A comparison is the changelog between two releases, and what the upgrade loses.
type comparison struct {
	*query.Log
	FromName, ToName string
	Losses           render.LossReport
	Parts            []part
	Changes          int
	Images           []string // that it can be narrowed to
	Image            string   // that it is narrowed to
	Markdown, JSON   string   // downloads
	Reversed         string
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

func compare(r *request, to query.Release) (*comparison, error) {
	o, err := r.changelogOptions()
	if err != nil {
		return nil, err
	}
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
	c := &comparison{Log: log, FromName: from, ToName: to.Name, Image: r.text("image")}
	losses, err := query.Missing(r.Context(), r.ix, from, to.Name, query.MissingOptions{Arch: o.Arch})
	if err != nil {
		return nil, err
	}
	c.Losses = render.LossesOf(losses)
	if c.Images, err = imageNames(r, from, to.Name); err != nil {
		return nil, err
	}

	same := r.only("image", "complete", "asPublished")
	c.Markdown = address("/api/v1/changelog", same, "from", from, "to", to.Name, "format", "markdown")
	c.JSON = address("/api/v1/changelog", same, "from", from, "to", to.Name)
	c.Reversed = address("/compare", same, "from", to.Name, "to", from)
	for _, s := range log.Sections {
		c.Changes += len(s.Entries)
	}
	for _, s := range log.Sections {
		p := part{Section: s, Repo: sourceURL(s.Source), Shown: s.Entries}
		if c.Changes > pageEntries && len(s.Entries) > partEntries && len(o.Images) == 0 {
			p.Shown, p.More = s.Entries[:partEntries], address("/compare", same, "from", from, "to", to.Name, "image", s.Images[0])
		}
		c.Parts = append(c.Parts, p)
	}
	return c, nil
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
