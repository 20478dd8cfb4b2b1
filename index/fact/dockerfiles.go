package fact

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
)

// Dockerfiles says which images of the payload a commit's Dockerfiles take programs from.
type Dockerfiles struct {
	State DockerfileState
	Files []Dockerfile // those that take any, by path
}

// DockerfileState says whether a commit's Dockerfiles were read. The numbers are stored.
type DockerfileState uint8

// The states of a commit's Dockerfiles.
const (
	DockerfilesUnread  DockerfileState = 0 // the next ingest tries
	DockerfilesRefused DockerfileState = 1 // by a server, which is not asked for them again
	DockerfilesRead    DockerfileState = 2
)

// Dockerfile is one that takes from other images, by FROM or COPY --from.
type Dockerfile struct {
	Path    string
	Sources []string // the payload's names for them, such as cli
}

func dockerfilesFields(c *wire.Codec, d *Dockerfiles) {
	wire.Int(c, &d.State)
	wire.List(c, &d.Files, func(c *wire.Codec, f *Dockerfile) {
		wire.String(c, &f.Path)
		wire.Strings(c, &f.Sources)
	})
}

// SourcesOf returns the images that one takes programs from, given all that are built from its commit.
//
// Nothing in a repository says which Dockerfile makes which image. So each counts for every
// image, unless its path shows that it makes another, or that it is for tests or developers.
func (d Dockerfiles) SourcesOf(image string, siblings []string) (sources []string) {
	hasOwnDirectory := slices.ContainsFunc(d.Files, func(f Dockerfile) bool { return f.isInDirectoryOf(image) })
	for _, f := range d.Files {
		isOfOtherDirectory := hasOwnDirectory && f.hasOwnDirectory() && !f.isInDirectoryOf(image) && !strings.Contains(f.Path, "base")
		isForOthers := !f.names(image) && cmp.Or(isOfOtherDirectory, slices.ContainsFunc(siblings, f.names))
		if !isForOthers && !f.isUnshipped(image) {
			sources = append(sources, f.Sources...)
		}
	}
	slices.Sort(sources)
	return slices.DeleteFunc(slices.Compact(sources), func(source string) bool { return source == image })
}

// names reports whether the path has an image's name, as images/cli/Dockerfile and Dockerfile.cli.ocp have.
func (f Dockerfile) names(image string) bool {
	return path.Base(path.Dir(f.Path)) == image || slices.Contains(strings.Split(path.Base(f.Path), "."), image)
}

// hasOwnDirectory reports whether the file is in a directory for one image, such as images/cli.
func (f Dockerfile) hasOwnDirectory() bool {
	return slices.Contains([]string{"images", "image"}, path.Base(path.Dir(path.Dir(f.Path))))
}

// isInDirectoryOf also takes images/baremetal for the directory of baremetal-installer.
func (f Dockerfile) isInDirectoryOf(image string) bool {
	return f.hasOwnDirectory() && strings.HasPrefix(image+"-", path.Base(path.Dir(f.Path))+"-")
}

// isUnshipped goes by the words of the path. Those of the image's own name do not count: there is an image named tests.
func (f Dockerfile) isUnshipped(image string) bool {
	words := strings.FieldsFunc(strings.ToLower(f.Path), func(r rune) bool { return strings.ContainsRune("/.-_", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		isOwn := f.names(image) && slices.Contains(strings.Split(image, "-"), word)
		return !isOwn && slices.Contains([]string{"test", "tests", "e2e", "dev", "devel", "demo", "example", "upi"}, word)
	})
}

// Dockerfiles returns a function that gives those of a pinned commit, as [Reader.Modules] names it.
// It is told for how many pins it will be asked, as to read all at once is quicker for many.
func (r *Reader) Dockerfiles(pins int) (func(repo, commit string) (Dockerfiles, error), error) {
	const many = 1000
	var all map[factset.Key]*modulePin
	if pins >= many {
		var err error
		if all, err = r.readModulePins(); err != nil {
			return nil, err
		}
	}
	return func(repo, commit string) (_ Dockerfiles, err error) {
		hash, _ := git.ParseHash(commit)
		key := modulePinKey(repo, hash)
		pin := all[key]
		if all == nil {
			pin, err = modulePins.Get(r.sets, key)
		}
		if pin == nil {
			return Dockerfiles{}, err
		}
		return pin.dockerfiles, nil
	}, nil
}

func (r *Reader) readModulePins() (map[factset.Key]*modulePin, error) {
	all, err := modulePins.All(r.sets)
	byKey := make(map[factset.Key]*modulePin, len(all))
	for i, pin := range all {
		byKey[modulePinKey(pin.repo, pin.commit)] = &all[i]
	}
	return byKey, err
}
