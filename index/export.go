package index

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// ExportOptions are the settings of [Index.Export]. The zero value exports all.
type ExportOptions struct {
	// Versions selects releases. The whole history of their repositories goes
	// with them, for links between fixes run through other branches.
	Versions Versions
	// Since is an earlier bundle, whole or itself a delta. What it leads to is left out.
	Since *io.SectionReader
}

// Bundle describes a bundle that was written or read.
type Bundle struct {
	SHA256   string `json:"sha256"`         // of the whole file
	Base     string `json:"base,omitempty"` // that of the bundle which it is a delta to
	Releases int    `json:"releases"`
	Commits  int    `json:"commits"`
}

// Export writes the index's facts as a bundle. The same facts give the same
// bytes, on every architecture.
func (ix *Index) Export(ctx context.Context, w io.Writer, o ExportOptions) (Bundle, error) {
	e := &export{ix: ix}
	if o.Since != nil {
		if err := e.readBase(ctx, o.Since); err != nil {
			return Bundle{}, fmt.Errorf("the earlier bundle: %w", err)
		}
	}
	inv, err := e.take(ctx, o.Versions)
	if err != nil {
		return Bundle{}, err
	}
	hash := sha256.New()
	out := io.MultiWriter(w, hash)
	if _, err := fmt.Fprintf(out, "%s%d\n", bundleMagic, format); err != nil {
		return Bundle{}, err
	}
	e.out, err = zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return Bundle{}, err
	}
	if err := errors.Join(e.write(ctx, inv), e.out.Close()); err != nil {
		return Bundle{}, err
	}
	_, err = out.Write(hash.Sum(nil))
	e.bundle.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return e.bundle, err
}

type export struct {
	ix        *Index
	base      inventory
	bundle    Bundle
	repos     []*history // those selected
	positions []int      // of the releases to write
	out       *zstd.Encoder
}

func (e *export) readBase(ctx context.Context, since *io.SectionReader) (err error) {
	if e.bundle.Base, err = verifyBundle(ctx, io.NewSectionReader(since, 0, since.Size())); err != nil {
		return err
	}
	records, err := openRecords(since, since.Size())
	if err != nil {
		return err
	}
	defer records.Close()
	e.base, err = records.inventory()
	return err
}

// take selects releases and repositories, and returns their inventory.
func (e *export) take(ctx context.Context, versions Versions) (inv inventory, err error) {
	inv.base = e.bundle.Base
	sent := map[releaseDigest]bool{}
	for _, digest := range e.base.releases {
		sent[digest] = true
	}
	selected := make([]bool, len(e.ix.releases))
	for position, summary := range e.ix.releases {
		if selected[position] = versions.Has(summary.Version); !selected[position] {
			continue
		}
		r, err := e.ix.Release(position)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return inv, err
		}
		digest := releaseDigest{store.Key(r.Version), fingerprint(r.encode())}
		if inv.releases = append(inv.releases, digest); !sent[digest] {
			e.positions = append(e.positions, position)
		}
	}
	for _, h := range e.ix.repos {
		pins, err := h.pins()
		if err != nil {
			return inv, err
		}
		if !slices.ContainsFunc(pins, func(p pin) bool {
			return slices.ContainsFunc(p.releases, func(release int32) bool { return selected[release] })
		}) {
			continue
		}
		digest, err := h.digest()
		if err != nil {
			return inv, err
		}
		e.repos, inv.repos = append(e.repos, h), append(inv.repos, digest)
	}
	return inv, nil
}

func (h *history) bundled() (bundledRepo, error) {
	branches, err := h.branches()
	return bundledRepo{h.name, h.problem, branches}, err
}

func (h *history) digest() (repoDigest, error) {
	repo, err := h.bundled()
	if err != nil {
		return repoDigest{}, err
	}
	digest := repoDigest{name: h.name, state: fingerprint(wire.Append(nil, &repo, bundledRepoFields))}
	shape, err := h.shape()
	if err != nil {
		return digest, err
	}
	for _, n := range shape.graph.Heads(int32(h.commits)) {
		hash, err := h.hashOf(n)
		if err != nil {
			return digest, err
		}
		digest.heads = append(digest.heads, binary.BigEndian.Uint64(hash[:]))
	}
	return digest, nil
}

func (e *export) write(ctx context.Context, inv inventory) error {
	if err := writeRecord(e.out, inventoryRecord, &inv, inventoryFields); err != nil {
		return err
	}
	for i, h := range e.repos {
		var base repoDigest
		if at := slices.IndexFunc(e.base.repos, func(r repoDigest) bool { return r.name == h.name }); at >= 0 {
			base = e.base.repos[at]
		}
		if base.state != inv.repos[i].state || !slices.Equal(base.heads, inv.repos[i].heads) {
			if err := errors.Join(ctx.Err(), e.writeRepo(h, base.heads)); err != nil {
				return err
			}
		}
	}
	for _, position := range e.positions {
		r, err := e.ix.Release(position)
		if err == nil {
			err = errors.Join(ctx.Err(), writeRecord(e.out, releaseRecord, r, releaseFields))
		}
		if err != nil {
			return err
		}
	}
	e.bundle.Releases = len(e.positions)
	return nil
}

// writeRepo writes a repository, less the commits behind some heads.
func (e *export) writeRepo(h *history, heads []uint64) error {
	repo, err1 := h.bundled()
	commits, err2 := all(h, commitsTable)
	shape, err3 := h.shape()
	if err := errors.Join(err1, err2, err3, writeRecord(e.out, repoRecord, &repo, bundledRepoFields)); err != nil {
		return err
	}
	var sentHeads []int32
	for _, head := range heads {
		found, err := h.findHead(head)
		if err != nil {
			return err
		}
		sentHeads = append(sentHeads, found...)
	}
	sent := shape.graph.Ancestors(sentHeads...)

	var batch []bundledCommit
	places := make([]int, len(commits)) // in the bundle
	count, size, last := 0, 0, int64(0)
	for n, c := range commits {
		if !sent[n] {
			b := bundledCommit{hash: c.Hash, author: c.Author, time: c.CommitTime - last, authored: c.CommitTime - c.AuthorTime, message: c.Message}
			for parent := range shape.graph.Parents(int32(n)) {
				if sent[parent] {
					b.parents = append(b.parents, bundledParent{hash: commits[parent].Hash})
				} else {
					b.parents = append(b.parents, bundledParent{back: count - places[parent]})
				}
			}
			places[n], batch = count, append(batch, b)
			count, size, last = count+1, size+len(c.Message)+100, c.CommitTime
		}
		if size > maxRecord/4 || n == len(commits)-1 && len(batch) > 0 {
			if err := writeRecord(e.out, commitsRecord, &batch, bundledCommitsFields); err != nil {
				return err
			}
			batch, size = batch[:0], 0
		}
	}
	e.bundle.Commits += count
	return nil
}

func writeRecord[T any](w io.Writer, kind byte, v *T, fields func(*wire.Codec, *T)) error {
	record := wire.Append(nil, v, fields)
	if len(record) > maxRecord {
		return fmt.Errorf("a record of %d bytes is past a bundle's limit of %d MiB", len(record), maxRecord>>20)
	}
	_, err := w.Write(append(binary.AppendUvarint([]byte{kind}, uint64(len(record))), record...))
	return err
}
