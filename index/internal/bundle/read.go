package bundle

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// Reader reads a bundle that has been verified. It must be closed.
type Reader struct {
	Inventory

	decoder *zstd.Decoder
	in      *bufio.Reader
	left    int64 // of what it may unpack to
}

// NewReader reads a bundle as far as its inventory.
func NewReader(file *io.SectionReader) (*Reader, error) {
	packed := bufio.NewReader(io.NewSectionReader(file, 0, file.Size()-sha256.Size))
	format, err := formatOf(packed)
	if err != nil {
		return nil, err
	}
	if _, err := packed.ReadString('\n'); err != nil {
		return nil, Bad(err)
	}
	decoder, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	r := &Reader{decoder: decoder, in: bufio.NewReader(decoder), left: min(maxUnpacked, maxRecord+maxRatio*file.Size())}
	kind, record, err := r.next()
	if err == nil && kind != inventoryRecord {
		err = Bad(errors.New("it has no inventory"))
	}
	if err == nil {
		r.Inventory, err = decode(record, inventoryFields)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	r.isFormat1 = format == 1
	return r, nil
}

// Close frees the reader's memory.
func (r *Reader) Close() { r.decoder.Close() }

// Taker takes what a bundle holds. An error of its own ends the reading.
type Taker interface {
	TakeRepo(Repo, []git.Commit)
	TakeRelease(*release.Release) error
	TakeFacts(Facts) error
}

// ReadInto reads the rest of the bundle.
func (r *Reader) ReadInto(ctx context.Context, taker Taker) error {
	var repo *pendingRepo
	for {
		kind, record, err := r.next()
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if repo != nil && kind != commitsRecord {
			taker.TakeRepo(repo.Repo, repo.commits)
			repo = nil
		}
		switch kind {
		case endOfRecords:
			return nil
		case repoRecord:
			repo = new(pendingRepo)
			repo.Repo, err = decode(record, repoFields)
		case commitsRecord:
			err = repo.addCommits(record)
		case releaseRecord:
			err = takeRelease(record, taker)
		case factsRecord:
			var f Facts
			if f, err = decode(record, factsFields); err == nil {
				err = taker.TakeFacts(f)
			}
		default:
			err = Bad(fmt.Errorf("it has a record of unknown kind %q", kind))
		}
		if err != nil {
			return err
		}
	}
}

func takeRelease(record string, taker Taker) error {
	r, err := decode(record, streamfile.ReleaseFields)
	if err != nil {
		return err
	}
	if !streamfile.Valid(&r) {
		return Bad(errors.New("it has a release with no version or form"))
	}
	return taker.TakeRelease(&r)
}

// A pendingRepo is a repository whose commits are being read.
type pendingRepo struct {
	Repo
	commits []git.Commit
	size    int // about what they take in memory
}

func (repo *pendingRepo) addCommits(record string) error {
	if repo == nil {
		return Bad(errors.New("it has commits of no repository"))
	}
	batch, err := decode(record, commitsFields)
	if err != nil {
		return err
	}
	repo.size += len(record) + 200*len(batch)
	if repo.size > maxRepo {
		return Bad(fmt.Errorf("a repository's commits are past the limit of %d GiB", maxRepo>>30))
	}
	for _, next := range batch {
		c, count := git.Commit{Hash: next.hash, Author: next.author, CommitTime: next.time, Message: next.message}, len(repo.commits)
		if count > 0 {
			c.CommitTime += repo.commits[count-1].CommitTime
		}
		c.AuthorTime = c.CommitTime - next.authored
		for _, p := range next.parents {
			if p.back < 0 || p.back > count {
				return Bad(fmt.Errorf("commit %s has a parent that is not there", next.hash))
			}
			if p.back > 0 {
				p.hash = repo.commits[count-p.back].Hash
			}
			c.Parents = append(c.Parents, p.hash)
		}
		repo.commits = append(repo.commits, c)
	}
	return nil
}

// endOfRecords is the kind that next returns after the last record.
const endOfRecords = 0

func (r *Reader) next() (kind byte, record string, err error) {
	unreadable := func(err error) error { return Bad(fmt.Errorf("its records are unreadable: %w", err)) }
	switch kind, err = r.in.ReadByte(); {
	case errors.Is(err, io.EOF):
		return endOfRecords, "", nil
	case err != nil || kind == endOfRecords:
		return 0, "", unreadable(cmp.Or(err, wire.ErrMalformed))
	}
	size, err := binary.ReadUvarint(r.in)
	if err != nil {
		return 0, "", unreadable(err)
	}
	r.left -= int64(size) + 1
	if size > maxRecord || r.left < 0 {
		return 0, "", Bad(fmt.Errorf("it unpacks past the limits of %d MiB for a record and %d times its size in all", maxRecord>>20, maxRatio))
	}
	var text strings.Builder
	text.Grow(int(size))
	if _, err := io.CopyN(&text, r.in, int64(size)); err != nil {
		return 0, "", unreadable(err)
	}
	return kind, text.String(), nil
}

func decode[T any](record string, fields func(*wire.Codec, *T)) (T, error) {
	v, err := wire.Decode(record, fields)
	if err != nil {
		err = Bad(err)
	}
	return v, err
}
