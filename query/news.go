package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

// dropBackported takes the changes that FROM has through backports out of a changelog.
func dropBackported(ctx context.Context, ix *index.Index, log *Log, from, to int) error {
	engine := fix.New(ix, fix.TracksOf(ix, ""))
	repos, _, err := engine.ChangesOnlyIn(ctx, to, from)
	if err != nil {
		return err
	}
	linked := slices.DeleteFunc(slices.Concat(repos...), func(c *index.Change) bool { return len(c.Links) == 0 })
	inFrom, err := parallel.Map(ctx, linked, func(change *index.Change) (bool, error) {
		f, err := engine.Commit(change.Node)
		return err == nil && f.Status(from) == fix.Present, err
	})
	if err != nil {
		return err
	}
	had := map[string]bool{}
	for i, change := range linked {
		had[change.Commit.String()] = inFrom[i]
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
