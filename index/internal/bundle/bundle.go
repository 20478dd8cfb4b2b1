// Package bundle is the file in which facts cross an air gap.
//
// A bundle is a line that names its format, one zstd stream of records, and the
// SHA-256 of both. A record is a kind, a length and that many bytes.
package bundle

import (
	"errors"
	"fmt"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/wire"
)

// Format is the version of the layout that is written. All earlier ones are read.
const Format = 2

const magic = "reldex bundle format "

// The kinds of record, in the order in which they come.
const (
	inventoryRecord = 'i' // the first, and only one
	repoRecord      = 'p' // starts a repository
	commitsRecord   = 'c' // some of its commits
	releaseRecord   = 'r' // after the history that it needs
	factsRecord     = 'f' // some records of a fact set
)

// Limits on a bundle. All of OpenShift's history is under a hundredth of the first two.
const (
	maxBundle   = 16 << 30  // bytes of the file
	maxUnpacked = 256 << 30 // bytes of its records
	maxRepo     = 2 << 30   // bytes of one repository's records, which are held in memory together
	maxRecord   = 32 << 20
	// maxRatio is how many times its own size a bundle may unpack to. A stream
	// of nightly builds that hardly differ reaches a few hundred.
	maxRatio = 2000
	window   = 32 << 20
	// batchSize is the size at which a record of commits or of facts is closed.
	batchSize = maxRecord / 4
)

// ErrBad reports a file that is no bundle, or a damaged one.
var ErrBad = errors.New("bad bundle")

// Bad returns an error that wraps [ErrBad].
func Bad(cause error) error { return fmt.Errorf("%w: %w", ErrBad, cause) }

// Repo starts a repository in a bundle.
type Repo struct {
	Name, Problem string
	Branches      []git.Branch
}

func repoFields(c *wire.Codec, r *Repo) {
	wire.String(c, &r.Name)
	wire.String(c, &r.Problem)
	wire.List(c, &r.Branches, repofile.BranchFields)
	wire.Skip(c)
}

// Facts are some records of one set.
type Facts struct {
	factset.ID
	Records []factset.Record
}

func factsFields(c *wire.Codec, f *Facts) {
	factset.IDFields(c, &f.ID)
	wire.List(c, &f.Records, factset.RecordFields)
	wire.Skip(c)
}

// A commit is stored as differences, which compress better.
type commit struct {
	hash     git.Hash
	parents  []parent
	author   string
	time     int64 // of the commit, less that of the one before
	authored int64 // how long before that
	message  string
}

// A parent is how many commits back in the bundle it stands or, for one that
// only the base has, its hash.
type parent struct {
	back int
	hash git.Hash
}

// commitsFields lays commits out in columns, which keeps the hashes, that do not
// compress, from spoiling the rest.
func commitsFields(c *wire.Codec, commits *[]commit) {
	wire.List(c, commits, func(c *wire.Codec, commit *commit) { wire.Hash(c, &commit.hash) })
	for i := range *commits {
		commit := &(*commits)[i]
		wire.List(c, &commit.parents, func(c *wire.Codec, p *parent) {
			wire.Int(c, &p.back)
			if p.back == 0 {
				wire.Hash(c, &p.hash)
			}
		})
		wire.Int(c, &commit.time)
		wire.Int(c, &commit.authored)
	}
	for i := range *commits {
		wire.String(c, &(*commits)[i].author)
		wire.String(c, &(*commits)[i].message)
	}
}
