package gomod

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
)

// imageDirectories are where repositories keep Dockerfiles, besides their roots. Those
// of the first two may have a directory for each image.
var (
	imageCollections = []string{"images", "image"}
	imageDirectories = append([]string{"openshift", "openshift-hack", "build", "docker", "dockerfiles"}, imageCollections...)
)

// maxDockerfileDepth reaches openshift-hack/images/hyperkube.
const maxDockerfileDepth = 3

// A treeEntry is a file or a directory, with its name.
type treeEntry struct {
	filename string
	object   git.Hash
}

// A buildDirectory is what a search for Dockerfiles needs of a tree.
type buildDirectory struct{ dockerfiles, subdirectories []treeEntry }

func parseBuildDirectory(tree []byte) (d buildDirectory, err error) {
	for entry, err := range gitpack.TreeEntries(tree) {
		switch filename := string(entry.Filename); {
		case err != nil:
			return buildDirectory{}, err
		case entry.Type == gitpack.Tree:
			d.subdirectories = append(d.subdirectories, treeEntry{filename, entry.Name})
		case entry.Type == gitpack.Blob && isDockerfile(filename):
			d.dockerfiles = append(d.dockerfiles, treeEntry{filename, entry.Name})
		}
	}
	return d, nil
}

func isDockerfile(filename string) bool {
	name := strings.ToLower(filename)
	isAboutOne := strings.HasSuffix(name, "ignore") || strings.HasSuffix(name, ".md")
	namesOne := strings.Contains(name, "dockerfile") || strings.Contains(name, "containerfile")
	return namesOne && !isAboutOne
}

// A dockerfileSearch is one try at reading a commit's Dockerfiles. Like a listing, it
// goes on past what is not at hand, so that it wants as much as it can at once.
type dockerfileSearch struct {
	*reader
	files    []fact.Dockerfile
	searched int
	errs     []error
}

// dockerfiles returns those of a root tree that take from images of the payload.
func (r *reader) dockerfiles(root git.Hash) ([]fact.Dockerfile, error) {
	s := dockerfileSearch{reader: r}
	s.search(".", root, 0)
	return s.files, errors.Join(s.errs...)
}

func (s *dockerfileSearch) search(dir string, tree git.Hash, depth int) {
	if s.searched++; s.searched > MaxDirectories {
		s.errs = append(s.errs, errTooManyDirectories)
		return
	}
	d, err := load(s.reader, s.buildDirectories, gitpack.Tree, tree, parseBuildDirectory)
	s.errs = append(s.errs, err)
	for _, file := range d.dockerfiles {
		sources, err := load(s.reader, s.dockerfileSources, gitpack.Blob, file.object, parseDockerfile)
		if s.errs = append(s.errs, err); len(sources) > 0 {
			s.files = append(s.files, fact.Dockerfile{Path: path.Join(dir, file.filename), Sources: sources})
		}
	}
	for _, sub := range d.subdirectories {
		mayHaveOne := slices.Contains(imageDirectories, sub.filename) || slices.Contains(imageCollections, path.Base(dir))
		if mayHaveOne && depth < maxDockerfileDepth {
			s.search(path.Join(dir, sub.filename), sub.object, depth+1)
		}
	}
}
