package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/rpm"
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

// Log is the answer of [Changelog]. Package render prints it as oc does.
type Log struct {
	From, To   Endpoint
	Complete   bool
	Reversed   bool // To is older than From; a note says so
	Components []release.Component
	Gates      release.GateTable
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

// PackageChange is an RPM that differs between two releases: its Name, and its
// versions From and To. Where a release lacks it, that side is empty.
type PackageChange = rpm.Change

// Changelog says what changed between two releases, in either order. If from is
// empty, it is the release before to in its stream or, for a stream's first,
// the newest older release of the stream before.
func Changelog(ctx context.Context, ix *index.Index, from, to string, o ChangelogOptions) (*Log, error) {
	if o.Complete && o.AsPublished {
		return nil, fmt.Errorf("a changelog that is both complete and as published is %w", ErrInvalid)
	}
	start, end, err := naming.FindPair(ix, from, to, o.Arch)
	if err != nil {
		return nil, err
	}
	return changelogOf(ctx, ix, start, end, o)
}

// Changes counts the entries. One that two images list counts once.
func (log *Log) Changes() int {
	seen := map[Ref]bool{}
	for _, s := range log.Sections {
		for _, e := range s.Entries {
			seen[s.Ref(e)] = true
		}
	}
	return len(seen)
}

// Ref names an entry of the section as a change.
func (s Section) Ref(e Entry) Ref {
	return Ref{Repo: repoURL(release.RepoName(s.Source)), PR: e.PR, Commit: e.Commit, Title: e.Title}
}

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
