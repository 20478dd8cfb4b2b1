package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/contents"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// layersAtOnce is enough to keep every core busy while some layers wait for the network.
// Its bound is also the bound on memory, and on temporary files.
func layersAtOnce() int { return min(runtime.GOMAXPROCS(0)+2, 16) }

// maxLayerFailures is how often a run reads a layer that turns out damaged. Another copy may
// be sound, but a damaged base must not be downloaded again for each of 190 images.
const maxLayerFailures = 3

// A layerReader reads each layer once, however many images, releases and runs ask for it.
type layerReader struct {
	run    *run
	slots  chan struct{}
	layers sync.Map     // *layerState by digest
	count  atomic.Int64 // of those that this run has read
}

type layerState struct {
	sync.Mutex // held while it is being read
	found      *fact.Layer
	failures   []error
}

func newLayerReader(r *run) *layerReader {
	return &layerReader{run: r, slots: make(chan struct{}, layersAtOnce())}
}

// readAll goes on after a failure, for the next copy of the image may have only the other layers.
func (l *layerReader) readAll(ctx context.Context, image v1.Image, layers []v1.Descriptor) ([]*fact.Layer, error) {
	found, failures := make([]*fact.Layer, len(layers)), make([]error, len(layers))
	var group sync.WaitGroup
	for i, described := range layers {
		group.Go(func() { found[i], failures[i] = l.read(ctx, image, described) })
	}
	group.Wait()
	return found, cmp.Or(failures...)
}

func (l *layerReader) read(ctx context.Context, image v1.Image, described v1.Descriptor) (_ *fact.Layer, err error) {
	entry, _ := l.layers.LoadOrStore(described.Digest, new(layerState))
	state := entry.(*layerState)
	state.Lock()
	defer state.Unlock()
	if state.found == nil {
		if state.found, err = l.run.images.held.Layer(described.Digest.String()); err != nil {
			l.run.abort(err)
			return nil, err
		}
	}
	switch {
	case state.found != nil:
		return state.found, nil
	case len(state.failures) >= maxLayerFailures:
		err = state.failures[0]
	default:
		err = l.download(ctx, image, described, state)
	}
	if err != nil {
		return nil, fmt.Errorf("layer %s: %w", described.Digest, err)
	}
	return state.found, nil
}

func (l *layerReader) download(ctx context.Context, image v1.Image, described v1.Descriptor, state *layerState) error {
	l.slots <- struct{}{}
	defer func() { <-l.slots }()
	layer, err := image.LayerByDigest(described.Digest)
	if err != nil {
		return err
	}
	blob, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer blob.Close()

	counted := &countingReader{from: blob, all: &l.run.progress.layerBytes.done}
	state.found, err = contents.ReadLayer(ctx, counted, described, l.run.w.TempDir())
	if err != nil {
		counted.all.Add(-counted.own)
		if !errors.Is(err, httpclient.ErrTemporary) {
			state.failures = append(state.failures, err)
		}
		return err
	}
	l.count.Add(1)
	if err = l.run.w.AddLayer(*state.found); err != nil {
		l.run.abort(err)
	}
	return err
}

type countingReader struct {
	from io.Reader
	own  int64
	all  *atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	c.own += int64(n)
	c.all.Add(int64(n))
	return n, err
}
