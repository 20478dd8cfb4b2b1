package disk

import (
	"io"
	"io/fs"
	"path"
	"time"
)

// A tarFS presents tar archives as one file system, without unpacking them. The
// archives must stay open while it is in use. A link is followed only as the
// last element of a path, and never out of the archive.
type tarFS struct {
	members map[string]*member
	count   *int // of members, shared with the source's other archives
}

var _ fs.ReadLinkFS = (*tarFS)(nil)

func newTarFS(count *int) *tarFS {
	return &tarFS{members: map[string]*member{".": {name: ".", mode: fs.ModeDir}}, count: count}
}

func (t *tarFS) Open(name string) (fs.File, error) {
	m, at := t.members[name], name
	for links := 0; m != nil && m.mode == fs.ModeSymlink && links < maxLinks; links++ {
		if path.IsAbs(m.target) {
			at = rooted(m.target)
		} else {
			at = path.Join(path.Dir(at), m.target)
		}
		m = t.members[at]
	}
	if m == nil || m.mode == fs.ModeSymlink {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return &openMember{SectionReader: io.NewSectionReader(m.archive, m.offset, m.size), info: m, unread: m.children}, nil
}

func (t *tarFS) Lstat(name string) (fs.FileInfo, error) {
	if m := t.members[name]; m != nil {
		return m, nil
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
}

func (t *tarFS) ReadLink(name string) (string, error) {
	if m := t.members[name]; m != nil && m.mode == fs.ModeSymlink {
		return m.target, nil
	}
	return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
}

// A member is a file of an archive. It is its own fs.FileInfo and fs.DirEntry.
type member struct {
	modified time.Time
	name     string
	mode     fs.FileMode // its type alone

	archive      io.ReaderAt // of a regular file
	offset, size int64
	target       string    // of a link
	children     []*member // of a directory
}

func (m *member) Name() string               { return m.name }
func (m *member) Size() int64                { return m.size }
func (m *member) Mode() fs.FileMode          { return m.mode | 0o444 }
func (m *member) Type() fs.FileMode          { return m.mode }
func (m *member) IsDir() bool                { return m.mode.IsDir() }
func (m *member) ModTime() time.Time         { return m.modified }
func (m *member) Sys() any                   { return nil }
func (m *member) Info() (fs.FileInfo, error) { return m, nil }

type openMember struct {
	*io.SectionReader
	info   *member
	unread []*member
}

func (f *openMember) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openMember) Close() error               { return nil }

func (f *openMember) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := make([]fs.DirEntry, n)
	for i := range entries {
		entries[i] = f.unread[i]
	}
	f.unread = f.unread[n:]
	return entries, nil
}
