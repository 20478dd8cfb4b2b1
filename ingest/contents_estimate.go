package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/disk"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// Download is what reading the contents of some releases would take.
type Download struct {
	Releases    []string `json:"releases"`    // whose images are asked for, by their tags
	Images      int      `json:"images"`      // that would be read
	KnownImages int      `json:"knownImages"` // that the index has already
	Layers      int      `json:"layers"`      // that would be read, each once
	Bytes       int64    `json:"bytes"`       // of those layers, as they are packed

	Failures  []Failure  `json:"failures"`
	ImageGaps []ImageGap `json:"imageGaps,omitempty"`
}

// Estimate says what [Sources] would download for Options.Contents. It reads releases and
// their images' manifests, but none of those images' layers. ix is nil if there is no index yet.
func Estimate(ctx context.Context, ix *index.Index, sources []string, o Options) (*Download, error) {
	n, err := newNetwork(o, nil)
	if err != nil {
		return nil, err
	}
	defer n.http.CloseIdleConnections()
	finder := newImageFinder(n, nil)
	finder.sources = sources
	if ix != nil {
		finder.held = ix.Contents()
	}

	var mu sync.Mutex
	tags, failures := []string{}, []Failure{}
	var reading errgroup.Group
	reading.SetLimit(cmp.Or(o.PerHost, httpclient.DefaultPerHost))
	for _, source := range sources {
		reading.Go(func() (indexErr error) {
			n.releasesIn(ctx, source, func(found disk.Found, pulledFrom string) {
				mu.Lock()
				defer mu.Unlock()
				switch {
				case found.Err != nil:
					failures = append(failures, Failure{found.Name, strings.TrimPrefix(found.Err.Error(), found.Name+": ")})
				case found.Release != nil && o.wantsContents(found.Release.Version):
					tags = append(tags, found.Release.Tag())
					indexErr = cmp.Or(indexErr, finder.wantContents(found.Release, pulledFrom))
				}
			})
			return indexErr
		})
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	download, err := finder.measure(ctx)
	slices.SortFunc(failures, func(a, b Failure) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(tags, compareTags)
	download.Releases, download.Failures, download.ImageGaps = slices.Compact(tags), failures, finder.gaps()
	return &download, cmp.Or(err, ctx.Err())
}

// releasesIn reads the releases of a source, and passes over one that holds other facts.
func (n *network) releasesIn(ctx context.Context, source string, take func(found disk.Found, pulledFrom string)) {
	takeLocal := func(found disk.Found) { take(found, "") }
	var err error
	switch {
	case source == "-" && n.Stdin != nil:
		err = disk.ReadStream("standard input", n.Stdin, takeLocal)
	case disk.IsLocal(source):
		err = disk.Read(ctx, source, disk.Options{Dir: n.Dir, Platform: n.platform()}, takeLocal)
	default:
		ref := strings.TrimPrefix(source, "docker://")
		release, err := n.registry.Release(ctx, ref, nil)
		take(disk.Found{Name: ref, Release: release, Err: err}, ref)
	}
	if err != nil && !errors.Is(err, disk.ErrNoRelease) {
		takeLocal(disk.Found{Name: source, Err: err})
	}
}

// measure reads the manifests of the images whose contents are wanted, and sums up the
// layers that the index does not know. An image that is nowhere is given its failure.
func (f *imageFinder) measure(ctx context.Context) (download Download, err error) {
	var mu sync.Mutex
	sizes := map[v1.Hash]int64{}
	images := slices.DeleteFunc(f.sorted(), func(wanted *wantedImage) bool { return !wanted.needsContents })
	f.visit(ctx, images, func(_ *wantedImage, image v1.Image) error {
		manifest, err := manifestOf(image)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		download.Images++
		for _, layer := range manifest.Layers {
			sizes[layer.Digest] = layer.Size
		}
		return nil
	})
	download.KnownImages = len(f.known)
	for digest, size := range sizes {
		var known *fact.Layer
		if f.held != nil {
			if known, err = f.held.Layer(digest.String()); err != nil {
				return download, err
			}
		}
		if known == nil {
			download.Layers, download.Bytes = download.Layers+1, download.Bytes+size
		}
	}
	return download, nil
}
