package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// news are the changes that TO has by ancestry and FROM has not. Across streams,
// FROM has some of them all the same, through backports.
type news struct {
	ix       *index.Index
	engine   fix.Engine
	from, to int

	changes []*index.Change // by repository, oldest first
	isNews  map[index.Node]bool
	// families has the changes that only one of the releases has, and all that are linked to those.
	families map[index.Node]*family
}

// A family is changes that are joined by links.
type family struct {
	// alike is set if all are whole copies of one another, and none was reverted.
	alike bool
	// inFrom is set if one of them is a change that only FROM has.
	inFrom bool
}

func newNews(ctx context.Context, ix *index.Index, from, to int) (*news, error) {
	repos, _, err := changesOnlyIn(ctx, ix, to, from)
	if err != nil {
		return nil, err
	}
	n := &news{
		ix: ix, engine: fix.New(ix, fix.TracksOf(ix, "")), from: from, to: to,
		changes: slices.Concat(repos...), isNews: map[index.Node]bool{}, families: map[index.Node]*family{},
	}
	for _, change := range n.changes {
		n.isNews[change.Node] = true
	}
	return n, n.followLinks()
}

func (n *news) followLinks() error {
	repos, err := n.ix.Only(n.from, n.to)
	if err != nil {
		return err
	}
	for _, node := range slices.Concat(repos...) {
		if err := n.join(node, &family{alike: true, inFrom: true}); err != nil {
			return err
		}
	}
	for _, change := range n.changes {
		if err := n.join(change.Node, &family{alike: true}); err != nil {
			return err
		}
	}
	return nil
}

// join puts a change into a family, with all that are linked to it, unless it has one.
func (n *news) join(node index.Node, f *family) error {
	if n.families[node] != nil {
		return nil
	}
	n.families[node] = f
	change, err := n.ix.Change(node)
	if change == nil {
		return err
	}
	f.alike = f.alike && isPlain(change)
	for _, link := range change.Links {
		if err := cmp.Or(n.join(link.By, f), n.join(link.Of, f)); err != nil {
			return err
		}
	}
	return nil
}

// isPlain reports whether a change has no part in a revert, and is all that it copies and no more.
func isPlain(c *index.Change) bool {
	isDoubtful := func(link index.Link) bool {
		differs := link.Partial || link.Adds || len(link.Omits) > 0
		isUnlikeItsOriginal := link.By == c.Node && differs
		return link.Revert || isUnlikeItsOriginal
	}
	return len(c.Undone) == 0 && !slices.ContainsFunc(c.Links, isDoubtful)
}

// plainlyNew reports whether TO has all of a change, and FROM nothing like it.
func (n *news) plainlyNew(c *index.Change) bool {
	return n.isNews[c.Node] && *n.families[c.Node] == family{alike: true}
}

// plainlyBackported reports whether TO has a change, and FROM a whole copy of it.
func (n *news) plainlyBackported(c *index.Change) bool {
	return n.isNews[c.Node] && *n.families[c.Node] == family{alike: true, inFrom: true}
}

// dropBackported takes the changes that FROM has through backports out of a changelog.
func dropBackported(ctx context.Context, ix *index.Index, log *Log, from, to int) error {
	n, err := newNews(ctx, ix, from, to)
	if err != nil {
		return err
	}
	had := map[string]bool{}
	for _, change := range n.changes {
		if !n.families[change.Node].inFrom {
			continue
		}
		f, err := n.engine.Commit(change.Node)
		if err != nil {
			return err
		}
		had[change.Commit.String()] = f.Status(from) == fix.Present
	}
	dropped := 0
	for i, s := range log.Sections {
		log.Sections[i].Entries = slices.DeleteFunc(s.Entries, func(e Entry) bool { return had[e.Commit] })
		dropped += len(s.Entries) - len(log.Sections[i].Entries)
	}
	log.Sections = slices.DeleteFunc(log.Sections, func(s Section) bool { return len(s.Entries)+s.Elided+s.Dropped == 0 })
	if dropped > 0 {
		log.Notes = append(log.Notes, fmt.Sprintf("Left out: %s that %s already has through backports.", english.Plural(dropped, "change", ""), log.From.Version))
	}
	return nil
}
