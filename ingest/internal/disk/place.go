package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
)

// A place is a file or a directory, on disk or in an archive.
type place struct {
	fsys  fs.FS
	path  string // within fsys
	name  string // for messages
	depth int    // below the source
}

// A file can be read at any offset, as those on disk and in archives can.
type file interface {
	fs.File
	io.ReaderAt
}

// join returns a place below p. If elem leads out of the file system, the place
// cannot be opened.
func (p place) join(elem ...string) place {
	rel := path.Join(elem...)
	return place{p.fsys, path.Join(p.path, rel), filepath.Join(p.name, rel), p.depth + 1}
}

// list returns a directory's entries, sorted by name.
func (p place) list() ([]fs.DirEntry, error) {
	if p.depth > maxDepth {
		return nil, fmt.Errorf("it lies more than %d directories deep", maxDepth)
	}
	entries, err := fs.ReadDir(p.fsys, p.path)
	return entries, cause(err)
}

// listIfThere is list for a directory that a layout may lack.
func (p place) listIfThere() ([]fs.DirEntry, error) {
	if !p.isDir() {
		return nil, nil
	}
	return p.list()
}

func (p place) isDir() bool {
	info, err := fs.Stat(p.fsys, p.path)
	return err == nil && info.IsDir()
}

func (p place) isFile() bool {
	_, err := p.size()
	return err == nil
}

var errIrregular = errors.New("not a regular file")

// size returns the size of a regular file.
func (p place) size() (int64, error) {
	info, err := fs.Stat(p.fsys, p.path)
	if err != nil {
		return 0, cause(err)
	}
	if !info.Mode().IsRegular() {
		return 0, errIrregular
	}
	return info.Size(), nil
}

// open opens a regular file. It looks first, for opening a pipe would block.
func (p place) open() (f file, size int64, err error) {
	if size, err = p.size(); err != nil {
		return nil, 0, err
	}
	opened, err := p.fsys.Open(p.path)
	if err != nil {
		return nil, 0, cause(err)
	}
	f, ok := opened.(file)
	if !ok {
		return nil, 0, errors.Join(errIrregular, opened.Close())
	}
	return f, size, nil
}

// read returns the content of a file of a layout's own, such as a manifest.
func (p place) read() ([]byte, error) {
	f, size, err := p.open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size > maxManifestSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxManifestSize>>20)
	}
	return io.ReadAll(io.LimitReader(f, size))
}

// cause strips an error of the path in it, which is relative to some root and
// means less to a user than the name of a place.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
