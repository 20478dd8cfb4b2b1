package index

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/release"
)

// Releases lists the releases: stream by stream, oldest first. Other methods
// name a release by its position in this list.
func (ix *Index) Releases() []Summary { return ix.catalog.Releases }

// StreamSize is a stream and its number of releases.
type StreamSize struct {
	release.Stream
	Releases int
}

// Streams lists the streams, in the order in which [Index.Releases] has them.
func (ix *Index) Streams() []StreamSize { return slices.Clone(ix.sizes) }

func streamSizes(releases []Summary) (sizes []StreamSize) {
	for _, r := range releases {
		if stream := release.StreamOf(r.Version); len(sizes) == 0 || sizes[len(sizes)-1].Stream != stream {
			sizes = append(sizes, StreamSize{Stream: stream})
		}
		sizes[len(sizes)-1].Releases++
	}
	return sizes
}

// Release reads all that is known of the release at a position.
func (ix *Index) Release(position int) (*Release, error) {
	stream, at, err := ix.streamAt(position)
	if err != nil {
		return nil, err
	}
	return stream.Release(at)
}

// Metadata reads only the Metadata of the release at a position, which is far quicker.
func (ix *Index) Metadata(position int) (json.RawMessage, error) {
	stream, at, err := ix.streamAt(position)
	if err != nil {
		return nil, err
	}
	return stream.Metadata(at)
}

// streamAt returns the stream of the release at a position, and its place there.
func (ix *Index) streamAt(position int) (*streamfile.Reader, int, error) {
	if position < 0 || position >= len(ix.Releases()) {
		return nil, 0, fmt.Errorf("no release at position %d", position)
	}
	stream, at := 0, ix.catalog.Stored(position)
	for at >= ix.streams[stream].Releases {
		stream, at = stream+1, at-ix.streams[stream].Releases
	}
	return ix.streams[stream], at, nil
}

// ImagesStarting returns an image for each digest that has some start.
func (ix *Index) ImagesStarting(start string) (found []Image, err error) {
	seen := map[string]bool{}
	for _, stream := range ix.streams {
		images, err := stream.Images()
		if err != nil {
			return nil, err
		}
		for _, image := range images {
			if digest := image.Digest(); strings.HasPrefix(digest, start) && !seen[digest] {
				seen[digest], found = true, append(found, image)
			}
		}
	}
	return found, nil
}

// WithImage returns the positions of the releases that have an image with a digest.
func (ix *Index) WithImage(digest string) (positions []int, err error) {
	first := 0
	for _, stream := range ix.streams {
		places, err := stream.WithImage(digest)
		if err != nil {
			return nil, err
		}
		for _, at := range places {
			positions = append(positions, ix.catalog.Listed(first+at))
		}
		first += stream.Releases
	}
	slices.Sort(positions)
	return positions, nil
}

// StreamsWithContents returns the streams in which some image may have been read. That
// spares a question about every release the reading of every payload.
func (ix *Index) StreamsWithContents() (streams []release.Stream, err error) {
	digests, err := ix.ImagesRead()
	if err != nil {
		return nil, err
	}
	for _, stream := range ix.streams {
		for _, digest := range digests {
			found, err := stream.MayHaveImage(digest)
			if err != nil {
				return nil, err
			}
			if found {
				streams = append(streams, stream.Stream)
				break
			}
		}
	}
	return streams, nil
}

// AdminGates is [fact.Reader.AdminGatesOf] for the release at a position.
func (ix *Index) AdminGates(position int) (gates []release.AdminGate, areKnown bool, err error) {
	r, err := ix.Release(position)
	if err != nil {
		return nil, false, err
	}
	return ix.AdminGatesOf(r)
}
