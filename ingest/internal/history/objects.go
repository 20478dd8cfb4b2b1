package history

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

	"github.com/reldex/reldex/index"
)

const (
	// walkWindow suits jumping from a commit to its parent.
	walkWindow = 2 << 10
	// maxAlternateDepth is as far as git follows alternates of alternates.
	maxAlternateDepth = 5
)

// objects is a clone's object store, with those that it borrows from.
type objects struct {
	dirs  []string
	packs []*pack
	files []*os.File
}

// add opens an objects directory, and its alternates.
func (o *objects) add(dir string, depth int) error {
	if depth > maxAlternateDepth || slices.Contains(o.dirs, dir) {
		return nil
	}
	o.dirs = append(o.dirs, dir)
	files, err := os.ReadDir(filepath.Join(dir, "pack"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".idx"); ok && !strings.HasPrefix(name, ".") {
			// Like git, overlook half a pack: another process may be repacking.
			if err := o.addPack(filepath.Join(dir, "pack", name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	alternates, _ := os.ReadFile(filepath.Join(dir, "info", "alternates")) // most have none
	for line := range strings.Lines(string(alternates)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			if err := o.add(resolvePath(dir, line), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *objects) addPack(stem string) error {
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
	o.files = append(o.files, file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	o.packs = append(o.packs, newPack(file, info.Size(), walkWindow, func(hash index.Hash) (int64, bool) {
		offset, err := offsets.FindOffset(plumbing.Hash(hash))
		return offset, err == nil
	}))
	return nil
}

func (o *objects) Close() error {
	var errs []error
	for _, file := range o.files {
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}

// has reports whether the store holds a commit, in good order or not.
func (o *objects) has(hash index.Hash) bool {
	_, err := o.read(hash)
	return !errors.Is(err, errNoCommit)
}

// commit returns a commit, verified against its name, or errNoCommit.
func (o *objects) commit(hash index.Hash, decoder *commitDecoder) (index.Commit, error) {
	content, err := o.read(hash)
	if errors.Is(err, ErrTooLarge) {
		return index.Commit{}, tooLarge("commit "+hash.String(), MaxCommitBytes)
	} else if err != nil {
		return index.Commit{}, fmt.Errorf("commit %s: %w", hash, err)
	}
	commit, err := decoder.decode(content)
	if commit.Hash != hash {
		return index.Commit{}, fmt.Errorf("commit %s is damaged", hash)
	}
	return commit, err
}

// read returns a commit's content, which is valid until the next call.
func (o *objects) read(hash index.Hash) ([]byte, error) {
	for i, p := range o.packs {
		if offset, ok := p.find(hash); ok {
			o.packs[0], o.packs[i] = p, o.packs[0] // its parents are likely there too
			return p.commitAt(offset)
		}
	}
	name := hash.String()
	for _, dir := range o.dirs {
		if content, err := readLoose(filepath.Join(dir, name[:2], name[2:])); !errors.Is(err, fs.ErrNotExist) {
			return content, err
		}
	}
	return nil, errNoCommit
}

func readLoose(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	object, err := objfile.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, err
	}
	defer object.Close()
	switch kind, size, err := object.Header(); {
	case err != nil:
		return nil, err
	case kind != plumbing.CommitObject:
		return nil, errNoCommit
	case size < 0 || size > MaxCommitBytes:
		return nil, ErrTooLarge
	default:
		content := make([]byte, size)
		_, err := io.ReadFull(object, content)
		return content, err
	}
}
