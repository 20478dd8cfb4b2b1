package history

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	// maxBaseBytes bounds the commits that a pack keeps at hand for deltas.
	maxBaseBytes = 2 * MaxCommitBytes
	// maxNamedBytes is the size up to which an oversized commit is still hashed,
	// to name it in the error.
	maxNamedBytes = 4 * MaxCommitBytes
)

// errNoCommit means that an object is absent, or is of another kind.
var errNoCommit = errors.New("no such commit")

// commitAt returns the content of the commit at an offset, applying deltas as
// needed. It is valid until the next call, and must not be changed.
func (p *pack) commitAt(offset int64) ([]byte, error) {
	var chain []int64 // the deltas between the commit and content at hand
	content, ok := p.bases[offset]
	for ; !ok; content, ok = p.bases[offset] {
		e, err := p.entryAt(offset)
		if err != nil {
			return nil, err
		}
		if e.kind == plumbing.CommitObject {
			if content, err = p.content(e); err != nil || len(chain) == 0 {
				return content, err
			}
			content = p.remember(offset, bytes.Clone(content))
			break
		}
		if !e.kind.IsDelta() {
			return nil, errNoCommit
		}
		if chain = append(chain, offset); len(chain) > MaxDeltaDepth {
			return nil, e.damaged()
		}
		if offset = e.baseOffset; e.kind == plumbing.REFDeltaObject {
			if offset, ok = p.find(e.baseHash); !ok {
				return nil, e.damaged()
			}
		}
	}
	for _, offset := range slices.Backward(chain) {
		patched, err := p.patch(content, offset)
		if err != nil {
			return nil, err
		}
		content = p.remember(offset, patched)
	}
	return content, nil
}

func (p *pack) entryAt(offset int64) (entry, error) {
	if err := p.seek(offset); err != nil {
		return entry{}, entry{offset: offset}.damaged()
	}
	return p.next()
}

// patch applies the delta at an offset to its base.
func (p *pack) patch(base []byte, offset int64) ([]byte, error) {
	e, err := p.entryAt(offset)
	if err != nil {
		return nil, err
	}
	delta, err := p.content(e)
	if err != nil {
		return nil, err
	}
	// A delta opens with the sizes of its base and of its result.
	_, n := binary.Uvarint(delta)
	size, m := binary.Uvarint(delta[max(n, 0):])
	if n <= 0 || m <= 0 {
		return nil, e.damaged()
	}
	if size > MaxCommitBytes {
		return nil, e.tooLarge()
	}
	if err := p.spend(int64(size)); err != nil {
		return nil, err
	}
	patched, err := packfile.PatchDelta(base, delta)
	if err != nil {
		return nil, e.damaged()
	}
	return patched, nil
}

// remember keeps a commit at hand, and returns it. Deltas lie close to their
// bases, so it costs little to forget them all when there are too many.
func (p *pack) remember(offset int64, content []byte) []byte {
	if p.baseBytes += commitOverhead + len(content); p.baseBytes > maxBaseBytes {
		clear(p.bases)
		p.baseBytes = len(content)
	}
	p.bases[offset] = content
	return content
}

// oversized refuses the entry whose header was just read, by the commit's name
// if that is cheap to learn.
func (p *pack) oversized(e entry) error {
	if e.kind != plumbing.CommitObject || e.size > maxNamedBytes {
		return e.tooLarge()
	}
	sha := sha1.New()
	fmt.Fprintf(sha, "commit %d\x00", e.size)
	err := p.inflate(e, func(r io.Reader) error {
		_, err := io.CopyN(sha, r, e.size)
		return err
	})
	if err != nil {
		return e.tooLarge()
	}
	return tooLarge(fmt.Sprintf("commit %x", sha.Sum(nil)), MaxCommitBytes)
}

func (e entry) tooLarge() error {
	return tooLarge(fmt.Sprintf("the commit at byte %d of the pack", e.offset), MaxCommitBytes)
}
