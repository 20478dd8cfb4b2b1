package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/parallel"
	"github.com/reldex/reldex/query/internal/plan"
)

// BugList is the answer of [Bugs].
type BugList struct {
	From, To string
	IDs      []string // Bugzilla numbers and the keys of Jira's bug projects, sorted as text
	Gaps     []Gap
	// Notes tell of the images that moved to an unrelated history, all of whose bugs are
	// listed, and of the bugs that are left out as disputed. They say so if the pair is reversed.
	Notes []string
	// Details has an entry for each of IDs. [BugList.Describe] fills it in.
	Details []Bug

	from, to int               // the positions of the releases
	titles   map[string]string // of the changelog's entries, by bug
}

// Bug is a bug of a [BugList], and how TO stands to its fix.
type Bug struct {
	ID string
	// Title is that of the changelog's entry for it. It is empty if only the vendor lists the bug.
	Title string
	Note  *Note // what the release notes say of it
	In    *In
}

// Bugs lists the bugs of [ChangelogBugs], and those that only an erratum or the release
// notes list as fixed between the releases. The vendor names no image, so o.Images leaves those out.
func Bugs(ctx context.Context, ix *index.Index, from, to string, o ChangelogOptions) (*BugList, error) {
	list, err := ChangelogBugs(ctx, ix, from, to, o)
	if err != nil || len(o.Images) > 0 {
		return list, err
	}
	return list, list.addListed(ctx, ix)
}

// ChangelogBugs lists the bugs that a changelog's entries are led by, as `oc adm release
// info --bugs --skip-bug-check` does. With o.Complete it lists those that stand
// anywhere in a title, of changes that have not been reverted.
func ChangelogBugs(ctx context.Context, ix *index.Index, from, to string, o ChangelogOptions) (*BugList, error) {
	log, err := Changelog(ctx, ix, from, to, o)
	if err != nil {
		return nil, err
	}
	list := &BugList{From: log.From.Version, To: log.To.Version, Gaps: log.Gaps, titles: map[string]string{}}
	if list.from, list.to, err = naming.FindPair(ix, from, to, o.Arch); err != nil {
		return nil, err
	}
	for _, section := range log.Sections {
		for _, entry := range section.Entries {
			for _, id := range log.Issues(entry) {
				if isBug(id) && entry.Reverted == nil {
					list.titles[id] = entry.Title // entries come newest first, and the oldest is the best
				}
			}
		}
	}
	list.IDs = slices.Sorted(maps.Keys(list.titles))
	list.Notes = slices.DeleteFunc(log.Notes, func(note string) bool { return !strings.HasSuffix(note, unrelatedNote) })
	if log.Reversed {
		list.Notes = append(list.Notes, Reversal(list.From, list.To))
	}
	return list, nil
}

// addListed adds the bugs that the vendor lists, if [Which] says that TO has their fixes and FROM has not.
func (list *BugList) addListed(ctx context.Context, ix *index.Index) error {
	engine := fix.New(ix, fix.TracksOf(ix, ""))
	listed, err := engine.ListedBetween(list.From, list.To)
	if err != nil {
		return err
	}
	listed = slices.DeleteFunc(listed, func(id string) bool { return !isBug(id) || slices.Contains(list.IDs, id) })
	outcomes, err := parallel.Map(ctx, listed, func(id string) (plan.Outcome, error) { return plan.OutcomeOf(engine, id, list.from, list.to) })
	var disputed []string
	for i, o := range outcomes {
		switch {
		case o.IsGain():
			list.IDs = append(list.IDs, listed[i])
		case o.Disputed:
			disputed = append(disputed, listed[i])
		}
	}
	slices.Sort(list.IDs)
	if len(disputed) > 0 {
		list.Notes = append(list.Notes, fmt.Sprintf("Left out, as the vendor lists them but other evidence disputes that %s has their fixes: %s.", list.To, strings.Join(disputed, ", ")))
	}
	return err
}

// Describe gives each bug its title, its release note, and the answer of [Which] for TO.
func (list *BugList) Describe(ctx context.Context, ix *index.Index) (err error) {
	engine := fix.New(ix, fix.TracksOf(ix, ""))
	guide := advice.New(ix, engine.Tracks, list.to)
	list.Details, err = parallel.Map(ctx, list.IDs, func(id string) (Bug, error) {
		bug := Bug{ID: id, Title: list.titles[id]}
		f, err := engine.Issue(id)
		if err != nil {
			return bug, err
		}
		if bug.Note, err = firstNoteOf(ix, f.Bugs(id)); err != nil {
			return bug, err
		}
		bug.In, err = inOf(ix, f, guide)
		return bug, err
	})
	return err
}

func isBug(id string) bool { return index.KindOfID(id).IsBug() }

func isCVE(id string) bool { return index.KindOfID(id).IsVulnerability() }
