package repofile

import (
	"bytes"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// Reader reads a repository's files, as far as they are needed. It is safe for
// concurrent use. Commits are named by their numbers, in which parents come first.
type Reader struct {
	Entry
	Graph    func() (Graph, error)
	Branches func() ([]git.Branch, error)

	commits   int32
	files     []func() (*store.File, error)
	derived   func() (*store.File, error)
	numbering func() (numbering, error)
}

// Open returns a reader that is good until files is closed.
func Open(files *store.Files, e Entry) *Reader {
	r := &Reader{Entry: e, commits: int32(e.Len()), derived: files.Lazily(e.Derived)}
	for _, file := range e.Files {
		r.files = append(r.files, files.Lazily(file.Ref))
	}
	r.Graph = store.Once(func() (Graph, error) { return readDerived(r, graphTable, 0) })
	r.Branches = store.Once(func() ([]git.Branch, error) {
		if e.Empty() {
			return nil, nil
		}
		return branchesTable.ReadAll(r.files[len(r.files)-1])
	})
	r.numbering = store.Once(func() (numbering, error) {
		if !e.Renumbered {
			return numbering{}, nil
		}
		runs, err := runsTable.Read(r.derived, 0)
		return newNumbering(runs), err
	})
	return r
}

// readDerived reads a derived record, which is zero if there are no files.
func readDerived[T any](r *Reader, table store.Table[T], i int32) (record T, err error) {
	if r.Empty() {
		return record, nil
	}
	return table.Read(r.derived, int(i))
}

// Hold opens every file now, so that a writer that replaces them takes nothing away.
func (r *Reader) Hold() error {
	if r.Empty() {
		return nil
	}
	for _, open := range append(slices.Clip(r.files), r.derived) {
		if _, err := open(); err != nil {
			return err
		}
	}
	return nil
}

// IsStandIn reports whether a node is known only from a published changelog.
func (r *Reader) IsStandIn(n int32) bool { return n >= r.commits }

// Change returns the change at a node, or nil if a change only brought it in.
func (r *Reader) Change(n int32) (*derive.Change, error) {
	change, err := readDerived(r, changesTable, n)
	if change != nil && wire.Instant(change.Merged).IsZero() {
		change.Merged = 0
	}
	return change, err
}

// Changes returns the change at each node, or nil.
func (r *Reader) Changes() ([]*derive.Change, error) {
	if r.Empty() {
		return nil, nil
	}
	return changesTable.ReadAll(r.derived)
}

// Naming returns the changes that may name an id. Keys collide, so the caller must look.
func (r *Reader) Naming(id string) ([]int, error) {
	return r.lookUp(namesLookup, store.Key(id), store.Key(id))
}

// Numbered returns the changes that may be a pull request, as Naming does.
func (r *Reader) Numbered(pr int) ([]int, error) {
	return r.lookUp(namesLookup, pullRequestKey(pr), pullRequestKey(pr))
}

func (r *Reader) lookUp(lookup store.Lookup, low, high uint32) ([]int, error) {
	if r.Empty() {
		return nil, nil
	}
	f, err := r.derived()
	if err != nil {
		return nil, err
	}
	return lookup.Between(f, low, high)
}

// Between returns the commits, and the published changes, whose hashes lie from low to high.
func (r *Reader) Between(low, high git.Hash) (found []int32, err error) {
	candidates, err := r.lookUp(hashesLookup, hashKey(low), hashKey(high))
	if err != nil {
		return nil, err
	}
	for _, n := range candidates {
		hash, err := r.HashOf(int32(n))
		if err != nil {
			return nil, err
		}
		if bytes.Compare(low[:], hash[:]) <= 0 && bytes.Compare(hash[:], high[:]) <= 0 {
			found = append(found, int32(n))
		}
	}
	return found, nil
}

// Find returns the commit with a hash, or dag.None.
func (r *Reader) Find(hash git.Hash) (int32, error) {
	found, err := r.Between(hash, hash)
	if len(found) == 0 {
		return dag.None, err
	}
	return found[0], nil
}

// FindPinned is Find for a commit as a payload names it.
func (r *Reader) FindPinned(commit string) (int32, error) {
	if hash, ok := git.ParseHash(commit); ok {
		return r.Find(hash)
	}
	return dag.None, nil
}

// Has reports whether a commit is held. Damage counts as no.
func (r *Reader) Has(hash git.Hash) bool {
	n, err := r.Find(hash)
	return err == nil && n != dag.None
}

// HashOf returns the hash of a commit, or the made-up one of a published change.
func (r *Reader) HashOf(n int32) (git.Hash, error) {
	if !r.IsStandIn(n) {
		commit, err := r.Commit(n)
		return commit.Hash, err
	}
	change, err := r.Change(n)
	if change == nil {
		return git.Hash{}, err
	}
	return change.Hash, nil
}

// ChangesOnlyBehind returns, in order, the changes on the first-parent lines behind
// some commits that others do not descend from. Behind a stand-in, every parent counts.
func (r *Reader) ChangesOnlyBehind(commits, others []int32) (changes []int32, err error) {
	graph, err := r.Graph()
	if err != nil {
		return nil, err
	}
	excluded, behind := graph.Ancestors(others...), make([]bool, graph.Len())
	for _, n := range commits {
		behind[n] = true
	}
	for n := slices.Max(commits); n >= 0; n-- {
		if !behind[n] || excluded[n] {
			continue
		}
		for parent := range graph.Parents(n) {
			behind[parent] = true
			if !r.IsStandIn(n) {
				break
			}
		}
		if graph.IsChange(n) {
			changes = append(changes, n)
		}
	}
	slices.Reverse(changes)
	return changes, nil
}
