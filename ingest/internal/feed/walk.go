// Package feed gets at the files that publishers of advisories, notes and update
// risks put out. They come alone, in directories or in archives, from a disk or a
// server. It knows nothing of what is in them.
package feed

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on a source. Red Hat's archives, the largest, unpack to some 100 times
// their size, with 60,000 files of up to 100 MB.
const (
	maxFiles = 1_000_000
	maxFile  = 1 << 30
	// An archive may unpack to maxRatio times the bytes that were read of it, and allowance more.
	maxRatio, allowance = 500, 64 << 20

	headSize = 8 << 10
)

// File is a file of a source. Its content is UTF-8, whatever it was saved as.
type File struct {
	Name     string // where it is, for messages
	Path     string // within the source, with slashes; of a lone file, its base name
	Modified time.Time
	Head     []byte // the first few kilobytes, to tell what it is by
	io.Reader
}

// ReadAll reads the whole file, unless it has more than some megabytes.
func (f *File) ReadAll(limitMiB int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(f, limitMiB<<20+1))
	if int64(len(content)) > limitMiB<<20 {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", limitMiB)
	}
	return content, err
}

// NewFile starts to read a file.
func NewFile(name, path string, modified time.Time, content io.Reader) (*File, error) {
	text := bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), headSize)
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return &File{name, path, modified, bytes.Clone(head), text}, nil
}

// Walk calls visit with the file at a path, or with each file of a directory or an
// archive (zip, or tar with any common compression), in their own order. It does not enter archives
// within those: see [Archives]. A file is good only during the call.
func Walk(ctx context.Context, source string, visit func(*File)) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	w := &walker{ctx: ctx, source: source, visit: visit}
	if info.IsDir() {
		return w.directory()
	}
	f, err := os.Open(source)
	if err != nil {
		return err
	}
	defer f.Close()
	return w.file(f, info.Size(), info.ModTime())
}

// WalkContent is [Walk] for a file or an archive that is in memory.
func WalkContent(ctx context.Context, name string, content *bytes.Reader, visit func(*File)) error {
	return (&walker{ctx: ctx, source: name, visit: visit}).file(content, content.Size(), time.Time{})
}

type walker struct {
	ctx    context.Context
	source string
	visit  func(*File)
	files  int
	// packed and unpacked count an archive's bytes so far.
	packed, unpacked atomic.Int64
}

// textExtensions are those of the files that are looked at in a directory.
var textExtensions = []string{"", ".json", ".yaml", ".yml", ".txt", ".adoc", ".csv", ".list", ".log", ".out"}

// ErrUnreadable reports that a directory was walked to its end, but that some of it could not be read.
var ErrUnreadable = errors.New("some of it cannot be read")

func (w *walker) directory() error {
	whole := true
	err := eachFile(w.source, func() { whole = false }, func(name string, path string) error {
		extension := strings.ToLower(filepath.Ext(name))
		endsInVersion := strings.Trim(extension, ".0123456789") == ""
		if !slices.Contains(textExtensions, extension) && !endsInVersion {
			return nil
		}
		info, statErr := os.Stat(name)
		if statErr == nil && !info.Mode().IsRegular() {
			return nil // a pipe, or a link to a directory
		}
		f, openErr := os.Open(name)
		if cmp.Or(statErr, openErr) != nil {
			whole = false
			return w.ctx.Err()
		}
		defer f.Close()
		return w.offer(name, path, info.ModTime(), f)
	})
	if err == nil && !whole {
		return ErrUnreadable
	}
	return err
}

// eachFile walks a directory, less the parts of images and clones. It calls
// unreadable for each directory that it cannot list.
func eachFile(dir string, unreadable func(), visit func(name, path string) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			unreadable()
			return fs.SkipDir
		case !entry.IsDir():
			return visit(filepath.Join(dir, filepath.FromSlash(path)), path)
		case slices.Contains([]string{".git", "blobs", "manifests", "release-manifests"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
}

// Archives returns the compressed archives in a directory, by their names. oc-mirror's are not among them.
func Archives(dir string) (names []string) {
	_ = eachFile(dir, func() {}, func(name, _ string) error { // Walk reports what cannot be read
		base := strings.ToLower(filepath.Base(name))
		endsIn := func(extension string) bool { return strings.HasSuffix(base, extension) }
		if slices.ContainsFunc([]string{".zip", ".tar.gz", ".tgz", ".tar.zst", ".tar.xz", ".tar.bz2"}, endsIn) && !strings.HasPrefix(base, "mirror_") {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func (w *walker) offer(name, path string, modified time.Time, content io.Reader) error {
	w.files++
	if w.files > maxFiles {
		return fmt.Errorf("it has more than the limit of %d files", maxFiles)
	}
	f, err := NewFile(name, path, modified, content)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return damaged(err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	w.visit(f)
	return w.ctx.Err()
}
