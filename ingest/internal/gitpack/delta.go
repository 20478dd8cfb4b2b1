package gitpack

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	// maxBaseBytes bounds the objects that a pack keeps at hand for deltas.
	maxBaseBytes = 2 * MaxObjectBytes
	// maxNamedBytes is the size up to which an oversized object is still hashed,
	// to name it in the error.
	maxNamedBytes = 4 * MaxObjectBytes
)

// unpacked is an object whose name has not been computed.
type unpacked struct {
	kind    Type
	content []byte
}

// objectAt returns the object at an offset, which is valid until the next call.
// It follows a chain of deltas down to an object that is whole or at hand, and
// then applies them from there upwards.
func (p *pack) objectAt(offset int64) (unpacked, error) {
	var chain []int64
	object, atHand := p.bases[offset]
	for !atHand {
		e, err := p.entryAt(offset)
		if err != nil {
			return object, err
		}
		if !e.kind.IsDelta() {
			content, err := p.content(e)
			if err != nil || len(chain) == 0 {
				return unpacked{e.kind, content}, err
			}
			object = p.remember(offset, unpacked{e.kind, bytes.Clone(content)})
			break
		}
		chain = append(chain, offset)
		base, found := p.baseOf(e)
		if !found || len(chain) > MaxDeltaDepth {
			return object, e.damaged()
		}
		offset = base
		object, atHand = p.bases[offset]
	}
	for _, offset := range slices.Backward(chain) {
		patched, err := p.patch(object.content, offset)
		if err != nil {
			return object, err
		}
		object = p.remember(offset, unpacked{object.kind, patched})
	}
	return object, nil
}

// baseOf returns the offset of the entry that a delta builds on.
func (p *pack) baseOf(delta entry) (offset int64, found bool) {
	if delta.kind == plumbing.REFDeltaObject {
		return p.find(delta.baseHash)
	}
	return delta.baseOffset, true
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
	if size > MaxObjectBytes {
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

// remember keeps an object at hand, and returns it. Deltas lie close to their
// bases, so it costs little to forget them all when there are too many.
func (p *pack) remember(offset int64, object unpacked) unpacked {
	const overhead = 200 // about what the map spends on an entry
	p.baseBytes += overhead + len(object.content)
	if p.baseBytes > maxBaseBytes {
		clear(p.bases)
		p.baseBytes = len(object.content)
	}
	p.bases[offset] = object
	return object
}

// oversized refuses the entry whose header was just read, by the object's name
// if that is cheap to learn.
func (p *pack) oversized(e entry) error {
	if e.kind.IsDelta() || e.size > maxNamedBytes {
		return e.tooLarge()
	}
	sha := newNamer(e.kind, e.size)
	err := p.inflate(e, func(r io.Reader) error {
		_, err := io.CopyN(sha, r, e.size)
		return err
	})
	if err != nil {
		return e.tooLarge()
	}
	return TooLarge(fmt.Sprintf("%s %x", e.kind, sha.Sum(nil)), MaxObjectBytes)
}

func (e entry) tooLarge() error {
	return TooLarge(fmt.Sprintf("the object at byte %d of the pack", e.offset), MaxObjectBytes)
}
