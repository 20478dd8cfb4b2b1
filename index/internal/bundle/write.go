package bundle

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"iter"

	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// Writer writes a bundle: repositories first, then releases, then facts.
type Writer struct {
	file io.Writer
	sum  hash.Hash
	zstd *zstd.Encoder
}

// NewWriter starts a bundle.
func NewWriter(file io.Writer, inv *Inventory) (*Writer, error) {
	w := &Writer{sum: sha256.New()}
	w.file = io.MultiWriter(file, w.sum)
	_, err := fmt.Fprintf(w.file, "%s%d\n", magic, Format)
	if err != nil {
		return nil, err
	}
	w.zstd, err = zstd.NewWriter(w.file, zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(2))
	if err != nil {
		return nil, err
	}
	return w, write(w, inventoryRecord, inv, inventoryFields)
}

// Repo writes a repository, less the commits that are marked as sent. It returns
// how many it wrote.
func (w *Writer) Repo(repo Repo, commits []derive.Commit, sent []bool) (count int, err error) {
	if err := write(w, repoRecord, &repo, repoFields); err != nil {
		return 0, err
	}
	var unsent []commit
	var lastTime int64
	places := make([]int, len(commits)) // among unsent
	for n, c := range commits {
		if sent[n] {
			continue
		}
		next := commit{hash: c.Hash, author: c.Author, time: c.CommitTime - lastTime, authored: c.CommitTime - c.AuthorTime, message: c.Message}
		for _, back := range c.Backs {
			if p := n - int(back); sent[p] {
				next.parents = append(next.parents, parent{hash: commits[p].Hash})
			} else {
				next.parents = append(next.parents, parent{back: len(unsent) - places[p]})
			}
		}
		places[n], lastTime = len(unsent), c.CommitTime
		unsent = append(unsent, next)
	}
	for batch := range batches(unsent, func(c commit) int { return len(c.message) + 100 }) {
		if err := write(w, commitsRecord, &batch, commitsFields); err != nil {
			return 0, err
		}
	}
	return len(unsent), nil
}

// Release writes a release.
func (w *Writer) Release(r *release.Release) error {
	return write(w, releaseRecord, r, streamfile.ReleaseFields)
}

// Facts writes records of a set.
func (w *Writer) Facts(f Facts) error {
	for batch := range batches(f.Records, func(r factset.Record) int { return len(r.Owner) + len(r.Name) + len(r.Value) }) {
		if err := write(w, factsRecord, &Facts{f.ID, batch}, factsFields); err != nil {
			return err
		}
	}
	return nil
}

// Finish ends the bundle, and returns the SHA-256 of all of it.
func (w *Writer) Finish() (sum string, err error) {
	if err := w.zstd.Close(); err != nil {
		return "", err
	}
	_, err = w.file.Write(w.sum.Sum(nil))
	return hex.EncodeToString(w.sum.Sum(nil)), err
}

// batches cuts a list wherever batchSize has been passed.
func batches[T any](all []T, sizeOf func(T) int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for len(all) > 0 {
			n := 0
			for size := 0; n < len(all) && size <= batchSize; n++ {
				size += sizeOf(all[n])
			}
			if !yield(all[:n]) {
				return
			}
			all = all[n:]
		}
	}
}

func write[T any](w *Writer, kind byte, v *T, fields func(*wire.Codec, *T)) error {
	record := wire.Append(nil, v, fields)
	if len(record) > maxRecord {
		return fmt.Errorf("a record of %d bytes is past a bundle's limit of %d MiB", len(record), maxRecord>>20)
	}
	_, err := w.zstd.Write(append(binary.AppendUvarint([]byte{kind}, uint64(len(record))), record...))
	return err
}
