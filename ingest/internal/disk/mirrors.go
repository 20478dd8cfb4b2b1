package disk

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// ocRepository recognises a repository of a tree that oc wrote, or of an archive
// of oc-mirror v1, which keeps the blobs of all repositories beside v2/.
func ocRepository(dir place) (*store, error) {
	manifests := dir.join("manifests")
	entries, err := manifests.listIfThere()
	if err != nil {
		return nil, err
	}
	blobs, ownBlobs := []place{manifests, dir.join("blobs")}, dir.join("blobs").isDir()
	if above, _, ok := strings.Cut("/"+dir.path, "/v2/"); ok {
		blobs = append(blobs, place{fsys: dir.fsys, path: path.Join(".", above, "blobs")})
	}
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return ownBlobs || strings.HasPrefix(e.Name(), "sha256") }) {
		return nil, nil
	}
	s := &store{places: func(digest v1.Hash) (places []place) {
		for _, in := range blobs {
			places = append(places, in.join(digest.String()), in.join(digest.Algorithm+"-"+digest.Hex))
		}
		return places
	}}

	holdsReleases := ownBlobs || isReleaseRepository(dir.path)
	absolute, _ := filepath.Abs(dir.name)
	absolute = filepath.ToSlash(absolute)
	for _, entry := range entries {
		im, ok := s.ocEntry(manifests.join(entry.Name()))
		if !ok {
			continue
		}
		suffix := "@" + im.digest.String()
		if im.tag != "" {
			suffix = ":" + im.tag
		}
		if i := strings.LastIndex(absolute, "/v2/"); i >= 0 && ownBlobs {
			im.location = filePrefix + absolute[i+len("/v2/"):] + suffix
		}
		im.name = dir.name + suffix
		im.expected = holdsReleases && usualTag(im.tag) != ""
		s.images = append(s.images, im)
	}
	return s, nil
}

// ocEntry reads an entry of manifests/. A tag is a link there, which copying may
// have broken, or replaced with the manifest or with the text of the link.
func (s *store) ocEntry(at place) (im listed, ok bool) {
	name := path.Base(at.path)
	if digest, ok := digestInName(name); ok && strings.HasPrefix(name, "sha256") && !strings.Contains(name, ".") {
		return listed{digest: digest}, true
	}
	im.tag = name
	if target, err := fs.ReadLink(at.fsys, at.path); err == nil {
		if digest, ok := digestInName(target); ok {
			return listed{digest: digest, tag: name}, true
		}
	}
	content, err := at.read()
	if err != nil {
		return im, false
	}
	if bytes.HasPrefix(content, []byte("{")) {
		im.digest = digestOf(content)
		s.name(im.digest, at)
		return im, true
	}
	im.digest, ok = digestInName(string(bytes.TrimSpace(content)))
	return im, ok
}

// registryStorage recognises docker/registry/v2, the storage of a registry, which
// is oc-mirror v2's cache and the bulk of its archives.
func registryStorage(dir place) (*store, error) {
	mayBeStorage := path.Base(dir.path) == "v2" || dir.join("blobs").isDir()
	if !mayBeStorage || !dir.join("repositories").isDir() {
		return nil, nil
	}
	s := &store{shared: true, places: func(digest v1.Hash) []place {
		return []place{dir.join("blobs", digest.Algorithm, digest.Hex[:min(2, len(digest.Hex))], digest.Hex, "data")}
	}}
	return s, s.addRepositories(dir.join("repositories"))
}

// addRepositories lists the images of the repositories at and below dir.
func (s *store) addRepositories(dir place) error {
	entries, err := dir.list()
	for _, entry := range entries {
		switch name := entry.Name(); {
		case err != nil:
			return err
		case name == "_manifests":
			err = s.addRepository(dir)
		case entry.IsDir() && !strings.HasPrefix(name, "_"):
			err = s.addRepositories(dir.join(name))
		}
	}
	return err
}

func (s *store) addRepository(repo place) error {
	tags, err := repo.join("_manifests/tags").listIfThere()
	if err != nil {
		return fmt.Errorf("tags of %s: %w", repo.name, err)
	}
	for _, entry := range tags {
		// A tag without a sound link has lost nothing: its image is among the revisions.
		tag := entry.Name()
		link, _ := repo.join("_manifests/tags", tag, "current/link").read()
		if digest, ok := digestInName(string(bytes.TrimSpace(link))); ok {
			expected := usualTag(tag) != "" && isReleaseRepository(repo.path)
			s.images = append(s.images, listed{digest: digest, name: repo.name + ":" + tag, tag: tag, expected: expected})
		}
	}
	revisions, err := repo.join("_manifests/revisions/sha256").listIfThere()
	if err != nil {
		return fmt.Errorf("revisions of %s: %w", repo.name, err)
	}
	for _, entry := range revisions {
		if digest, ok := digestInName(entry.Name()); ok {
			s.images = append(s.images, listed{digest: digest, name: repo.name + "@" + digest.String()})
		}
	}
	return nil
}

// isReleaseRepository tells oc-mirror's repositories of releases from those of
// operators, whose tags are versions too.
func isReleaseRepository(repo string) bool { return strings.Contains(path.Base(repo), "release") }
