package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// In oc-mirror v2's working directory, each of these has a REPOSITORY/TAG for a
// release: the first with its files, the second with an OCI copy of its image.
const (
	extractedDir = "hold-release"
	convertedDir = "release-images"
)

func isWorkingDir(dir place) bool {
	hasSignedCopies := dir.join(convertedDir).isDir() && dir.join("signatures").isDir()
	return hasSignedCopies || dir.join(extractedDir).isDir()
}

// workingDir reads the releases that oc-mirror v2 has looked into, unless their
// images have been read already.
func (r *reader) workingDir(ctx context.Context, dir place) error {
	digests, err := signedDigests(dir.join("signatures"))
	if err != nil {
		return fmt.Errorf("signatures: %w", err)
	}
	for _, kind := range []string{extractedDir, convertedDir} {
		held, err := heldReleases(dir.join(kind))
		if err != nil {
			return fmt.Errorf("%s: %w", kind, err)
		}
		for _, at := range held {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			tag := path.Base(at.path)
			digest := digests[tag]
			if pinned, ok := digestInName(tag); ok { // it was asked for by digest
				digest = pinned.String()
			}
			if err := r.heldRelease(at, tag, digest); err != nil {
				r.failures = append(r.failures, failure{Found{Name: at.name, Err: err}, digest, usualTag(tag)})
			}
		}
	}
	return r.graphsIn(ctx, dir)
}

// heldRelease yields one release of a working directory. Its digest may be unknown.
func (r *reader) heldRelease(at place, tag, digest string) error {
	key := cmp.Or(usualTag(tag), tag)
	if r.taken[cmp.Or(digest, key)] != 0 {
		return nil
	}
	if !r.isKnown(at.name, digest) {
		held, err := r.readHeld(at)
		if held == nil {
			return err
		}
		_, arch, _ := release.ParseTag(tag)
		held.Arch, held.Digest, held.ListDigest = cmp.Or(held.Arch, arch), digest, ""
		if held.Arch == "multi" { // what is signed is the list
			held.Digest, held.ListDigest = "", digest
		}
		r.yield(Found{Name: at.name, Release: held})
	}
	r.take(release.FormManifests, digest, key)
	return nil
}

// readHeld reads a release's files or its OCI copy, or nothing if at has neither.
func (r *reader) readHeld(at place) (*index.Release, error) {
	if files := at.join("release-manifests"); files.isDir() {
		return readManifests(files)
	}
	s, err := ociLayout(at)
	if s == nil {
		return nil, err
	}
	if len(s.images) != 1 {
		return nil, errors.New("the OCI copy does not hold exactly one image")
	}
	m, list, err := r.resolve(s, s.images[0].digest)
	if m == nil {
		return nil, err
	}
	return s.release(m, list)
}

// heldReleases returns the directories two levels below dir.
func heldReleases(dir place) (held []place, err error) {
	repos, err := dir.listIfThere()
	if err != nil {
		return nil, err
	}
	for _, repo := range repos {
		tags, err := dir.join(repo.Name()).listIfThere()
		if err != nil {
			return nil, err
		}
		for _, tag := range tags {
			if tag.IsDir() {
				held = append(held, dir.join(repo.Name(), tag.Name()))
			}
		}
	}
	return held, nil
}

// signedDigests returns the digests of releases by tag, from the names of their
// signatures. A tag that has had several digests has none.
func signedDigests(dir place) (map[string]string, error) {
	entries, err := dir.listIfThere()
	digests := map[string]string{}
	for _, entry := range entries {
		tag, hex, _ := strings.Cut(entry.Name(), "-sha256-")
		digest, ok := digestInName(hex)
		if !ok {
			continue
		}
		if other, seen := digests[tag]; seen && other != digest.String() {
			digests[tag] = ""
		} else {
			digests[tag] = digest.String()
		}
	}
	return digests, err
}
