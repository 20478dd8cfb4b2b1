package disk

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const filePrefix = "file://"

// IsLocal reports whether a source is on disk: it exists, or begins with file://
// or with one of skopeo's oci:, oci-archive:, docker-archive: and dir:.
func IsLocal(source string) bool {
	_, hasTransport := cutTransport(source)
	return hasTransport || strings.HasPrefix(source, filePrefix) || exists(source)
}

// A location is a source, taken apart.
type location struct {
	root      string // a path of the operating system
	within    string // a slash-separated path below it, if any
	reference string // a tag, a name, a digest or @INDEX, if any
}

// locate takes a source apart. A prefix says only how to do that: the layout
// speaks for itself.
func locate(source, dir string) location {
	if exists(source) {
		return location{root: source}
	}
	if rest, ok := strings.CutPrefix(source, filePrefix); ok {
		return locateInTree(rest, cmp.Or(dir, "."))
	}
	rest, ok := cutTransport(source)
	if !ok || exists(rest) {
		return location{root: rest}
	}
	// Both a path and a reference may hold colons.
	for i, c := range rest {
		if c == ':' && exists(rest[:i]) && !isDrive(rest[:i+1]) {
			return location{root: rest[:i], reference: rest[i+1:]}
		}
	}
	return location{root: rest}
}

// locateInTree resolves oc's REPO[:TAG][@DIGEST]. To oc-mirror, the same prefix
// introduces a directory.
func locateInTree(name, dir string) location {
	repo, digest, _ := strings.Cut(name, "@")
	repo, tag, _ := strings.Cut(repo, ":")
	loc := location{root: dir, within: path.Join("v2", repo), reference: cmp.Or(digest, tag)}
	if exists(name) && !exists(filepath.Join(dir, loc.within)) {
		return location{root: name}
	}
	return loc
}

func cutTransport(source string) (rest string, ok bool) {
	switch transport, rest, ok := strings.Cut(source, ":"); transport {
	case "oci", "oci-archive", "docker-archive", "dir":
		if ok {
			return rest, true
		}
	}
	return source, false
}

func isDrive(name string) bool { return filepath.VolumeName(name) == name }

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
