package history

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// errIncomplete means that a reply ended before its content did.
var errIncomplete = errors.New("incomplete reply")

// spool is a pack in a temporary file.
type spool struct {
	*os.File
	size     int64
	unlinked bool
}

// newSpool stores the pack that r holds in dir, and verifies its checksum.
func newSpool(dir string, r io.Reader) (*spool, error) {
	file, err := os.CreateTemp(dir, "reldex-pack-")
	if err != nil {
		return nil, diskError(err)
	}
	// Where an open file can lose its name, not even a kill leaves it behind.
	s := &spool{File: file, unlinked: os.Remove(file.Name()) == nil}
	if err := s.fill(r); err != nil {
		s.Close()
		return nil, diskError(err)
	}
	return s, nil
}

func (s *spool) fill(r io.Reader) error {
	in := bufio.NewReaderSize(r, 64<<10)
	sha := sha1.New()
	for {
		chunk, err := in.Peek(in.Size())
		if err != nil && err != io.EOF {
			return err
		}
		if len(chunk) < packTrailerSize {
			return errIncomplete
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
				return errIncomplete
			}
			body = chunk
		}
		if s.size += int64(len(body)); s.size > MaxPackBytes {
			return tooLarge("the pack", MaxPackBytes)
		}
		if _, err := s.Write(body); err != nil || last {
			return err
		}
		if _, err := in.Discard(len(body)); err != nil {
			return err
		}
	}
}

// Close removes the file.
func (s *spool) Close() error {
	err := s.File.Close()
	if !s.unlinked {
		err = errors.Join(err, os.Remove(s.Name()))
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
