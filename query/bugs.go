package query

import (
	"context"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

// BugList is the answer of [Bugs].
type BugList struct {
	IDs  []string // Bugzilla numbers and the keys of Jira's bug projects, sorted as text
	Gaps []Gap
	// Notes tell of the images that moved to an unrelated history, all of whose bugs
	// are listed, and say so if the pair is reversed.
	Notes []string
	// Described has, by id, what the release notes say of the bugs. See [BugList.Describe].
	Described map[string]*Note
}

// Describe looks the bugs up in the release notes.
func (list *BugList) Describe(ctx context.Context, ix *index.Index) (err error) {
	list.Described, err = describe(ctx, ix, list.IDs)
	return err
}

// Bugs lists the bugs that a changelog's entries are led by, as `oc adm release
// info --bugs --skip-bug-check` does. With o.Complete it lists those that stand
// anywhere in a title, of changes that have not been reverted.
func Bugs(ctx context.Context, ix *index.Index, from, to string, o ChangelogOptions) (*BugList, error) {
	log, err := Changelog(ctx, ix, from, to, o)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, section := range log.Sections {
		for _, entry := range section.Entries {
			if entry.Reverted == nil {
				ids = append(ids, log.Issues(entry)...)
			}
		}
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !isBug(id) })
	slices.Sort(ids)
	notes := slices.DeleteFunc(log.Notes, func(note string) bool { return !strings.HasSuffix(note, unrelatedNote) })
	if log.Reversed {
		notes = append(notes, Reversal(log.From.Version, log.To.Version))
	}
	return &BugList{IDs: slices.Compact(ids), Gaps: log.Gaps, Notes: notes}, nil
}

func isBug(id string) bool { return index.KindOfID(id).IsBug() }

func isCVE(id string) bool { return index.KindOfID(id).IsVulnerability() }

// Issues returns the ids that the log links for an entry: those that lead its
// title and, if the log is complete, those within it.
func (log *Log) Issues(e Entry) []string {
	ids := slices.Clip(e.Issues)
	if log.Complete {
		for _, issue := range index.FindIssues(e.Title) {
			ids = append(ids, issue.ID)
		}
	}
	return ids
}
