package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

// seedsNaming returns the changes that fix an id, and those that only mention it.
func (t *tracer) seedsNaming(id string) (fixes, mentions []seed, err error) {
	changes, err := t.ix.Naming(id)
	for _, c := range changes {
		if known := t.changes[c.Node]; known != nil {
			c = known // parts compare changes by identity
		}
		t.changes[c.Node] = c
		for _, m := range c.Mentions {
			if m.ID == id && m.Fix {
				fixes = append(fixes, seedOf(c, m, "named in "))
			} else if m.ID == id {
				mentions = append(mentions, seedOf(c, m, "mentioned in "))
			}
		}
	}
	return fixes, mentions, err
}

func seedOf(c *index.Change, m index.Mention, verb string) seed {
	s := seed{change: c, via: m.Place, topic: m.Topic, evidence: verb + "a commit"}
	switch {
	case m.Place == "title":
		s.evidence = verb + "its title"
	case m.Place == "branch":
		s.evidence = verb + "its branch, " + c.Head
	case m.Commit != c.Node: // a squash has no other commits to tell it from
		s.focus = m.Commit
	}
	return s
}

func (w *which) seedIssue(id string) (err error) {
	var mentions []seed
	if w.seeds, mentions, err = w.seedsNaming(id); err != nil {
		return err
	}
	if len(w.seeds)+len(mentions) == 0 && len(id) == 7 && isHex(id) { // seven digits can also start a commit
		if nodes, err := w.ix.Commits(id); err != nil || len(nodes) == 0 {
			return err
		}
		w.Kind = Commit
		return w.seedCommit(id)
	}
	for _, s := range mentions {
		reach, err := w.reach(s.change.Node)
		if err != nil {
			return err
		}
		mention := matchOf(w.ix, w.tracks, s.change, reach)
		mention.Via, mention.Evidence = s.via, s.evidence
		w.Mentions = append(w.Mentions, mention)
	}
	return nil
}

// addFollowUps adds what a backport's own bug needed besides, on that branch alone.
func (w *which) addFollowUps(f fix) (fix, error) {
	asked, count := []string{w.Query}, len(w.seeds)
	for _, p := range f {
		for _, e := range p.events {
			id, ok := soleFix(e.change, isBug)
			if !ok || e.undoes || e.partial && e.cut == nil || e.change.Branch.Default || slices.Contains(asked, id) {
				continue
			}
			asked = append(asked, id)
			others, _, err := w.seedsNaming(id)
			if err != nil {
				return nil, err
			}
			for _, s := range others {
				if s.via == "title" && s.change.Branch == e.change.Branch && !slices.ContainsFunc(s.change.Links, func(l index.Link) bool { return l.By == s.change.Node }) {
					s.evidence = "also fixes " + id + ", the bug of " + refOf(e.change).Label()
					w.seeds = append(w.seeds, s)
				}
			}
		}
	}
	if len(w.seeds) == count {
		return f, nil
	}
	return w.assemble(w.seeds)
}

// soleFix returns the id of some kind that a change's title names, if there is just one.
func soleFix(c *index.Change, isKind func(id string) bool) (id string, ok bool) {
	for _, m := range c.Mentions {
		if m.Fix && m.Place == "title" && isKind(m.ID) {
			id, ok = m.ID, id == ""
		}
	}
	return id, ok
}

func (w *which) seedPullRequest(name string, number int) error {
	repos, err := findRepos(w.ix, name)
	if err != nil {
		return err
	}
	if len(repos) > 1 {
		return fmt.Errorf("repository %q is %w: name one of %s", name, ErrAmbiguous, strings.Join(repos, ", "))
	}
	if w.Query, w.repo = fmt.Sprint(name, "#", number), name; len(repos) == 0 {
		w.NotSearched = "No indexed release has an image from a repository named " + name + ". "
		return nil
	}
	_, short, _ := strings.Cut(repos[0], "/")
	w.Query, w.repo = fmt.Sprint(short, "#", number), repos[0]
	changes, err := w.ix.PullRequest(w.repo, number)
	if slices.ContainsFunc(changes, func(c *index.Change) bool { return c.Title != changes[0].Title }) {
		var names []string
		for _, c := range changes {
			names = append(names, fmt.Sprintf("%.12s (%s)", refOf(c).Commit, c.Title))
		}
		// A fork's history also holds the pull requests of its upstream.
		return fmt.Errorf("%s is %w, for several merges have that number: name one of the commits %s", w.Query, ErrAmbiguous, strings.Join(names, ", "))
	}
	for _, c := range changes {
		w.changes[c.Node], w.seeds = c, append(w.seeds, seed{change: c, via: "pr", evidence: "the pull request itself"})
	}
	return err
}

// findRepos returns the repositories whose names end in a name, or are a URL's.
func findRepos(ix *index.Index, name string) (names []string, err error) {
	repos, err := ix.Repos()
	name = strings.Trim(strings.ToLower(strings.TrimSpace(name)), "/")
	if full := index.RepoName(name); full != "" {
		name = full
	}
	for _, repo := range repos {
		if strings.HasSuffix("/"+strings.ToLower(repo.Name), "/"+name) {
			names = append(names, repo.Name)
		}
	}
	return names, err
}

// seedCommit makes the commit itself the first match, and the changes that
// brought it in the seeds.
func (w *which) seedCommit(prefix string) error {
	nodes, err := w.ix.Commits(prefix)
	if err != nil {
		return err
	}
	var hashes []string
	for _, node := range nodes {
		commit, _, err := w.ix.Commit(node)
		if err != nil {
			return err
		}
		if !slices.Contains(hashes, commit.Hash.String()) {
			hashes = append(hashes, commit.Hash.String())
		}
	}
	if len(hashes) > 1 {
		return fmt.Errorf("commit %s is %w: name one of %s", prefix, ErrAmbiguous, strings.Join(hashes, ", "))
	}
	for _, node := range nodes {
		seeds, err := w.seedsOf(node, "commit", "the commit itself", "brought the commit in")
		if err != nil {
			return err
		}
		w.seeds = append(w.seeds, seeds...)
	}
	if len(nodes) == 0 {
		return nil
	}
	m, err := w.commitMatch(nodes[0])
	m.Via, m.Evidence = "commit", "the commit itself"
	w.Query, w.Matches = m.Commit, []Match{m}
	return err
}

// seedsOf returns the changes that brought a commit in. They are one part.
func (t *tracer) seedsOf(node index.Node, via, itself, brought string) (seeds []seed, err error) {
	if change, err := t.change(node); err != nil {
		return nil, err
	} else if change != nil && via != "commit" {
		return []seed{{change: change, via: via, evidence: itself}}, nil
	}
	owners, err := t.ix.Owners(node)
	for i := 0; i < len(owners) && err == nil; i++ {
		s := seed{focus: node, via: "commit", evidence: brought, topic: oneCommit}
		if owners[i] == node {
			s.focus, s.evidence = index.Node{}, itself
		}
		s.change, err = t.change(owners[i])
		seeds = append(seeds, s)
	}
	return seeds, err
}

// commitMatch describes a commit, with the pull request that first brought it in.
func (w *which) commitMatch(node index.Node) (Match, error) {
	reach, err := w.reach(node)
	if err != nil {
		return Match{}, err
	}
	if change, err := w.change(node); err != nil {
		return Match{}, err
	} else if change != nil {
		return matchOf(w.ix, w.tracks, change, reach), nil
	}
	commit, repo, err := w.ix.Commit(node)
	inner := &index.Change{Repo: repo, Commit: commit.Hash, Merged: commit.Time}
	if _, inner.Title = commit.PullRequest(); len(w.seeds) > 0 {
		inner.PR, inner.Branch = w.seeds[0].change.PR, w.seeds[0].change.Branch
	}
	return matchOf(w.ix, w.tracks, inner, reach), err
}
