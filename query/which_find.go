package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
)

// nothing is the fix of a subject that the index does not have.
func (w *which) nothing() *fix.Fix { return &fix.Fix{Engine: w.engine} }

// issueOrCommit settles what seven digits are: a bug's number, unless nothing names it and a commit starts so.
func (w *which) issueOrCommit(id string) (Kind, error) {
	const shortHash = 7
	if len(id) != shortHash || strings.Contains(id, "-") {
		return Issue, nil
	}
	f, err := w.engine.Issue(id)
	if err != nil || len(f.Starts)+len(f.Mentions)+len(f.Listings) > 0 {
		return Issue, err
	}
	if nodes, err := w.ix.Commits(id); len(nodes) == 0 {
		return Issue, err
	}
	return Commit, nil
}

func (w *which) findPullRequest(name string, number int) (*fix.Fix, error) {
	repos, err := findRepos(w.ix, name)
	switch {
	case err != nil:
		return nil, err
	case len(repos) > 1:
		return nil, fmt.Errorf("repository %q is %w: name one of %s", name, ErrAmbiguous, strings.Join(repos, ", "))
	case len(repos) == 0:
		w.Query, w.repo = fmt.Sprint(name, "#", number), name
		w.NotSearched = "No indexed release has an image from a repository named " + name + ". "
		return w.nothing(), nil
	}
	_, short, _ := strings.Cut(repos[0], "/")
	w.Query, w.repo = fmt.Sprint(short, "#", number), repos[0]
	changes, err := w.ix.PullRequest(w.repo, number)
	if len(changes) == 0 {
		return w.nothing(), err
	}
	// The others are a fork's upstream's, or a published changelog's account of the same.
	own := slices.MaxFunc(changes, func(a, b *index.Change) int { return cmp.Or(a.PR-b.PR, a.Merged.Compare(b.Merged)) })
	var merges []index.Node
	for _, change := range changes {
		if change.Title == own.Title {
			merges = append(merges, change.Node)
		} else {
			w.SameNumber = append(w.SameNumber, refOf(change))
		}
	}
	return w.engine.PullRequest(merges)
}

// findRepos returns the repositories whose names end in a name, or are a URL's.
func findRepos(ix *index.Index, name string) (names []string, err error) {
	repos, err := ix.Repos()
	name = strings.Trim(strings.ToLower(strings.TrimSpace(name)), "/")
	if full := release.RepoName(name); full != "" {
		name = full
	}
	for _, repo := range repos {
		if strings.HasSuffix("/"+strings.ToLower(repo.Name), "/"+name) {
			names = append(names, repo.Name)
		}
	}
	return names, err
}

// findCommit also makes the commit itself the first match.
func (w *which) findCommit(prefix string) (*fix.Fix, error) {
	nodes, err := w.ix.Commits(prefix)
	if len(nodes) == 0 {
		return w.nothing(), err
	}
	var hashes []string
	for _, node := range nodes {
		commit, _, err := w.ix.Commit(node)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(hashes, commit.Hash.String()) {
			hashes = append(hashes, commit.Hash.String())
		}
	}
	if len(hashes) > 1 {
		return nil, fmt.Errorf("commit %s is %w: name one of %s", prefix, ErrAmbiguous, strings.Join(hashes, ", "))
	}
	f, err := w.engine.Commit(nodes[0])
	if err != nil {
		return nil, err
	}
	m, err := w.commitMatch(nodes[0], f.Starts)
	m.Via, m.Evidence = "commit", "the commit itself"
	w.Query, w.Title, w.Matches = m.Commit, m.Title, []Match{m}
	return f, err
}

// commitMatch describes a commit, with the first of the pull requests that brought it in.
func (w *which) commitMatch(node index.Node, owners []fix.Start) (Match, error) {
	reach, err := w.ix.Reach(node)
	if err != nil {
		return Match{}, err
	}
	change, err := w.ix.Change(node)
	if err != nil {
		return Match{}, err
	}
	if change != nil {
		return matchOf(w.ix, w.engine.Tracks, change, reach), nil
	}
	commit, repo, err := w.ix.Commit(node)
	inner := &index.Change{Repo: repo, Commit: commit.Hash, Merged: commit.Time}
	_, inner.Title = commit.PullRequest()
	if len(owners) > 0 {
		inner.PR, inner.Branch = owners[0].Change.PR, owners[0].Change.Branch
	}
	m := matchOf(w.ix, w.engine.Tracks, inner, reach)
	m.PartOfPR = m.PR != 0
	return m, err
}
