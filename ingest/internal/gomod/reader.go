package gomod

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"golang.org/x/mod/modfile"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
)

var (
	// errPending means that an object is not at hand, and will be after the next fetch.
	errPending = errors.New("not fetched yet")
	// errAbsent means that the source does not have an object.
	errAbsent = errors.New("the clone or the server has the commit, but not its files")

	errTooManyDirectories = fmt.Errorf("there are too many directories to search: the limit is %d", MaxDirectories)
)

// result is a value, or why there is none.
type result[T any] struct {
	value T
	err   error
}

// A reader holds the objects that have been fetched, and what has been parsed from them.
type reader struct {
	objects map[git.Hash]result[[]byte]
	wanted  map[git.Hash]gitpack.Type // by the next fetch
	bytes   int

	directories  map[git.Hash]result[directory]
	modFiles     map[git.Hash]result[modFile]
	workFiles    map[git.Hash]result[workFile]
	modulePaths  map[git.Hash]result[string]
	vendorFiles  map[git.Hash]result[vendorFile]
	vendorParser vendorParser

	buildDirectories  map[git.Hash]result[buildDirectory]
	dockerfileSources map[git.Hash]result[[]string]
}

func newReader() *reader {
	emptyTree := gitpack.NewObject(gitpack.Tree, nil) // git knows it without storing it
	return &reader{
		objects: map[git.Hash]result[[]byte]{emptyTree.Name: {}},
		wanted:  map[git.Hash]gitpack.Type{},

		directories:  map[git.Hash]result[directory]{},
		modFiles:     map[git.Hash]result[modFile]{},
		workFiles:    map[git.Hash]result[workFile]{},
		modulePaths:  map[git.Hash]result[string]{},
		vendorFiles:  map[git.Hash]result[vendorFile]{},
		vendorParser: vendorParser{},

		buildDirectories:  map[git.Hash]result[buildDirectory]{},
		dockerfileSources: map[git.Hash]result[[]string]{},
	}
}

// fetch brings the objects that are wanted.
func (r *reader) fetch(ctx context.Context, source Source) error {
	err := source(ctx, r.wanted, func(object gitpack.Object, err error) error {
		if object.Type == gitpack.Blob && len(object.Content) > MaxFileBytes {
			object.Content, err = nil, gitpack.TooLarge("the file", MaxFileBytes)
		}
		r.objects[object.Name] = result[[]byte]{bytes.Clone(object.Content), err}
		r.bytes += len(object.Content)
		if r.bytes > MaxTotalBytes {
			return fmt.Errorf("the commits' directories and module files have over %d MiB", MaxTotalBytes>>20)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for name := range r.wanted {
		r.objects[name] = result[[]byte]{err: errAbsent}
	}
	clear(r.wanted)
	return nil
}

// load returns what parse makes of an object, which it does once. If the object is
// not at hand, the next fetch brings it.
func load[T any](r *reader, parsed map[git.Hash]result[T], kind gitpack.Type, name git.Hash, parse func([]byte) (T, error)) (T, error) {
	known, ok := parsed[name]
	if ok {
		return known.value, known.err
	}
	object, ok := r.objects[name]
	if !ok {
		r.wanted[name] = kind
		return known.value, errPending
	}
	known.err = object.err
	if object.err == nil {
		known.value, known.err = parse(object.value)
	}
	parsed[name] = known
	return known.value, known.err
}

func (r *reader) directory(name git.Hash) (directory, error) {
	return load(r, r.directories, gitpack.Tree, name, parseDirectory)
}

func (r *reader) modFile(name git.Hash) (modFile, error) {
	return load(r, r.modFiles, gitpack.Blob, name, parseModFile)
}

func (r *reader) workFile(name git.Hash) (workFile, error) {
	return load(r, r.workFiles, gitpack.Blob, name, parseWorkFile)
}

func (r *reader) vendorFile(name git.Hash) (vendorFile, error) {
	return load(r, r.vendorFiles, gitpack.Blob, name, r.vendorParser.parse)
}

// modulePath reads only the path from a go.mod, which takes far less than to parse it.
func (r *reader) modulePath(name git.Hash) (string, error) {
	return load(r, r.modulePaths, gitpack.Blob, name, func(text []byte) (string, error) { return modfile.ModulePath(text), nil })
}
