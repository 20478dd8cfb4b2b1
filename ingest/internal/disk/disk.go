// Package disk finds the releases in files, directories and archives: the trees
// of oc, the archives, working directories and caches of oc-mirror, the layouts
// of skopeo and podman, extracted manifests, and saved text.
//
// An archive is indexed by its headers and presented as a file system, so one
// walk serves directories and archives alike. Where the walk recognises a layout,
// that layout only says which images it lists and where it keeps a blob. Of an
// image, the manifest and configuration are read, and of a release also the last
// layer. Nothing is written, and no path leads out of the source.
package disk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// The limits on a source. A mirror of many releases and operators has some
// 100,000 files, and a manifest has a few kilobytes.
const (
	maxMembers      = 1_000_000 // files and directories in all of a source's archives
	maxMemberName   = 1024      // bytes in a member's path
	maxDepth        = 64        // directories and archives within each other
	maxLinks        = 8         // links followed to reach a member
	maxManifestSize = 4 << 20   // a manifest, a list of them or an image's configuration
	maxLooseSize    = 64 << 20  // a larger file in a directory is not taken for text
)

// ErrNoRelease is wrapped by the error for a source that is something else, as
// opposed to one that is damaged.
var ErrNoRelease = errors.New("holds no release")

// Options adjust [Read]. The zero value works.
type Options struct {
	// Dir is the directory that file://REPO:TAG refers to, as with oc's --dir.
	Dir string
	// Platform is a regular expression that chooses the first image whose
	// OS/ARCH[/VARIANT] it matches from a manifest list. If it is empty, that is
	// linux/amd64, or else the only image that is present.
	Platform string
	// Known reports whether the release with that digest need not be read.
	Known func(digest string) bool
	// Taken has the files in a directory that were read as something else, by their paths.
	Taken map[string]bool
}

// Found is one release of a source. One of Release, Carried, Known, Err and PassedOver is set.
type Found struct {
	Name    string // where it is, for messages
	Release *index.Release
	Carried *Carried // in place of a release
	Known   bool     // Options.Known said so of Digest
	Digest  string   // set only with Known
	Err     error    // why this one cannot be read; it does not repeat Name
	// PassedOver is why a release that the source only mentions was not read. It is no failure.
	PassedOver error
}

// Read calls yield, on the caller's goroutine, for each release in a source for
// which [IsLocal] holds. Tags that share a digest are one release. Read fails if
// the source as a whole is unreadable or cut off, or gives nothing to yield.
func Read(ctx context.Context, source string, o Options, yield func(Found)) error {
	r, err := newReader(o, yield)
	if err != nil {
		return err
	}
	loc := locate(source, o.Dir)
	r.reference = loc.reference
	if err := r.finish(r.source(ctx, loc)); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}

// ReadStream is [Read] for text that can only be read once, such as standard input.
func ReadStream(name string, in io.Reader, yield func(Found)) error {
	if err := readText(name, in, yield); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// A reader holds the state of one call to Read.
type reader struct {
	known     func(digest string) bool
	others    map[string]bool
	platform  *regexp.Regexp // nil for the default
	reference string         // if set, only the image with this name is wanted
	yield     func(Found)
	inStore   func(*store) // if set, it is given each store, whose releases are not read

	yielded  bool
	taken    map[string]release.Form // the fullest form yielded, by digest and by tag
	failures []failure
	members  int   // counted against maxMembers
	unread   error // the last thing that was passed over, and may hold a release
}

// A failure is held back, for another part of the source may supply the release.
type failure struct {
	Found
	digest, tag string
}

func newReader(o Options, yield func(Found)) (r *reader, err error) {
	r = &reader{known: o.Known, others: o.Taken, taken: map[string]release.Form{}}
	r.yield = func(f Found) {
		r.yielded = r.yielded || f.PassedOver == nil
		yield(f)
	}
	if o.Platform != "" {
		if r.platform, err = regexp.Compile(o.Platform); err != nil {
			return nil, fmt.Errorf("the platform filter: %w", err)
		}
	}
	return r, nil
}

// source reads what the user named. Unlike the paths within it, that may be a
// link to anywhere, or a pipe.
func (r *reader) source(ctx context.Context, loc location) error {
	info, err := os.Stat(loc.root)
	if err != nil {
		return cause(err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		pipe, err := os.Open(loc.root)
		if err != nil {
			return cause(err)
		}
		defer pipe.Close()
		return readText(loc.root, pipe, r.yield)
	}
	if !info.IsDir() {
		dir := filepath.Dir(loc.root)
		return r.namedFile(ctx, place{fsys: os.DirFS(dir), path: ".", name: dir}, filepath.Base(loc.root))
	}
	root, err := os.OpenRoot(loc.root)
	if err != nil {
		return cause(err)
	}
	defer root.Close()
	dir := place{fsys: root.FS(), path: ".", name: loc.root}.join(loc.within)
	if !dir.isDir() {
		return fmt.Errorf("there is no directory %s: give the one that holds v2/ with --dir", dir.name)
	}
	return r.directory(ctx, dir)
}

// finish ends a walk that returned err.
func (r *reader) finish(err error) error {
	if err != nil {
		return err
	}
	for _, f := range r.failures {
		if r.taken[f.digest] != 0 || r.taken[f.tag] != 0 {
			continue
		}
		if f.PassedOver != nil {
			r.passOver(f.Name, f.PassedOver)
		}
		r.yield(f.Found)
		r.take(release.FormImage, f.digest)
	}
	switch {
	case r.yielded:
		return nil
	case r.reference != "":
		return fmt.Errorf("%w named %s", ErrNoRelease, r.reference)
	case r.unread != nil:
		return fmt.Errorf("%w, unless in %w", ErrNoRelease, r.unread)
	}
	return fmt.Errorf("%w: no release image in a layout of oc, oc-mirror, skopeo or podman, "+
		"no image-references, no output of `oc adm release info` and no changelog", ErrNoRelease)
}

// passOver notes something unreadable, to name it if the source has nothing else.
func (r *reader) passOver(name string, cause error) { r.unread = fmt.Errorf("%s: %w", name, cause) }

// take notes that the release with these digests and tags has been yielded.
func (r *reader) take(form release.Form, keys ...string) {
	for _, key := range keys {
		if key != "" {
			r.taken[key] = max(r.taken[key], form)
		}
	}
}

// isKnown yields a release as known, if the caller knows it.
func (r *reader) isKnown(name, digest string) bool {
	if digest == "" || r.known == nil || !r.known(digest) {
		return false
	}
	r.yield(Found{Name: name, Known: true, Digest: digest})
	return true
}
