package disk

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

const blockSize = 512

var errCutOff = errors.New("the archive is cut off")

// add indexes an archive, reading its headers and seeking over all else. Its
// members replace earlier ones of the same name, as they would if unpacked.
func (t *tarFS) add(ctx context.Context, archive io.ReaderAt, size int64) error {
	in := io.NewSectionReader(archive, 0, size)
	head := make([]byte, blockSize)
	if n, _ := in.ReadAt(head, 0); sniff(head[:n]) == compressedFile {
		return errCompressed
	}
	headers := tar.NewReader(in)
	var end int64 // of the last member's content
	for last := "its start"; ctx.Err() == nil; {
		header, err := headers.Next()
		offset, _ := in.Seek(0, io.SeekCurrent)
		switch {
		case errors.Is(err, io.EOF) && offset >= end+blockSize && isZeroBlock(in, offset-blockSize):
			return nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("%w at %d bytes, in or after %.200q", errCutOff, size, last)
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return fmt.Errorf("the archive is damaged after %.200q: %w", last, err)
		}
		m := newMember(header, archive, offset)
		last, end = header.Name, offset+m.size
		if m.size > size-offset {
			return fmt.Errorf("%w at %d bytes, in %.200q", errCutOff, size, last)
		}
		if err := t.put(rooted(header.Name), m); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// isZeroBlock looks for the zeros that close an archive, since a tar.Reader is
// content without them.
func isZeroBlock(archive io.ReaderAt, offset int64) bool {
	var block [blockSize]byte
	n, _ := archive.ReadAt(block[:], offset)
	return n == blockSize && block == [blockSize]byte{}
}

func newMember(header *tar.Header, archive io.ReaderAt, offset int64) *member {
	switch header.Typeflag {
	case tar.TypeDir:
		return &member{mode: fs.ModeDir}
	case tar.TypeSymlink:
		return &member{mode: fs.ModeSymlink, target: header.Linkname}
	case tar.TypeLink:
		return &member{mode: fs.ModeSymlink, target: "/" + header.Linkname}
	case tar.TypeReg:
		if !hasHoles(header) {
			return &member{archive: archive, offset: offset, size: header.Size, modified: header.ModTime}
		}
	}
	return &member{mode: fs.ModeIrregular}
}

// hasHoles reports whether a member is stored in pieces, which no blob is worth.
func hasHoles(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return false
}

// rooted returns the valid path within an archive that name comes closest to.
func rooted(name string) string {
	return path.Clean("./" + path.Clean("/"+strings.ToValidUTF8(name, "\uFFFD")))
}

// put adds a member, and the directories above it that the archive leaves out.
func (t *tarFS) put(name string, m *member) error {
	if max(len(name), len(m.target)) > maxMemberName {
		return fmt.Errorf("the archive has a path longer than the limit of %d bytes", maxMemberName)
	}
	if old := t.members[name]; old != nil {
		if !old.IsDir() { // a directory keeps what is in it
			m.name = old.name
			*old = *m
		}
		return nil
	}
	if *t.count++; *t.count > maxMembers {
		return fmt.Errorf("the archive has more than the limit of %d members", maxMembers)
	}
	if err := t.put(path.Dir(name), &member{mode: fs.ModeDir}); err != nil {
		return err
	}
	parent := t.members[path.Dir(name)]
	m.name, t.members[name], parent.children = path.Base(name), m, append(parent.children, m)
	return nil
}
