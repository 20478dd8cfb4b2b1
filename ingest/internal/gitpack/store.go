package gitpack

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"github.com/reldex/reldex/index/git"
)

const (
	// walkWindow suits jumping from a commit to its parent.
	walkWindow = 2 << 10
	// maxAlternateDepth is as far as git follows alternates of alternates.
	maxAlternateDepth = 5
)

// Store is a clone's objects, with those that it borrows from other clones. It is
// not safe for concurrent use.
type Store struct {
	dirs  []string
	packs []*pack
	files []*os.File
}

// OpenStore opens an objects directory.
func OpenStore(dir string) (*Store, error) {
	s := &Store{}
	if err := s.add(dir, 0); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// HasPacks reports whether any of the store's objects are packed.
func (s *Store) HasPacks() bool { return len(s.packs) > 0 }

// add opens an objects directory, and its alternates.
func (s *Store) add(dir string, depth int) error {
	if depth > maxAlternateDepth || slices.Contains(s.dirs, dir) {
		return nil
	}
	s.dirs = append(s.dirs, dir)
	files, err := os.ReadDir(filepath.Join(dir, "pack"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".idx"); ok && !strings.HasPrefix(name, ".") {
			// Like git, overlook half a pack: another process may be repacking.
			if err := s.addPack(filepath.Join(dir, "pack", name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	alternates, _ := os.ReadFile(filepath.Join(dir, "info", "alternates")) // most have none
	for line := range strings.Lines(string(alternates)) {
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			if err := s.add(ResolvePath(dir, line), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// ResolvePath interprets a path that git has written into a file in dir.
func ResolvePath(dir, path string) string {
	path = filepath.FromSlash(strings.TrimSpace(path))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if physical, err := filepath.EvalSymlinks(dir); err == nil {
		dir = physical
	}
	return filepath.Join(dir, path)
}

func (s *Store) addPack(stem string) error {
	table, err := os.Open(stem + ".idx")
	if err != nil {
		return err
	}
	defer table.Close()
	offsets := idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(table).Decode(offsets); err != nil {
		return err
	}
	file, err := os.Open(stem + ".pack")
	if err != nil {
		return err
	}
	s.files = append(s.files, file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	s.packs = append(s.packs, newPack(file, info.Size(), walkWindow, func(hash git.Hash) (int64, bool) {
		offset, err := offsets.FindOffset(plumbing.Hash(hash))
		return offset, err == nil
	}))
	return nil
}

// Close closes the store's packs.
func (s *Store) Close() error {
	var errs []error
	for _, file := range s.files {
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}

// Read returns an object, verified against its name, or [ErrNotFound].
func (s *Store) Read(kind Type, name git.Hash) (Object, error) {
	found, err := s.read(name)
	switch {
	case errors.Is(err, ErrTooLarge):
		return Object{}, TooLarge(fmt.Sprint(kind, " ", name), MaxObjectBytes)
	case err != nil:
		return Object{}, fmt.Errorf("%s %s: %w", kind, name, err)
	case found.kind != kind:
		return Object{}, ErrNotFound
	}
	object := NewObject(kind, found.content)
	if object.Name != name {
		return Object{}, fmt.Errorf("%s %s is damaged", kind, name)
	}
	return object, nil
}

func (s *Store) read(name git.Hash) (unpacked, error) {
	for i, p := range s.packs {
		if offset, ok := p.find(name); ok {
			s.packs[0], s.packs[i] = p, s.packs[0] // the next object is likely there too
			return p.objectAt(offset)
		}
	}
	hex := name.String()
	for _, dir := range s.dirs {
		if object, err := readLoose(filepath.Join(dir, hex[:2], hex[2:])); !errors.Is(err, fs.ErrNotExist) {
			return object, err
		}
	}
	return unpacked{}, ErrNotFound
}

func readLoose(path string) (unpacked, error) {
	file, err := os.Open(path)
	if err != nil {
		return unpacked{}, err
	}
	defer file.Close()
	object, err := objfile.NewReader(bufio.NewReader(file))
	if err != nil {
		return unpacked{}, err
	}
	defer object.Close()
	kind, size, err := object.Header()
	if err != nil {
		return unpacked{}, err
	}
	if size < 0 || size > MaxObjectBytes {
		return unpacked{}, ErrTooLarge
	}
	content := make([]byte, size)
	_, err = io.ReadFull(object, content)
	return unpacked{kind, content}, err
}
