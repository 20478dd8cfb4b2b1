package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
)

// Ref names a change.
type Ref struct {
	Repo   string `json:"repo"`             // a URL
	PR     int    `json:"pr,omitempty"`     // 0 if it came without a pull request
	Commit string `json:"commit,omitempty"` // empty if it is known from a published changelog
	Title  string `json:"title"`
	// PartOfPR is set if only the commit is meant, and PR is the pull request that brought it in.
	PartOfPR bool `json:"partOfPR,omitempty"`
}

func refOf(c *index.Change) Ref {
	ref := Ref{Repo: repoURL(c.Repo), PR: c.PR, Title: c.Title}
	if c.Commit != (git.Hash{}) {
		ref.Commit = c.Commit.String()
	}
	return ref
}

// commitRef names one commit of a change.
func commitRef(ix *index.Index, node index.Node) (Ref, error) {
	commit, repo, err := ix.Commit(node)
	if err != nil {
		return Ref{}, err
	}
	_, title := commit.PullRequest()
	return Ref{Repo: repoURL(repo), Commit: commit.Hash.String(), Title: title}, nil
}

func (r Ref) isPullRequest() bool { return r.PR != 0 && !r.PartOfPR }

// Name returns ORG/REPO#12, or ORG/REPO@COMMIT. [Which] takes it for the same change.
func (r Ref) Name() string {
	repo := r.Repo
	if parts := strings.SplitN(repo, "/", 4); len(parts) == 4 {
		repo = parts[3] // what follows https://HOST/
	}
	switch {
	case r.isPullRequest():
		return repo + r.Label()
	case r.Commit == "":
		return r.Title
	case repo == "":
		return r.Label()
	}
	return repo + "@" + r.Label()
}

// Label returns "#12" for a pull request, and else the commit's first digits.
func (r Ref) Label() string {
	if r.isPullRequest() {
		return fmt.Sprint("#", r.PR)
	}
	return r.Commit[:min(len(r.Commit), 8)]
}

// URL returns the page of the pull request, or else of the commit.
func (r Ref) URL() string {
	if r.isPullRequest() {
		return fmt.Sprint(r.Repo, "/pull/", r.PR)
	}
	return r.Repo + "/commit/" + r.Commit
}

// Match is a change that bears on a question.
type Match struct {
	Ref
	Issues []string  `json:"issues"`           // the ids that it fixes
	Branch string    `json:"branch,omitempty"` // that it was merged into
	Merged time.Time `json:"merged,omitzero"`
	// Via is how it was found. It names the id in its "title", its "branch" or a
	// "commit", or is the "pr", "commit", "image" or "words" asked for; or it is
	// the "original", a "backport" or a "revert" of such a change, or "restores" one.
	Via      string `json:"via"`
	Evidence string `json:"evidence"`
	Partial  bool   `json:"partial,omitempty"` // it brings or undoes only some of the fix
	// Undoes says that it takes the fix away, so that Releases are those without it.
	Undoes bool `json:"undoes,omitempty"`
	// Releases is pure ancestry: per stream, the first release that contains it.
	Releases []FirstRelease `json:"releases"`
}

// FirstRelease is the first indexed release of a stream that contains a commit.
type FirstRelease struct {
	Stream string `json:"stream"`
	First  string `json:"first"`
}

// matchesOf lists the changes of some fixes, oldest first. One that several
// fixes or repositories hold is listed once, as the first has it.
func matchesOf(ix *index.Index, fixes ...*fix.Fix) []Match {
	var effects []*fix.Effect
	for _, f := range fixes {
		effects = append(effects, f.Effects()...)
	}
	matches := []Match{}
	for _, e := range fix.Distinct(effects) {
		m := matchOf(ix, fixes[0].Tracks, e.Change, e.Reach)
		m.Via, m.Evidence, m.Partial, m.Undoes = e.Via(), e.Evidence(), e.Partial, e.Undoes
		matches = append(matches, m)
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Merged.Compare(b.Merged) })
	return matches
}

func matchOf(ix *index.Index, all fix.Tracks, c *index.Change, reach *index.Reach) Match {
	return Match{Ref: refOf(c), Issues: c.Fixes(), Branch: c.Branch.Name, Merged: c.Merged, Releases: firstReleases(ix, all, reach)}
}

// firstReleases returns each stream's first release, of any architecture, that has a commit.
func firstReleases(ix *index.Index, all fix.Tracks, reach *index.Reach) []FirstRelease {
	first := map[release.Stream]int{}
	for _, t := range all {
		at := slices.IndexFunc(t.Releases, func(release int) bool { return reach.In[release] == index.Present })
		if at < 0 {
			continue
		}
		if other, found := first[t.Stream]; !found || t.Releases[at] < other {
			first[t.Stream] = t.Releases[at]
		}
	}
	found := []FirstRelease{}
	for _, stream := range ix.Streams() {
		if release, ok := first[stream.Stream]; ok {
			found = append(found, FirstRelease{stream.String(), ix.Releases()[release].Version})
		}
	}
	return found
}
