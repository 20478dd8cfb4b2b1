package index

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/ids"
	"github.com/reldex/reldex/index/internal/message"
)

// Node stands for a commit of one repository, or for an entry of a published
// changelog. It has meaning only to the [Index] that returned it. The zero Node
// stands for none.
type Node struct{ repo, n int32 }

// Compare orders nodes by repository, and within one puts ancestors first.
func (n Node) Compare(m Node) int { return cmp.Or(cmp.Compare(n.repo, m.repo), cmp.Compare(n.n, m.n)) }

// Change is what one step along a branch brought: a merged or squashed pull
// request, or a commit that came without one.
type Change struct {
	Node    Node
	Repo    string   // as [RepoName] gives it
	Commit  git.Hash // zero if it is known only from a published changelog
	PR      int      // 0 if it has none, or if its number now stands for another: see [Index.PullRequest]
	Title   string
	Head    string     // the branch that was merged
	Branch  git.Branch // the one it was merged into, without a tip; zero if none holds it
	Merged  time.Time
	Bulk    bool // it is a rebase or a sync, and no single piece of work
	Routine bool // it is a robot's, or only follows a dependency
	Revert  bool // its title says that it undoes something, or it has nothing but reverts
	Aside   bool // it names an id, but is for tests, documentation or logging
	// Adapted says of a backport that the commits of its own only fit those that it
	// copies to an older branch.
	Adapted  bool
	Mentions []Mention
	Links    []Link
	Undone   []Node // the commits that it brings in and reverts itself

	// Published has the versions of the changelog that is all that tells of it.
	Published struct{ From, To string }
}

// Fixes returns the ids that the change says it fixes. Those of a rebase's commits are left out.
func (c *Change) Fixes() []string {
	ids := []string{}
	for _, m := range c.Mentions {
		cameAlong := c.Bulk && m.Place == "commit"
		if m.Fix && !cameAlong && !slices.Contains(ids, m.ID) {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// Housekeeping reports whether the title says that nothing of the change ships:
// it is for tests, documentation, owners or builds.
func (c *Change) Housekeeping() bool { return message.IsHousekeeping(c.Title) }

// UpdatesDependency reports whether the title says that the change moves to another version of something.
func (c *Change) UpdatesDependency() bool { return message.UpdatesDependency(c.Title) }

// Mention is an id that a change names. Several commits that fix one id have one each.
type Mention struct {
	ID     string // a Jira key, a CVE or a Bugzilla number
	Place  string // "title", "branch" or "commit": the first of them that counts
	Fix    bool   // it is named as what the change fixes, not in passing
	Commit Node   // the commit that names it, if the place is "commit"
	Topic  uint32 // equal for mentions by copies of one commit
}

// Link says that one change carries another, or undoes it. Both hold the link.
type Link struct {
	By, Of   Node
	Revert   bool
	Evidence string
	// ByID and ByWords mark a backport that no commit or number vouches for: it only
	// names the same id as Of, or has the words of its title or its subjects.
	ByID, ByWords bool
	Partial       bool   // By covers only some of Of's commits
	Adds          bool   // By's fix is more than its originals, or other than Of
	Pairs         []Pair // the commits that are known to correspond
	// Omits are the commits of Of that a backport lacks, unless Of is a rebase. One
	// that passes for the same fix may have some, though it is not Partial.
	Omits []Node
}

// Pair is a commit of a link's By, and the commit of its Of that it copies or undoes.
type Pair struct{ By, Of Node }

// Change returns the change at a node, or nil if the node is a commit that a
// change brought in.
func (ix *Index) Change(node Node) (_ *Change, err error) {
	change, known := ix.recent.Get(node)
	if !known {
		if change, err = ix.readChange(node); change == nil {
			return nil, err
		}
		ix.recent.Add(node, change)
	}
	return new(*change), nil
}

// recentChanges is how many changes stay decoded. A question about two streams
// meets some thousands, each by several links.
const recentChanges = 8192

func (ix *Index) readChange(node Node) (*Change, error) {
	h, err := ix.historyOf(node)
	if err != nil {
		return nil, err
	}
	stored, err := h.Change(node.n)
	if stored == nil || err != nil {
		return nil, err
	}
	change := &Change{
		Node: node, Repo: h.name, PR: stored.PR, Title: stored.Title, Head: stored.Head,
		Branch: git.Branch{Name: stored.Branch, Default: stored.Default},
		Bulk:   stored.Size > derive.Bulk, Routine: stored.Routine, Revert: stored.Revert, Aside: stored.Aside,
		Adapted: stored.Adapted, Undone: h.nodes(stored.Undone),
	}
	change.Published.From, change.Published.To = stored.From, stored.To
	if !h.IsStandIn(node.n) {
		change.Commit = stored.Hash
		if change.PR, err = h.ownNumber(node.n, stored); err != nil {
			return nil, err
		}
	}
	if stored.Merged != 0 {
		change.Merged = time.Unix(stored.Merged, 0).UTC()
	}
	for _, m := range stored.Mentions {
		change.Mentions = append(change.Mentions, Mention{m.ID, m.Place.String(), m.Fix, h.node(m.Commit), m.Topic})
	}
	for _, l := range stored.Links {
		if !l.Evidence.Known() {
			return nil, fmt.Errorf("%s has a kind of link that this version does not know: %w", h.name, ErrTooNew)
		}
		link := Link{
			By: h.node(l.By), Of: h.node(l.Of), Partial: l.Partial, Adds: l.Adds, Omits: h.nodes(l.Omits),
			Evidence: l.Evidence.String(), Revert: l.Evidence.IsRevert(), ByID: l.Evidence == derive.SameIssue, ByWords: l.Evidence.IsWords(),
		}
		for _, pair := range l.Pairs {
			link.Pairs = append(link.Pairs, Pair{h.node(pair.By), h.node(pair.Of)})
		}
		change.Links = append(change.Links, link)
	}
	return change, nil
}

// ownNumber returns the number of a change's pull request, or 0 if a later change with another title has it too.
func (h *history) ownNumber(n int32, change *derive.Change) (int, error) {
	if change.PR == 0 {
		return 0, nil
	}
	candidates, err := h.Numbered(change.PR)
	for _, candidate := range candidates {
		if int32(candidate) == n {
			continue
		}
		other, err := h.Change(int32(candidate))
		if err != nil {
			return 0, err
		}
		isLater := cmp.Or(cmp.Compare(other.Merged, change.Merged), cmp.Compare(int32(candidate), n)) > 0
		if other.PR == change.PR && other.Title != change.Title && isLater {
			return 0, nil
		}
	}
	return change.PR, err
}

func (h *history) nodes(commits []int32) (nodes []Node) {
	for _, n := range commits {
		nodes = append(nodes, h.node(n))
	}
	return nodes
}

// RevertReason returns what the message of a revert says, beside the words that git writes into each.
func RevertReason(text string) string { return message.RevertReason(text) }

// Issue is an id and its place in a text.
type Issue struct {
	ID         string // a Jira key or a CVE in upper case, or a Bugzilla number
	Start, End int
}

// IDKind is a kind of id. Ask it IsID, IsBug (Bugzilla's or Jira's) or IsVulnerability.
type IDKind = ids.Kind

// KindOfID returns the kind of an id that is whole and in upper case.
func KindOfID(id string) IDKind { return ids.KindOf(id) }

// FindIssues finds the ids in a text, in order.
func FindIssues(text string) (issues []Issue) {
	for _, issue := range message.Projects(nil).Issues(text) {
		issues = append(issues, Issue(issue))
	}
	return issues
}
