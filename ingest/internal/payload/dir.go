package payload

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// FromDir reads a release from the files of release-manifests/, of which only
// image-references must be there. The release has no digest, and has an
// architecture only if the payload states one.
func FromDir(fsys fs.FS) (*index.Release, error) {
	switch info, err := fs.Stat(fsys, referencesFile); {
	case errors.Is(err, fs.ErrNotExist), err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%w: the directory has no file named %s", ErrNotRelease, referencesFile)
	case err != nil:
		return nil, err
	}

	files, entries := newManifests(true), 0
	err := fs.WalkDir(fsys, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entries++; entries > maxFiles {
			return errTooMany("files", maxFiles)
		}
		// Stat follows links, and spares us opening a pipe, which would block.
		info, err := fs.Stat(fsys, name)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		file, err := fsys.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return files.add(name, info.Size(), file)
	})
	if err != nil {
		return nil, err
	}
	return files.release(release.FormManifests)
}
