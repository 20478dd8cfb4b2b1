package payload

import (
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// IsRelease reports whether an image is labelled as a release, or is the [GraphImage]
// that comes with releases. It reads no layer.
func IsRelease(img v1.Image) (bool, error) {
	config, err := readConfig(img)
	if err != nil {
		return false, err
	}
	return config.isRelease() || config.isGraphImage(), nil
}

// FromImage reads a release from an image's configuration and its last layer,
// which must match its digest. Location and ListDigest are the caller's to set.
func FromImage(img v1.Image) (*index.Release, error) {
	manifest, err := img.Manifest()
	if err != nil {
		return nil, fmt.Errorf("image manifest: %w", err)
	}
	if len(manifest.Layers) == 0 {
		return nil, fmt.Errorf("%w: the image has no layers", ErrNotRelease)
	}
	if manifest.Config.Size > maxFileSize {
		return nil, errTooLarge("the image configuration", maxFileSize)
	}
	config, err := readConfig(img)
	if err != nil {
		return nil, err
	}
	config.Size = 0
	for _, layer := range manifest.Layers {
		config.Size += layer.Size
	}

	last := manifest.Layers[len(manifest.Layers)-1]
	if config.isGraphImage() {
		return nil, readGraphImage(img, last)
	}
	files, err := readLayer(img, last)
	if err != nil {
		return nil, fmt.Errorf("layer %s: %w", last.Digest, err)
	}
	if files.References == nil {
		return nil, fmt.Errorf("%w: the image's last layer has no %s%s", ErrNotRelease, manifestsDir, referencesFile)
	}
	files.Config = config
	r, err := files.release(release.FormImage)
	if err != nil {
		return nil, err
	}
	digest, err := img.Digest()
	if err != nil {
		return nil, fmt.Errorf("image digest: %w", err)
	}
	r.Digest = digest.String()
	return r, nil
}

func readConfig(img v1.Image) (*imageConfig, error) {
	var config imageConfig
	text, err := img.RawConfigFile()
	if err == nil {
		err = decode(text, &config)
	}
	if err != nil {
		return nil, fmt.Errorf("image configuration: %w", err)
	}
	return &config, nil
}
