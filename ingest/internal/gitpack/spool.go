package gitpack

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Spool is a pack in a temporary file.
type Spool struct {
	file     *os.File
	size     int64
	unlinked bool
}

// NewSpool stores the pack that r holds in dir, and verifies its checksum.
func NewSpool(dir string, r io.Reader) (*Spool, error) {
	file, err := os.CreateTemp(dir, "reldex-pack-")
	if err != nil {
		return nil, diskError(err)
	}
	// Where an open file can lose its name, not even a kill leaves it behind.
	s := &Spool{file: file, unlinked: os.Remove(file.Name()) == nil}
	if err := s.fill(r); err != nil {
		s.Close()
		return nil, diskError(err)
	}
	return s, nil
}

func (s *Spool) fill(r io.Reader) error {
	in := bufio.NewReaderSize(r, 64<<10)
	sha := sha1.New()
	for {
		chunk, err := in.Peek(in.Size())
		if err != nil && err != io.EOF {
			return err
		}
		if len(chunk) < packTrailerSize {
			return ErrIncomplete
		}
		if s.size == 0 {
			if _, err := countObjects(chunk); err != nil {
				return err
			}
		}
		// What may turn out to be the checksum stays behind for the next round.
		body, trailer := chunk[:len(chunk)-packTrailerSize], chunk[len(chunk)-packTrailerSize:]
		sha.Write(body)
		last := err == io.EOF
		if last {
			if !bytes.Equal(sha.Sum(nil), trailer) {
				return ErrIncomplete
			}
			body = chunk
		}
		s.size += int64(len(body))
		if s.size > MaxPackBytes {
			return TooLarge("the pack", MaxPackBytes)
		}
		if _, err := s.file.Write(body); err != nil || last {
			return err
		}
		if _, err := in.Discard(len(body)); err != nil {
			return err
		}
	}
}

// Scan hands every object of some types to visit, in no order.
func (s *Spool) Scan(ctx context.Context, visit func(Object) error, types ...Type) error {
	return scanPack(ctx, s.file, s.size, types, visit)
}

// Close removes the file.
func (s *Spool) Close() error {
	err := s.file.Close()
	if !s.unlinked {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return diskError(err)
}

// diskError drops a temporary file's name, which differs every time, from an error.
func diskError(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("temporary file for a pack: %w", failure.Err)
	}
	return err
}
