package repofile

import (
	"cmp"
	"slices"
	"time"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/internal/wire"
)

// A build is all of a repository's facts in memory, numbered.
type build struct {
	commits  []derive.Commit
	numbers  map[git.Hash]int32
	branches []git.Branch
	stored   []derive.Commit // what the files hold, by place
	differs  bool            // its commits or branches are not those of the files
}

// newBuild joins the stored commits and some more.
func (r *Reader) newBuild(commits []git.Commit, branches []git.Branch) (*build, error) {
	stored, err := r.stored()
	if err != nil {
		return nil, err
	}
	old, err := r.Branches()
	if err != nil {
		return nil, err
	}
	b := &build{stored: stored, branches: slices.SortedFunc(slices.Values(branches), git.Branch.Compare)}
	b.commits, b.numbers = number(append(unnumber(stored), commits...), b.branches)
	b.branches = slices.DeleteFunc(b.branches, func(branch git.Branch) bool {
		_, known := b.numbers[branch.Tip]
		return !known
	})
	b.differs = len(b.commits) != len(stored) || !slices.Equal(b.branches, old)
	return b, nil
}

// place says where in the files each commit is to stand, if the first so many stored
// ones stay where they are: places[n] is that of the commit with the number n. It also
// returns the other commits, as they are to be stored.
func (b *build) place(kept int) (places []int32, added []derive.Commit) {
	places = slices.Repeat([]int32{dag.None}, len(b.commits))
	added = make([]derive.Commit, 0, len(b.commits)-kept)
	for place, commit := range b.stored[:kept] {
		places[b.numbers[commit.Hash]] = int32(place)
	}
	for n, commit := range b.commits {
		if places[n] != dag.None {
			continue
		}
		places[n] = int32(kept + len(added))
		commit.Backs = slices.Clone(commit.Backs)
		for i, back := range commit.Backs {
			commit.Backs[i] = places[n] - places[n-int(back)]
		}
		added = append(added, commit)
	}
	return places, added
}

func (b *build) newest() (newest time.Time) {
	for _, commit := range b.commits {
		if made := wire.Instant(commit.CommitTime); commit.CommitTime > 0 && made.After(newest) {
			newest = made
		}
	}
	return newest
}

// find returns the number of a commit as a payload names it.
func (b *build) find(commit string) (int32, bool) {
	hash, ok := git.ParseHash(commit)
	n, known := b.numbers[hash]
	return n, ok && known
}

// A derivation is a derived file in the making.
type derivation struct {
	*build
	nodes   dag.Builder
	history *derive.History
	graph   Graph
	summary Summary
}

// derive returns the derived file, given what releases say of the repository.
func (b *build) derive(inReleases streamfile.Repo, places []int32) *store.Draft {
	d := &derivation{build: b}
	var hashes, names []store.Pair
	for n, commit := range b.commits {
		d.nodes.Add(commit.Backs)
		hashes = append(hashes, store.NewPair(hashKey(commit.Hash), n))
		if len(commit.Backs) == 0 {
			d.summary.Roots = append(d.summary.Roots, commit.Hash)
		}
	}
	graph := d.nodes.Graph()
	d.history = derive.Derive(b.commits, graph, d.tips(graph, inReleases.Pins))
	d.addPublished(inReleases.Published)

	isChange := make([]byte, len(d.history.Changes))
	for n, change := range d.history.Changes {
		if change == nil {
			continue
		}
		isChange[n] = 1
		hashes = append(hashes, store.NewPair(hashKey(change.Hash), n))
		if change.PR != 0 {
			names = append(names, store.NewPair(pullRequestKey(change.PR), n))
		}
		for _, m := range change.Mentions {
			names = append(names, store.NewPair(store.Key(m.ID), n))
			d.summary.IDs = append(d.summary.IDs, int32(store.Key(m.ID)))
		}
	}
	d.graph.Graph, d.graph.changes = *d.nodes.Graph(), string(isChange)
	d.summary.IDs = sortedSet(d.summary.IDs)

	var draft store.Draft
	runsTable.Put(&draft, runsOf(places))
	changesTable.Put(&draft, d.history.Changes...)
	graphTable.Put(&draft, d.graph)
	summaryTable.Put(&draft, d.summary)
	hashesLookup.Put(&draft, hashes)
	namesLookup.Put(&draft, names)
	return &draft
}

// tips returns the starts of the lines on which commits count as changes: the
// branches, then the pinned commits that lie beside them.
func (d *derivation) tips(graph *dag.Graph, pins []streamfile.Pin) (tips []derive.Tip) {
	for _, branch := range d.branches {
		tip := d.numbers[branch.Tip]
		tips = append(tips, derive.Tip{Commit: tip, Branch: branch.Name, Default: branch.Default})
		d.graph.Tips = append(d.graph.Tips, tip)
	}
	onBranch := graph.FirstParents(d.graph.Tips...)
	for _, p := range pins {
		if n, known := d.find(p.Commit); known && !onBranch[n] {
			d.summary.offBranch = append(d.summary.offBranch, p.Commit)
		}
	}
	d.summary.offBranch = sortedSet(d.summary.offBranch)
	for _, commit := range d.summary.offBranch {
		n, _ := d.find(commit)
		tips = append(tips, derive.Tip{Commit: n})
	}
	return tips
}

func sortedSet[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
