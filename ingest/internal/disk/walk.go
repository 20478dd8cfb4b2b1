package disk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/payload"
)

// directory reads the layout that dir is, or else whatever is in it.
func (r *reader) directory(ctx context.Context, dir place) error {
	entries, err := dir.list()
	if err != nil {
		return err
	}
	for _, recognise := range []func(place) (*store, error){ociLayout, skopeoDir, dockerArchive, registryStorage} {
		if s, err := recognise(dir); err != nil {
			return err
		} else if s != nil {
			return r.store(ctx, s)
		}
	}
	switch {
	case dir.join("image-references").isFile():
		release, err := readManifests(dir)
		if err == nil {
			r.yield(Found{Name: dir.name, Release: release})
		}
		return err
	case isWorkingDir(dir):
		return r.workingDir(ctx, dir)
	case dir.join("v2").isDir() && dir.join("blobs").isDir(): // oc-mirror v1
		return r.directory(ctx, dir.join("v2"))
	}
	s, err := ocRepository(dir)
	if err != nil {
		return err
	}
	if s != nil {
		if err := r.store(ctx, s); err != nil || r.reference != "" {
			return err
		}
	}
	return r.entries(ctx, dir, entries, s != nil)
}

// entries reads what is in a plain directory, or the repositories that are named
// below one. It follows links to files, but not to directories, which may loop.
func (r *reader) entries(ctx context.Context, dir place, entries []fs.DirEntry, isRepository bool) error {
	archives := map[string]bool{}
	for _, entry := range entries {
		name := entry.Name()
		at, archive := dir.join(name), archiveOf(name)
		var err error
		switch {
		case name == ".git", r.others[at.name], isRepository && name == "blobs", isRepository && name == "manifests":
		case entry.IsDir():
			err = r.directory(ctx, at)
		case archive == "":
			err = r.file(ctx, at, true)
		case !archives[archive]:
			archives[archive] = true
			err = r.archive(ctx, segments(dir, entries, archive)...)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errCompressed) && !strings.HasPrefix(name, "mirror_"):
			r.passOver(at.name, errCompressed)
		case errors.Is(err, ErrNoRelease), errors.Is(err, errIrregular):
		case errors.Is(err, fs.ErrNotExist) && entry.Type() == fs.ModeSymlink && archive == "": // a broken link
		case err != nil:
			r.yield(Found{Name: at.name, Err: err})
		}
	}
	return nil
}

// namedFile reads the file that is the source. A segment stands for its whole
// archive, since one image may be spread over all of them.
func (r *reader) namedFile(ctx context.Context, dir place, name string) error {
	archive := archiveOf(name)
	if archive == "" {
		return r.file(ctx, dir.join(name), false)
	}
	entries, err := dir.list()
	if err != nil {
		return err
	}
	return r.archive(ctx, segments(dir, entries, archive)...)
}

// file reads an archive or a text. A loose file is one that was found in a
// directory, and not named by the user.
func (r *reader) file(ctx context.Context, at place, loose bool) error {
	f, size, err := at.open()
	if err != nil {
		return err
	}
	defer f.Close()
	head := make([]byte, min(size, blockSize))
	if _, err := io.ReadFull(f, head); err != nil {
		return cause(err)
	}
	switch kind := sniff(head); {
	case kind == tarFile, kind == binaryFile && strings.HasSuffix(at.path, ".tar") && size < blockSize:
		return r.archive(ctx, at)
	case loose && kind == textFile && size > maxLooseSize:
		return ErrNoRelease
	}
	return readText(at.name, io.NewSectionReader(f, 0, size), r.yield)
}

// archive reads a tar file, or several as the segments of one.
func (r *reader) archive(ctx context.Context, parts ...place) error {
	fsys := newTarFS(&r.members)
	for _, part := range parts {
		f, size, err := part.open()
		if err == nil {
			defer f.Close()
			err = fsys.add(ctx, f, size)
		}
		if err != nil && len(parts) > 1 {
			err = fmt.Errorf("segment %s: %w", filepath.Base(part.name), err)
		}
		if err != nil {
			return err
		}
	}
	return r.directory(ctx, place{fsys: fsys, path: ".", name: parts[0].name, depth: parts[0].depth})
}

var segmentName = regexp.MustCompile(`^(mirror(?:_seq\d+)?)_\d{6}\.tar$`)

// archiveOf returns the name that the segments of an oc-mirror archive share, if
// the file is one of them.
func archiveOf(name string) string {
	if m := segmentName.FindStringSubmatch(name); m != nil {
		return m[1]
	}
	return ""
}

func segments(dir place, entries []fs.DirEntry, archive string) (parts []place) {
	for _, entry := range entries {
		if archiveOf(entry.Name()) == archive {
			parts = append(parts, dir.join(entry.Name()))
		}
	}
	return parts
}

// readManifests reads an extracted release-manifests directory.
func readManifests(dir place) (*index.Release, error) {
	fsys, err := fs.Sub(dir.fsys, dir.path)
	if err != nil {
		return nil, err
	}
	return payload.FromDir(fsys)
}
