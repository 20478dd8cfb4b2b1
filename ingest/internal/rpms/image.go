package rpms

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/reldex/reldex/index"
)

const (
	metadataLabel = "io.openshift.metalayer"
	metadataFile  = "usr/share/openshift/base/meta.json"
	// componentsAnnotation lists the packages whose files rpm-ostree put in a layer.
	componentsAnnotation = "ostree.components"
	unpackagedContent    = "rpmostree-unpackaged-content"
)

// The limits on an image. A real layer unpacks to 1 GB at most, and a real database has 40 MB.
const (
	maxLayerSize    = 16 << 30
	maxMetadataSize = 16 << 20
	maxDatabaseSize = 1 << 30
)

// FromImage reads the packages of an operating system's image: from its metadata layer
// if it has one, and else from its RPM database, which is copied to tempDir for a while.
// It opens layers one at a time, the likeliest first, until it has the list.
func FromImage(image v1.Image, tempDir string) (list index.RPMList, err error) {
	config, err := image.ConfigFile()
	if err != nil {
		return list, fmt.Errorf("image configuration: %w", err)
	}
	manifest, err := image.Manifest()
	if err != nil {
		return list, fmt.Errorf("image manifest: %w", err)
	}
	for i, layer := range byLikelihood(manifest.Layers) {
		isLast := i == 0 && layer.Digest == manifest.Layers[len(manifest.Layers)-1].Digest
		search := &layerSearch{tempDir: tempDir, trustsMetadata: isLast && config.Config.Labels[metadataLabel] == "true"}
		packages, err := search.run(image, layer.Digest)
		if err != nil {
			return list, fmt.Errorf("layer %s: %w", layer.Digest, err)
		}
		if len(packages) > maxPackages {
			return list, fmt.Errorf("it has more than the limit of %d packages", maxPackages)
		}
		if len(packages) > 0 {
			return index.RPMList{HasEpochs: true, Packages: packages}, nil
		}
	}
	return list, errors.New("it has no RPM database")
}

// byLikelihood orders layers from the top down, as an upper layer's database hides a
// lower one's. The layers that hold only some packages' own files come last.
func byLikelihood(layers []v1.Descriptor) []v1.Descriptor {
	var likely, unlikely []v1.Descriptor
	for _, layer := range slices.Backward(layers) {
		components, annotated := layer.Annotations[componentsAnnotation]
		if annotated && !strings.Contains(components, unpackagedContent) {
			unlikely = append(unlikely, layer)
		} else {
			likely = append(likely, layer)
		}
	}
	return append(likely, unlikely...)
}

// A layerSearch looks for the list of packages in one pass over a layer.
type layerSearch struct {
	tempDir        string
	trustsMetadata bool

	described []index.RPM // by the metadata
	databases databases
}

func (s *layerSearch) run(image v1.Image, digest v1.Hash) ([]index.RPM, error) {
	layer, err := image.LayerByDigest(digest)
	if err != nil {
		return nil, err
	}
	content, err := layer.Uncompressed()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	s.databases = databases{dir: s.tempDir, copies: map[string]string{}}
	defer s.databases.remove()

	limited := &io.LimitedReader{R: content, N: maxLayerSize}
	err = s.readArchive(tar.NewReader(limited))
	if err == nil {
		_, err = io.Copy(io.Discard, limited) // the digest is checked at the end
	}
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("it is larger than the limit of %d GiB", maxLayerSize>>30)
	case err != nil:
		return nil, err
	case len(s.described) > 0:
		return s.described, nil
	}
	return s.databases.packages()
}

func (s *layerSearch) readArchive(archive *tar.Reader) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch name := cleanPath(header.Name); {
		case header.Typeflag == tar.TypeLink:
			s.databases.link(name, cleanPath(header.Linkname))
		case header.Typeflag != tar.TypeReg:
		case name == metadataFile && s.trustsMetadata:
			s.described, err = parseMetadata(io.LimitReader(archive, maxMetadataSize))
		default:
			err = s.databases.offer(name, header.Size, archive)
		}
		if err != nil {
			return err
		}
	}
}

func cleanPath(name string) string { return path.Clean("/" + name)[1:] }

func parseMetadata(r io.Reader) (packages []index.RPM, err error) {
	var metadata struct {
		Packages [][5]string `json:"rpmdb.pkglist"`
	}
	if err := json.NewDecoder(r).Decode(&metadata); err != nil {
		return nil, fmt.Errorf("%s: %w", metadataFile, err)
	}
	for _, p := range metadata.Packages {
		packages = append(packages, newRPM(p[0], p[1], p[2], p[3]))
	}
	return packages, nil
}

func newRPM(name, epoch, version, release string) index.RPM {
	if epoch != "" && epoch != "0" {
		version = epoch + ":" + version
	}
	return index.RPM{Name: name, Version: version + "-" + release}
}
