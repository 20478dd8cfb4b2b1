package store

import (
	"errors"
	"os"
	"path"
	"runtime"
	"strings"
)

// SaveFolder durably writes a new folder, named KIND-RANDOM.EXT, whose files are in another
// library's layout. It returns them, with names such as "search-….bleve/root.bolt".
func (d Dir) SaveFolder(kind, ext string, fill func(folder string) error) (refs []Ref, err error) {
	name := newName(kind, ext)
	if err := d.Step("create " + kind); err != nil {
		return nil, err
	}
	if err := os.Mkdir(d.Join(name), 0o755); err != nil {
		return nil, err
	}
	if err := fill(d.Join(name)); err != nil {
		return nil, err
	}
	folder, statErr := os.Stat(d.Join(name))
	files, listErr := os.ReadDir(d.Join(name))
	if err := errors.Join(statErr, listErr); err != nil {
		return nil, err
	}
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			return nil, err
		}
		ref := Ref{Name: path.Join(name, file.Name()), Size: info.Size(), Branches: info.Size()}
		// bleve makes its files private. Whoever may read the folder must be able to search.
		if err := os.Chmod(d.Join(ref.Name), folder.Mode().Perm()&^0o111); err != nil {
			return nil, err
		}
		if ref, err = d.seal(ref); err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, SyncFolder(d.Join(name))
}

// TopOf returns the entry of a Dir that holds a file: its folder, or else the file itself.
func TopOf(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(folder string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder, and journals renames
	}
	f, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
