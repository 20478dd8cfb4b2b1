package payload

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// maxGraphLayer limits the graph data in an image. Unpacked, it has 2 MB.
const maxGraphLayer = 64 << 20

// A GraphImage is the image that carries the graph data to a site's update service.
// It is the error of [FromImage] for such an image, and wraps [ErrNotRelease].
type GraphImage struct {
	Layer []byte // the archive of the data, as it is packed
}

func (*GraphImage) Error() string { return ErrNotRelease.Error() + ": it holds graph data" }
func (*GraphImage) Unwrap() error { return ErrNotRelease }

// isGraphImage reports whether all that the image does is to copy out the graph
// data. oc-mirror's is so, and one built from the update service's manual.
func (c *imageConfig) isGraphImage() bool {
	copiesData := func(word string) bool { return strings.Contains(word, "/var/lib/cincinnati") }
	return c.Config != nil && slices.ContainsFunc(c.Config.Cmd, copiesData)
}

// readGraphImage returns a [GraphImage], or why its last layer cannot be read.
func readGraphImage(img v1.Image, last v1.Descriptor) error {
	layer, err := img.LayerByDigest(last.Digest)
	if err != nil {
		return err
	}
	blob, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer blob.Close()
	packed, err := io.ReadAll(limit(blob, "the graph data", maxGraphLayer))
	if err != nil {
		return err
	}
	if digest, _, _ := v1.SHA256(bytes.NewReader(packed)); digest != last.Digest {
		return fmt.Errorf("layer %s is damaged or cut off: its content has the digest %s", last.Digest, digest)
	}
	return &GraphImage{packed}
}
