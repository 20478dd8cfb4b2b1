package index

import (
	"slices"
	"strconv"
	"time"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/store"
)

// A build makes a repository's file anew from its facts. Deriving all of it
// each time is what makes answers independent of
// the order of ingestion.
type build struct {
	commits  []derive.Commit
	numbers  map[Hash]int32
	branches []Branch
	graph    dag.Builder
	derived  *derive.History
	shape    shape
	basis    basis
}

func newBuild(commits []Commit, branches []Branch) *build {
	b := &build{branches: slices.Clone(branches)}
	sortBranches(b.branches)
	b.commits, b.numbers = number(commits, b.branches)
	b.branches = slices.DeleteFunc(b.branches, func(branch Branch) bool {
		_, known := b.numbers[branch.Tip]
		return !known
	})
	for _, commit := range b.commits {
		if b.graph.Add(commit.Backs); len(commit.Backs) == 0 {
			b.basis.roots = append(b.basis.roots, commit.Hash)
		}
	}
	return b
}

// derive finds the changes, given what releases say of the repository.
func (b *build) derive(u use) {
	graph := b.graph.Graph()
	b.derived = derive.Derive(b.commits, graph, b.tips(graph, u.pins))
	b.addExcerpts(u.excerpts)
	b.shape.graph = *b.graph.Graph()
}

// write derives the rest, and saves it all.
// It keeps those of the old entry's search segments that still hold.
func (b *build) write(dir store.Dir, old repoEntry, u use) (entry repoEntry, err error) {
	b.derive(u)
	entry = repoEntry{name: old.name, problem: old.problem, commits: len(b.commits)}
	var hashes, names []store.Pair
	var newest int64
	for n, commit := range b.commits {
		hashes, newest = append(hashes, store.NewPair(hashKey(commit.Hash), n)), max(newest, commit.CommitTime)
	}
	if newest > 0 {
		entry.newest = time.Unix(newest, 0).UTC()
	}
	onLine := make([]byte, len(b.derived.Changes))
	for n, change := range b.derived.Changes {
		if change == nil {
			continue
		}
		onLine[n] = 1
		hashes = append(hashes, store.NewPair(hashKey(change.Hash), n))
		if change.PR != 0 {
			names = append(names, store.NewPair(prKey(change.PR), n))
		}
		for _, m := range change.Mentions {
			names = append(names, store.NewPair(store.Key(m.ID), n))
			b.basis.issues = append(b.basis.issues, int32(store.Key(m.ID)))
		}
	}
	b.shape.onLine = string(onLine)
	slices.Sort(b.basis.issues)
	b.basis.issues = slices.Compact(b.basis.issues)

	var draft store.Draft
	commitsTable.Put(&draft, b.commits...)
	branchesTable.Put(&draft, b.branches...)
	changesTable.Put(&draft, b.derived.Changes...)
	shapeTable.Put(&draft, b.shape)
	basisTable.Put(&draft, b.basis)
	hashesLookup.Put(&draft, hashes)
	namesLookup.Put(&draft, names)
	if entry.ref, err = dir.Save("history", &draft); err != nil {
		return entry, err
	}
	entry.segments, err = b.writeSegments(dir, old.segments)
	return entry, err
}

func prKey(pr int) uint32 { return store.Key("#" + strconv.Itoa(pr)) }

// tips returns the starts of the lines on which commits count as changes: the
// branches, then the pinned commits that lie beside them.
func (b *build) tips(graph *dag.Graph, pins []pin) (tips []derive.Tip) {
	for _, branch := range b.branches {
		tip := b.numbers[branch.Tip]
		tips, b.shape.tips = append(tips, derive.Tip{Commit: tip, Branch: branch.Name, Default: branch.Default}), append(b.shape.tips, tip)
	}
	onBranch := graph.FirstParents(b.shape.tips...)
	for _, p := range pins {
		if n, known := b.find(p.commit); known && !onBranch[n] {
			b.basis.pinned = append(b.basis.pinned, p.commit)
		}
	}
	slices.Sort(b.basis.pinned)
	b.basis.pinned = slices.Compact(b.basis.pinned)
	for _, commit := range b.basis.pinned {
		n, _ := b.find(commit)
		tips = append(tips, derive.Tip{Commit: n})
	}
	return tips
}

func (b *build) find(commit string) (int32, bool) {
	hash, ok := ParseHash(commit)
	n, known := b.numbers[hash]
	return n, ok && known
}
