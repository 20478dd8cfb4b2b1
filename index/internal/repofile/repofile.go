// Package repofile stores the history of one repository.
//
// The facts are in commit files, which are only added to: new commits make a new
// file, with the branches as they then were. One more file is derived from all of
// them, anew each time: the commits' numbers, their graph, the changes and the
// lookups. That is why no answer depends on the order in which commits came.
package repofile

import (
	"encoding/binary"
	"strconv"
	"time"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

var (
	commitsTable  = store.Table[derive.Commit]{Name: "commits", PerBlock: 32, Fields: derive.CommitFields}
	branchesTable = store.Table[git.Branch]{Name: "branches", PerBlock: 256, Fields: BranchFields}

	runsTable    = store.Table[[]run]{Name: "runs", PerBlock: 1, Fields: runsFields}
	changesTable = store.Table[*derive.Change]{Name: "changes", PerBlock: 64, Fields: derive.ChangeFields}
	graphTable   = store.Table[Graph]{Name: "shape", PerBlock: 1, Fields: graphFields}
	summaryTable = store.Table[Summary]{Name: "basis", PerBlock: 1, Fields: summaryFields}
)

const (
	hashesLookup store.Lookup = "hashes" // commits, by the start of their hash
	namesLookup  store.Lookup = "names"  // changes, by the ids that they name and by "#PR"
)

// Entry names the files of a repository. If nothing of it is known, it has none.
// In format 1, its one commit file is also its derived file.
type Entry struct {
	Files   []CommitFile // oldest first
	Derived store.Ref
	// Renumbered is set if some commit's number is not its place in the files.
	Renumbered bool
	Newest     time.Time // of its commits
}

// CommitFile is a file of commits. Their parents are in it, or in an older one.
type CommitFile struct {
	store.Ref
	Commits int
}

// Len returns the number of commits.
func (e *Entry) Len() (commits int) {
	for _, file := range e.Files {
		commits += file.Commits
	}
	return commits
}

// Empty reports whether the repository has no file.
func (e *Entry) Empty() bool { return len(e.Files) == 0 }

// BranchFields describes a branch to a codec.
func BranchFields(c *wire.Codec, b *git.Branch) {
	wire.String(c, &b.Name)
	wire.Hash(c, &b.Tip)
	wire.Bool(c, &b.Default)
}

// Graph is a repository's graph. After its commits come stand-ins for those that
// only published changelogs tell of.
type Graph struct {
	dag.Graph
	changes string  // per commit, a byte that is not zero if it is a change
	Tips    []int32 // per branch
}

func graphFields(c *wire.Codec, g *Graph) {
	dag.Fields(c, &g.Graph)
	wire.String(c, &g.changes)
	wire.Ints(c, &g.Tips)
	wire.Skip(c)
}

// IsChange reports whether a commit is a change, and not only brought in by one.
func (g *Graph) IsChange(n int32) bool { return g.changes[n] != 0 }

// Summary is what publishing needs of a repository, without reading its changes.
type Summary struct {
	// The derived file also rests on two things that releases say: the pinned commits
	// that lie beside the branches, and the published ranges, of which this has a checksum.
	offBranch []string
	published uint32

	standIns []standIn
	Roots    []git.Hash
	IDs      []int32 // the lookup keys of the ids that it names
}

// A standIn is a node in the place of a commit that the history lacks.
type standIn struct {
	commit string
	node   int32
}

func summaryFields(c *wire.Codec, s *Summary) {
	wire.Strings(c, &s.offBranch)
	wire.Int(c, &s.published)
	wire.List(c, &s.standIns, func(c *wire.Codec, s *standIn) {
		wire.String(c, &s.commit)
		wire.Int(c, &s.node)
	})
	wire.List(c, &s.Roots, wire.Hash)
	wire.Ints(c, &s.IDs)
	wire.Skip(c)
}

func hashKey(hash [20]byte) uint32 { return binary.BigEndian.Uint32(hash[:]) }

func pullRequestKey(number int) uint32 { return store.Key("#" + strconv.Itoa(number)) }
