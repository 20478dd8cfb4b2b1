package index

import (
	"bytes"
	"encoding/binary"
	"sync"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// The tables of a repository's file. Its commits and branches are facts.
var (
	commitsTable  = store.Table[derive.Commit]{Name: "commits", PerBlock: 32, Fields: derive.CommitFields}
	branchesTable = store.Table[Branch]{Name: "branches", PerBlock: 256, Fields: branchFields}

	changesTable = store.Table[*derive.Change]{Name: "changes", PerBlock: 64, Fields: derive.ChangeFields}
	shapeTable   = store.Table[shape]{Name: "shape", PerBlock: 1, Fields: shapeFields}
	basisTable   = store.Table[basis]{Name: "basis", PerBlock: 1, Fields: basisFields}
)

const (
	hashesLookup store.Lookup = "hashes" // commits, by the start of their hash
	namesLookup  store.Lookup = "names"  // changes, by the ids that they name and by "#PR"
)

// shape is a repository's graph. After its commits come stand-ins for those
// that only published changelogs tell of.
type shape struct {
	graph  dag.Graph
	onLine string  // per commit, a byte that is not zero if it is a change
	tips   []int32 // per branch
}

func shapeFields(c *wire.Codec, s *shape) {
	dag.Fields(c, &s.graph)
	wire.String(c, &s.onLine)
	wire.Ints(c, &s.tips)
}

// basis is what publishing needs of a repository: what its derived data rests
// on besides its own facts, and what the catalog takes from it.
type basis struct {
	pinned   []string // the pinned commits that no branch's line holds
	excerpts uint32   // a checksum of the excerpts that it was given
	standIns []standIn
	roots    []Hash
	issues   []int32 // the lookup keys of the ids that it names
}

type standIn struct {
	commit string
	node   int32
}

func basisFields(c *wire.Codec, b *basis) {
	wire.Strings(c, &b.pinned)
	wire.Int(c, &b.excerpts)
	wire.List(c, &b.standIns, func(c *wire.Codec, s *standIn) {
		wire.String(c, &s.commit)
		wire.Int(c, &s.node)
	})
	wire.List(c, &b.roots, wire.Hash)
	wire.Ints(c, &b.issues)
}

// history reads a repository's file, as far as it is needed.
type history struct {
	repoEntry
	number   int32 // its position in the index, from 1
	file     func() (*store.File, error)
	shape    func() (shape, error)
	branches func() ([]Branch, error)
	pins     func() ([]pin, error)
}

func newHistory(files *opener, entry repoEntry) *history {
	h := &history{repoEntry: entry, file: files.lazily(entry.ref)}
	h.shape = sync.OnceValues(func() (shape, error) { return get(h, shapeTable, 0) })
	h.branches = sync.OnceValues(func() ([]Branch, error) { return all(h, branchesTable) })
	return h
}

// empty reports whether the repository has no file.
func (h *history) empty() bool { return h.ref.Name == "" }

// get reads a record of a repository's file. Without a file, it is zero.
func get[T any](h *history, table store.Table[T], i int32) (record T, err error) {
	if h.empty() {
		return record, nil
	}
	f, err := h.file()
	if err != nil {
		return record, err
	}
	return table.Get(f, int(i))
}

// all reads a table of a repository's file. Without a file, it is empty.
func all[T any](h *history, table store.Table[T]) ([]T, error) {
	if h.empty() {
		return nil, nil
	}
	f, err := h.file()
	if err != nil {
		return nil, err
	}
	return table.All(f)
}

func (h *history) lookUp(lookup store.Lookup, low, high uint32) ([]int, error) {
	if h.empty() {
		return nil, nil
	}
	f, err := h.file()
	if err != nil {
		return nil, err
	}
	return lookup.Between(f, low, high)
}

func hashKey(hash [20]byte) uint32 { return binary.BigEndian.Uint32(hash[:]) }

// between returns the commits, and the published changes, whose hashes lie from
// low to high.
func (h *history) between(low, high Hash) (found []int32, err error) {
	candidates, err := h.lookUp(hashesLookup, hashKey(low), hashKey(high))
	if err != nil {
		return nil, err
	}
	for _, n := range candidates {
		hash, err := h.hashOf(int32(n))
		if err != nil {
			return nil, err
		}
		if bytes.Compare(low[:], hash[:]) <= 0 && bytes.Compare(hash[:], high[:]) <= 0 {
			found = append(found, int32(n))
		}
	}
	return found, nil
}

// find returns the commit with a hash, or dag.None.
func (h *history) find(hash Hash) (int32, error) {
	found, err := h.between(hash, hash)
	if len(found) == 0 {
		return dag.None, err
	}
	return found[0], nil
}

// findText is find for a commit as a payload names it.
func (h *history) findText(commit string) (int32, error) {
	if hash, ok := ParseHash(commit); ok {
		return h.find(hash)
	}
	return dag.None, nil
}

func (h *history) isStandIn(n int32) bool { return int(n) >= h.commits }

func (h *history) hashOf(n int32) (Hash, error) {
	if !h.isStandIn(n) {
		commit, err := get(h, commitsTable, n)
		return commit.Hash, err
	}
	change, err := get(h, changesTable, n)
	if change == nil {
		return Hash{}, err
	}
	return change.Hash, nil
}

func (h *history) node(n int32) Node {
	if n == dag.None {
		return Node{}
	}
	return Node{h.number, n}
}

// change returns the change at a commit, or nil if the commit is none.
func (h *history) change(n int32) (*derive.Change, error) { return get(h, changesTable, n) }
