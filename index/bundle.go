package index

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"

	"github.com/reldex/reldex/index/internal/wire"
)

// A bundle is a line that names its format, one zstd stream of records, and the
// SHA-256 of both. A record is a kind, a length and that many bytes.
const bundleMagic = "reldex bundle format "

const (
	inventoryRecord = 'i' // the first, and only one
	repoRecord      = 'p' // starts a repository
	commitsRecord   = 'c' // some of its commits
	releaseRecord   = 'r' // these come last, after the history that they need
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
)

// An inventory sums up all that an export selected, whether or not it was left
// out for a base. So a delta can be the base of the next.
type inventory struct {
	base     string // the SHA-256 of the bundle that this one is a delta to
	repos    []repoDigest
	releases []releaseDigest
}

type repoDigest struct {
	name  string
	state uint64   // a fingerprint of its branches and its problem
	heads []uint64 // the first bytes of the commits that are no commit's parent
}

type releaseDigest struct {
	version uint32 // a store.Key
	content uint64 // a fingerprint
}

func inventoryFields(c *wire.Codec, inv *inventory) {
	wire.String(c, &inv.base)
	wire.List(c, &inv.repos, func(c *wire.Codec, r *repoDigest) {
		wire.String(c, &r.name)
		wire.Int(c, &r.state)
		wire.List(c, &r.heads, wire.Int)
	})
	wire.List(c, &inv.releases, func(c *wire.Codec, r *releaseDigest) {
		wire.Int(c, &r.version)
		wire.Int(c, &r.content)
	})
}

func fingerprint(record []byte) uint64 {
	sum := sha256.Sum256(record)
	return binary.BigEndian.Uint64(sum[:])
}

// findHead returns the commits whose hashes start with a head's bytes.
func (h *history) findHead(head uint64) ([]int32, error) {
	low, high := Hash{}, Hash(bytes.Repeat([]byte{0xff}, len(Hash{})))
	binary.BigEndian.PutUint64(low[:], head)
	binary.BigEndian.PutUint64(high[:], head)
	return h.between(low, high)
}

type bundledRepo struct {
	name, problem string
	branches      []Branch
}

func bundledRepoFields(c *wire.Codec, r *bundledRepo) {
	wire.String(c, &r.name)
	wire.String(c, &r.problem)
	wire.List(c, &r.branches, branchFields)
}

// A bundledCommit is a commit as differences, which compress better.
type bundledCommit struct {
	hash     Hash
	parents  []bundledParent
	author   string
	time     int64 // of the commit, less that of the one before
	authored int64 // how long before that
	message  string
}

// A bundledParent is how many commits back in the bundle a parent stands or,
// for one that only the base has, its hash.
type bundledParent struct {
	back int
	hash Hash
}

// bundledCommitsFields lays commits out in columns, which keeps the hashes,
// that do not compress, from spoiling the rest.
func bundledCommitsFields(c *wire.Codec, commits *[]bundledCommit) {
	wire.List(c, commits, func(c *wire.Codec, commit *bundledCommit) { wire.Hash(c, &commit.hash) })
	for i := range *commits {
		commit := &(*commits)[i]
		wire.List(c, &commit.parents, func(c *wire.Codec, p *bundledParent) {
			if wire.Int(c, &p.back); p.back == 0 {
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
