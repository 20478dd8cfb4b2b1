package query

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
)

// Ref names a change.
type Ref struct {
	Repo   string `json:"repo"`             // a URL
	PR     int    `json:"pr,omitempty"`     // 0 if it came without a pull request
	Commit string `json:"commit,omitempty"` // empty if it is known from a published changelog
	Title  string `json:"title"`

	onDefault bool
}

func refOf(c *index.Change) Ref {
	ref := Ref{Repo: repoURL(c.Repo), PR: c.PR, Title: c.Title, onDefault: c.Branch.Default}
	if c.Commit != (index.Hash{}) {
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

// Label returns "#12" for a pull request, and else the commit's first digits.
func (r Ref) Label() string {
	if r.PR != 0 {
		return fmt.Sprint("#", r.PR)
	}
	return r.Commit[:min(len(r.Commit), 8)]
}

// URL returns the page of the pull request, or else of the commit.
func (r Ref) URL() string {
	if r.PR != 0 {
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

// A seed is a change that answers a question directly.
type seed struct {
	change        *index.Change
	focus         index.Node
	via, evidence string
	topic         uint32 // if not zero, copies of one commit share it
}

// oneCommit is the topic of seeds that all brought in the very same commit.
const oneCommit = 1

// withTwins adds the seeds' changes in other repositories, whose links differ.
func (t *tracer) withTwins(seeds []seed) ([]seed, error) {
	all := slices.Clone(seeds)
	for _, s := range seeds {
		twins, err := t.ix.Twins(s.change.Node)
		for i := 0; i < len(twins) && err == nil && s.focus == (index.Node{}); i++ {
			if s.change, err = t.change(twins[i]); s.change != nil {
				all = append(all, s)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// assemble traces seeds into one fix, which is yet to be located.
func (t *tracer) assemble(seeds []seed) (f fix, err error) {
	if seeds, err = t.withTwins(seeds); err != nil {
		return nil, err
	}
	topics := map[uint32]*part{}
	for _, s := range seeds {
		if slices.ContainsFunc(f, func(p *part) bool { return p.accountsFor(s) }) {
			continue
		}
		parts, err := t.trace(s.change, s.focus)
		if err != nil {
			return nil, err
		}
		for _, p := range parts {
			for _, e := range p.events {
				if e.parent == nil {
					e.evidence = s.evidence
				}
			}
			// Each rebase of a fork brings its patches again. They are the same part.
			if old := topics[s.topic]; old != nil && s.via == "commit" && old.root.change.Repo == s.change.Repo &&
				(s.topic == oneCommit || s.change.Bulk || old.root.change.Bulk) {
				old.absorb(p)
			} else if i := slices.IndexFunc(f, func(old *part) bool { return old.root.sameAs(p.root) }); i >= 0 {
				f[i].absorb(p)
			} else if f = append(f, p); s.topic != 0 && old == nil {
				topics[s.topic] = p
			}
		}
	}
	return f, nil
}

// accountsFor reports whether a change that names the fix needs no part of its
// own: it carries this one and no more, or says that it reverts.
func (p *part) accountsFor(s seed) bool {
	return slices.ContainsFunc(p.events, func(e *event) bool {
		takesIn := !e.focused() || e.focus == s.focus
		if s.focus == (index.Node{}) {
			takesIn = !e.narrowed && !e.focused()
		}
		return e.change.Node == s.change.Node && (s.change.Revert || !e.undoes && !e.partial && takesIn)
	})
}

func (p *part) absorb(other *part) {
	p.events = append(p.events, other.events...)
	slices.SortStableFunc(p.events, func(a, b *event) int { return cmp.Or(compareEvents(a, b), cmp.Compare(b.strength(), a.strength())) })
	p.events = slices.CompactFunc(p.events, func(a, b *event) bool { return compareEvents(a, b) == 0 })
}

// matches lists the fix's changes, oldest first. One that several repositories
// hold is listed once.
func (f fix) matches(ix *index.Index, all tracks, seeds []seed) []Match {
	matches := []Match{}
	for _, p := range f {
		for _, e := range p.events {
			m := matchOf(ix, all, e.change, e.reach)
			m.Via, m.Evidence, m.Partial, m.Undoes = e.via(), e.explain(), e.partial, e.undoes
			if i := slices.IndexFunc(seeds, func(s seed) bool { return s.change.Node == e.change.Node }); i >= 0 && e.parent == nil {
				m.Via = seeds[i].via
			}
			if !slices.ContainsFunc(matches, func(old Match) bool { return old.Ref == m.Ref || m.Commit != "" && old.Commit == m.Commit }) {
				matches = append(matches, m)
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Merged.Compare(b.Merged) })
	return matches
}

func matchOf(ix *index.Index, all tracks, c *index.Change, reach *index.Reach) Match {
	return Match{Ref: refOf(c), Issues: issuesOf(c), Branch: c.Branch.Name, Merged: c.Merged, Releases: firstReleases(ix, all, reach)}
}

// issuesOf returns the ids that a change fixes; of a rebase, not its commits'.
func issuesOf(c *index.Change) []string {
	issues := []string{}
	for _, m := range c.Mentions {
		if m.Fix && (!c.Bulk || m.Place != "commit") && !slices.Contains(issues, m.ID) {
			issues = append(issues, m.ID)
		}
	}
	return issues
}

func firstReleases(ix *index.Index, all tracks, reach *index.Reach) []FirstRelease {
	found, best := []FirstRelease{}, 0
	for i, t := range all {
		at := slices.IndexFunc(t.releases, func(release int) bool { return reach.In[release] == index.Present })
		if i == 0 || all[i-1].stream != t.stream {
			best = -1
		}
		if at < 0 || best >= 0 && best <= t.releases[at] {
			continue
		}
		if best >= 0 { // another architecture got it later
			found = found[:len(found)-1]
		}
		best = t.releases[at]
		found = append(found, FirstRelease{t.stream.String(), ix.Releases()[best].Version})
	}
	return found
}

func (e *event) via() string {
	switch {
	case e.link == nil:
		return "commit"
	case e.undoes:
		return "revert"
	case e.link.Revert:
		return "restores"
	case e.link.Of == e.change.Node:
		return "original"
	case e.change.Branch == e.parent.change.Branch:
		return "restores"
	}
	return "backport"
}

// explain says in a few words why a change bears on the fix.
func (e *event) explain() string {
	text := e.evidence
	if e.link != nil {
		verb := "backport of"
		switch {
		case e.link.Revert:
			verb = "reverts"
		case e.via() == "original":
			verb = "original of"
		case e.via() == "restores":
			verb = "reapplies"
		}
		if text = fmt.Sprintf("%s %s (%s)", verb, refOf(e.parent.change).Label(), e.link.Evidence); e.partial {
			text += ", in part"
		}
	}
	if e.void() {
		text += ", and reverted it"
	}
	if published := e.change.Published; published.To != "" {
		text += fmt.Sprintf(", in the published changelog from %s to %s", published.From, published.To)
	}
	return text
}

func (e *event) landing(release int) Landing {
	return Landing{refOf(e.change), e.reach.Images(release), e.explain()}
}
