package ingest

import (
	"context"
	"fmt"
	"io"
)

// PushBundle stores the bundle in a file as an ordinary image, which oc-mirror
// and skopeo can carry, and returns the image's digest.
func PushBundle(ctx context.Context, file, reference string, o Options) (digest string, err error) {
	err = withRegistry(reference, o, func(n *network) (err error) {
		digest, err = n.registry.Push(ctx, reference, file)
		return err
	})
	return digest, err
}

// PullBundle writes the bundle in an image that [PushBundle] made.
func PullBundle(ctx context.Context, w io.Writer, reference string, o Options) error {
	return withRegistry(reference, o, func(n *network) error { return n.registry.Pull(ctx, reference, w) })
}

func withRegistry(reference string, o Options, use func(*network) error) error {
	n, err := newNetwork(o, nil)
	if err != nil {
		return err
	}
	defer n.http.CloseIdleConnections()
	if err := use(n); err != nil {
		return fmt.Errorf("%s: %w", reference, err)
	}
	return nil
}
