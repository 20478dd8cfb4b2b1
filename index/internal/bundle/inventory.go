package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// An Inventory sums up all that an export selected, whether or not it was left
// out for a base. So a delta can be the base of the next.
type Inventory struct {
	Base     string // the SHA-256 of the bundle that this one is a delta to
	Repos    []RepoDigest
	Releases []ReleaseDigest
	Facts    []FactsDigest

	isFormat1 bool
}

// RepoDigest sums up a repository.
type RepoDigest struct {
	Name  string
	State uint64   // a fingerprint of its branches and its problem
	Heads []uint64 // the first bytes of the commits that are no commit's parent
}

// ReleaseDigest sums up a release.
type ReleaseDigest struct {
	Version uint32 // a store.Key in format 1, else zero
	Content uint64 // a fingerprint, which covers its version, architecture and digests too
}

func inventoryFields(c *wire.Codec, inv *Inventory) {
	wire.String(c, &inv.Base)
	wire.List(c, &inv.Repos, func(c *wire.Codec, r *RepoDigest) {
		wire.String(c, &r.Name)
		wire.Int(c, &r.State)
		wire.List(c, &r.Heads, wire.Int)
	})
	wire.List(c, &inv.Releases, func(c *wire.Codec, r *ReleaseDigest) {
		wire.Int(c, &r.Version)
		wire.Int(c, &r.Content)
	})
	wire.Section(c, 1, func(c *wire.Codec) {
		wire.List(c, &inv.Facts, func(c *wire.Codec, f *FactsDigest) {
			factset.IDFields(c, &f.ID)
			wire.Int(c, &f.GroupBytes)
			wire.List(c, &f.Groups, wire.Int)
		})
	})
	wire.Skip(c)
}

func fingerprint(record []byte) uint64 {
	sum := sha256.Sum256(record)
	return binary.BigEndian.Uint64(sum[:])
}

// shortened cuts a fingerprint to 48 bits, as every delta lists thousands. Among
// 100,000 of them, something new passes for sent once in three billion times.
func shortened(fingerprint uint64) uint64 { return fingerprint >> 16 }

// DigestRelease sums up a release as the inventory does. Where a release was read
// from is no part of its content, except in format 1.
func (inv *Inventory) DigestRelease(r release.Release) ReleaseDigest {
	if inv.isFormat1 {
		return ReleaseDigest{store.Key(r.Version), fingerprint(streamfile.Encode(&r))}
	}
	r.Location = ""
	return ReleaseDigest{Content: shortened(fingerprint(streamfile.Encode(&r)))}
}

// DigestRepo sums up a repository.
func DigestRepo(repo Repo, history *repofile.Reader) (RepoDigest, error) {
	digest := RepoDigest{Name: repo.Name, State: fingerprint(wire.Append(nil, &repo, repoFields))}
	graph, err := history.Graph()
	if err != nil {
		return digest, err
	}
	for _, n := range graph.Heads(int32(history.Len())) {
		hash, err := history.HashOf(n)
		if err != nil {
			return digest, err
		}
		digest.Heads = append(digest.Heads, binary.BigEndian.Uint64(hash[:]))
	}
	return digest, nil
}

// FindHeads returns those of the heads that a history has, and whether it has them all.
func (d RepoDigest) FindHeads(history *repofile.Reader) (commits []int32, all bool, err error) {
	all = true
	for _, head := range d.Heads {
		low, high := git.Hash{}, git.Hash(bytes.Repeat([]byte{0xff}, len(git.Hash{})))
		binary.BigEndian.PutUint64(low[:], head)
		binary.BigEndian.PutUint64(high[:], head)
		found, err := history.Between(low, high)
		if err != nil {
			return nil, false, err
		}
		commits, all = append(commits, found...), all && len(found) > 0
	}
	return commits, all, nil
}

// Repo returns the digest of a repository, which is zero if the inventory lacks it.
func (inv *Inventory) Repo(name string) RepoDigest {
	if i := slices.IndexFunc(inv.Repos, func(r RepoDigest) bool { return r.Name == name }); i >= 0 {
		return inv.Repos[i]
	}
	return RepoDigest{}
}

// FactsOf returns the digest of a set, which is zero if the inventory lacks it.
func (inv *Inventory) FactsOf(id factset.ID) FactsDigest {
	if i := slices.IndexFunc(inv.Facts, func(f FactsDigest) bool { return f.ID == id }); i >= 0 {
		return inv.Facts[i]
	}
	return FactsDigest{}
}
