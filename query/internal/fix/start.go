package fix

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index"
)

// A Start is a change that answers a question directly.
type Start struct {
	Change   *index.Change
	Via      string // "title", "branch", "commit", or the kind of thing that was asked for
	Evidence string // the same, in words

	id       string     // the id that it names, if one was asked about
	commit   index.Node // the one commit of it that matters, if only one does
	topic    uint32     // equal for copies of that commit; see index.Mention
	asked    bool       // that commit is the very one that was asked about
	followUp bool       // it names not the id that was asked about, but a backport's
}

// Issue finds the fix for an id. If nothing fixes the id, it has no parts.
func (e Engine) Issue(id string) (*Fix, error) {
	t := newTracer(e.ix)
	f, err := e.traceIssue(t, id)
	if err != nil {
		return nil, err
	}
	if err := f.readVendorsWord(); err != nil {
		return nil, err
	}
	return f, f.findReleases(t)
}

func (e Engine) traceIssue(t *tracer, id string) (f *Fix, err error) {
	f = &Fix{Engine: e, id: id, vulnerability: index.KindOfID(id).IsVulnerability()}
	if f.Starts, f.Mentions, err = t.naming(id); err != nil {
		return nil, err
	}
	if err := f.traceParts(t); err != nil {
		return nil, err
	}
	followUps, err := f.followUps(t, id)
	if len(followUps) == 0 {
		return f, err
	}
	f.Starts = append(f.Starts, followUps...)
	return f, f.traceParts(t)
}

// Commit finds the fix that a commit is, in every repository that holds it.
func (e Engine) Commit(node index.Node) (*Fix, error) {
	return e.commits([]index.Node{node}, "commit", "the commit itself")
}

// PullRequest finds the fix that a pull request is, given each commit that merged it.
func (e Engine) PullRequest(merges []index.Node) (*Fix, error) {
	return e.commits(merges, "pr", "the pull request itself")
}

func (e Engine) commits(nodes []index.Node, via, evidence string) (*Fix, error) {
	t, f := newTracer(e.ix), &Fix{Engine: e}
	all := slices.Clone(nodes)
	for _, node := range nodes {
		twins, err := e.ix.Twins(node)
		if err != nil {
			return nil, err
		}
		all = append(all, twins...)
	}
	for _, node := range slices.SortedFunc(slices.Values(all), index.Node.Compare) {
		owners, err := e.ix.Owners(node)
		if err != nil {
			return nil, err
		}
		for _, owner := range owners {
			start := Start{Via: "commit", Evidence: "brought the commit in", commit: node, asked: true}
			if owner == node {
				start = Start{Via: via, Evidence: evidence}
			}
			if start.Change, err = t.change(owner); err != nil {
				return nil, err
			}
			f.Starts = append(f.Starts, start)
		}
	}
	return f, f.assemble(t)
}

// Title returns the title of the change that answers the question most directly:
// one whose title names the id, and of those an original before its backports.
func (f *Fix) Title() string {
	if len(f.Starts) == 0 {
		return ""
	}
	distance := func(s Start) (steps int) {
		if s.followUp {
			steps += 4
		}
		if s.Via != "title" {
			steps += 2
		}
		if !isOwnWork(s.Change) {
			steps++
		}
		return steps
	}
	return slices.MinFunc(f.Starts, func(a, b Start) int {
		return cmp.Or(distance(a)-distance(b), a.Change.Merged.Compare(b.Change.Merged))
	}).Change.Title
}

// naming returns the changes that fix an id, and those that only mention it.
func (t *tracer) naming(id string) (fixes, mentions []Start, err error) {
	changes, err := t.ix.Naming(id)
	for _, change := range changes {
		change, err := t.change(change.Node)
		if err != nil {
			return nil, nil, err
		}
		for _, m := range change.Mentions {
			switch {
			case m.ID != id:
			case m.Fix:
				fixes = append(fixes, startAt(change, m, "named in "))
			default:
				mentions = append(mentions, startAt(change, m, "mentioned in "))
			}
		}
	}
	return fixes, mentions, err
}

func startAt(change *index.Change, m index.Mention, verb string) Start {
	s := Start{Change: change, Via: m.Place, Evidence: verb + "a commit", id: m.ID, topic: m.Topic}
	switch {
	case m.Place == "title":
		s.Evidence = verb + "its title"
	case m.Place == "branch":
		s.Evidence = verb + "its branch, " + change.Head
	case m.Commit != change.Node: // a squash has no other commits to tell it from
		s.commit = m.Commit
	}
	return s
}

// followUps finds what else a backport's own bug needed. Say OCPBUGS-1 is
// backported as OCPBUGS-2, and a second change on that branch also fixes
// OCPBUGS-2: that branch does not have the fix without it.
func (f *Fix) followUps(t *tracer, id string) (starts []Start, err error) {
	asked := []string{id}
	for _, e := range f.Effects() {
		bug, ok := SoleBug(e.Change)
		if !ok || !e.isBackportOfKnownExtent() || slices.Contains(asked, bug) {
			continue
		}
		asked = append(asked, bug)
		others, _, err := t.naming(bug)
		if err != nil {
			return nil, err
		}
		for _, s := range others {
			if s.Via == "title" && s.Change.Branch == e.Change.Branch && isOwnWork(s.Change) {
				s.Evidence, s.followUp = "also fixes "+bug+", the bug of "+Label(e.Change), true
				starts = append(starts, s)
			}
		}
	}
	return starts, nil
}

// isOwnWork reports whether a change neither copies nor reverts another.
func isOwnWork(c *index.Change) bool {
	return !slices.ContainsFunc(c.Links, func(l index.Link) bool { return l.By == c.Node })
}

// SoleBug returns the bug that a change's title says it fixes, if there is just one.
func SoleBug(c *index.Change) (id string, ok bool) {
	for _, m := range c.Mentions {
		if m.Fix && m.Place == "title" && index.KindOfID(m.ID).IsBug() {
			id, ok = m.ID, id == ""
		}
	}
	return id, ok
}

// withTwins adds the same changes in other repositories, whose links may differ.
func (t *tracer) withTwins(starts []Start) ([]Start, error) {
	all := slices.Clone(starts)
	for _, s := range starts {
		if s.commit != (index.Node{}) {
			continue
		}
		twins, err := t.ix.Twins(s.Change.Node)
		if err != nil {
			return nil, err
		}
		for _, twin := range twins {
			if s.Change, err = t.change(twin); err != nil {
				return nil, err
			}
			if s.Change != nil {
				all = append(all, s)
			}
		}
	}
	return all, nil
}

// accountedForBy reports whether a start needs no part of its own, as it only
// carries a part that is known already, or reverts it.
func (s Start) accountedForBy(p *Part) bool {
	i := slices.IndexFunc(p.Effects, func(e *Effect) bool { return e.Change.Node == s.Change.Node })
	if i < 0 {
		return false
	}
	switch e := p.Effects[i]; {
	case s.Change.Revert:
		return true
	case e.Undoes, e.Partial:
		return false
	case s.commit == index.Node{}: // all of the change matters
		return !e.narrowed && !e.isOneCommit()
	default:
		return !e.isOneCommit() || e.commit == s.commit
	}
}

// bringsAgain reports whether a start brings the very commit that a part was
// traced from, or a copy of it. Each rebase of a fork brings its patches again.
func (s Start) bringsAgain(p *Part) bool {
	first := p.Original.Start
	switch {
	case s.Via != "commit", p.Repo() != s.Change.Repo:
		return false
	case s.asked:
		return first.Change.Node != s.Change.Node
	}
	byRebase := s.Change.Bulk || p.Original.Change.Bulk
	return byRebase && s.topic != 0 && s.topic == first.topic
}
