// Package derive turns one repository's commits into changes: what was merged,
// which issues it names, and which other changes it carries or undoes.
//
// All of it follows from stored facts, so a better rule needs no new fetch.
// Raise [Rules] with any change to what this package or package message finds.
package derive

import (
	"bytes"
	"encoding/hex"
	"strings"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/message"
)

// Rules is the version of the rules that derived data was made by.
const Rules = 3

// Bulk is the number of commits past which a change is a rebase or a sync, and
// no single piece of work.
const Bulk = 40

// Commit is a commit in a numbered history.
type Commit struct {
	Hash       [20]byte
	Backs      []int32 // how far before this commit each of its parents stands
	Author     string
	AuthorTime int64
	CommitTime int64
	Message    string
}

// Heading reads the commit's message as that of a change.
func (c *Commit) Heading() message.Heading { return message.Parse(c.Message, len(c.Backs) > 1) }

// Tip starts a first-parent line.
type Tip struct {
	Commit  int32
	Branch  string // empty for a commit that only a release is pinned to
	Default bool
}

// Change is a commit on a first-parent line, with all that it brought in.
type Change struct {
	Hash     [20]byte
	PR       int
	Title    string
	Head     string // the branch that was merged
	Branch   string // the branch that it was merged into
	Merged   int64
	Size     int // its commits, less merges
	Default  bool
	Routine  bool
	Revert   bool // its title says that it undoes something, or it has nothing but reverts
	Aside    bool // it is for tests, documentation or logging
	Adapted  bool // it is a backport, and its own commits only fit the copied ones to the branch
	Mentions []Mention
	Links    []Link
	Undone   []int32 // the commits that it brings in and reverts itself
	// From and To name the releases of the published changelog that is all
	// there is to know of the change.
	From, To string
}

// Mention is an id that a change names, at the place that weighs most. If that
// is a commit, each further commit that fixes the id has a mention too.
type Mention struct {
	ID     string
	Place  Place
	Fix    bool
	Commit int32  // the commit that names it, if the place is InCommit; else dag.None
	Topic  uint32 // equal for mentions by copies of one commit
}

// Link says that change By carries or undoes change Of. Both of them hold it.
type Link struct {
	By, Of   int32
	Evidence Evidence
	Partial  bool   // By covers only some of Of's commits
	Adds     bool   // By's fix is more than its originals, or other than Of
	Pairs    []Pair // the commits that are known to correspond
	// Omits are the commits of Of that a backport lacks, unless Of is a rebase. One
	// that passes for the same fix may have some, though it is not Partial.
	Omits []int32
}

// Pair is a commit of a link's By, and the commit of its Of that it copies or undoes.
type Pair struct{ By, Of int32 }

// History is a repository's commits with their changes.
type History struct {
	Commits []Commit
	Changes []*Change // by commit; nil for one that is on no line
	Lines   *dag.Lines

	graph       *dag.Graph
	projects    message.Projects
	byHash      map[[20]byte]int32
	bySubject   map[string][]int32 // commits, of the subjects that some revert quotes
	byPR        map[int][]int32
	order       []int32           // the changes, in order
	work        [][]int32         // per change, the commits that hold its work
	owners      map[int32][]int32 // per commit of work, the changes that hold it
	mergeOwners map[int32][]int32 // per merge inside a change, the changes that brought it
	topics      []string          // per change, its title's topic
	titleTopics map[string]string // see topicOf
	byTopic     map[string][]int32
	byIssue     map[string][]int32 // the changes that fix an id

	byAuthorship map[authorship][]int32 // commits of work
	mainTopicsOf [][]string             // per change, see mainTopics
	byMainTopic  map[string][]int32
	byTime       []int32            // the changes that have main topics, by when they were merged
	words        map[int32][]string // see titleWords
}

// Derive finds the changes on the lines behind tips. These come in the order in
// which fixes flow: the default branch, then ever older release branches.
func Derive(commits []Commit, graph *dag.Graph, tips []Tip) *History {
	starts := make([]int32, len(tips))
	for i, tip := range tips {
		starts[i] = tip.Commit
	}
	h := &History{
		Commits: commits, Changes: make([]*Change, len(commits)), Lines: graph.Lines(starts),
		projects: message.Projects{}, byHash: make(map[[20]byte]int32, len(commits)), byPR: map[int][]int32{},
		graph: graph, bySubject: quotedSubjects(commits), mergeOwners: map[int32][]int32{},
		work: make([][]int32, len(commits)), owners: make(map[int32][]int32, len(commits)),
		topics: make([]string, len(commits)), byTopic: map[string][]int32{}, byIssue: map[string][]int32{}, words: map[int32][]string{},
		titleTopics: make(map[string]string, len(commits)),
	}
	for i := range commits {
		h.byHash[commits[i].Hash] = int32(i)
		if line := h.Lines.Line[i]; line != dag.None {
			h.addChange(int32(i), tips[line])
		}
	}
	for _, n := range h.order {
		h.describe(n)
	}
	for _, n := range h.order {
		h.linkReverts(n)
	}
	for _, n := range h.order {
		h.demoteRepeatedIDs(n)
	}
	h.linkBackports()
	return h
}

// find returns the commit that a hash in a message names. One that is cut short
// is rare enough to be looked for one commit after another.
func (h *History) find(text string) (n int32, ok bool) {
	start, err := hex.DecodeString(text[:len(text)&^1])
	if err != nil {
		return 0, false
	}
	if len(start) == len(h.Commits[0].Hash) {
		n, ok = h.byHash[[20]byte(start)]
		return n, ok
	}
	for i := range h.Commits {
		if hash := h.Commits[i].Hash[:]; bytes.HasPrefix(hash, start) && strings.HasPrefix(hex.EncodeToString(hash), text) {
			return int32(i), true
		}
	}
	return 0, false
}

func (h *History) link(l Link) {
	h.Changes[l.By].Links = append(h.Changes[l.By].Links, l)
	h.Changes[l.Of].Links = append(h.Changes[l.Of].Links, l)
}
