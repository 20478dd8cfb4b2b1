package payload_test

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/testdata/rig"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readAll(r io.ReadCloser) []byte {
	defer r.Close()
	return must(io.ReadAll(r))
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	rig.Must(t, err)
	return content
}

func glob(t testing.TB, dir, pattern string) []string {
	t.Helper()
	paths := must(filepath.Glob(filepath.Join(dir, pattern)))
	if len(paths) == 0 {
		t.Fatalf("%s has no %s", dir, pattern)
	}
	return paths
}

func parse(t testing.TB, file string) *index.Release {
	t.Helper()
	r, err := payload.Parse(must(payload.Text(strings.NewReader(file))))
	rig.Must(t, err)
	return r
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func failsWith(t testing.TB, what string, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%s: got %v, want an error with %q", what, err, cause)
	}
}

// storedImage holds only the layers that it is given.
type storedImage struct {
	manifest, config []byte
	blobs            map[v1.Hash][]byte
}

func (s storedImage) RawManifest() ([]byte, error)        { return s.manifest, nil }
func (s storedImage) RawConfigFile() ([]byte, error)      { return s.config, nil }
func (s storedImage) MediaType() (types.MediaType, error) { return types.DockerManifestSchema2, nil }

func (s storedImage) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	blob, ok := s.blobs[digest]
	if !ok {
		return nil, os.ErrNotExist
	}
	return static.NewLayer(blob, types.DockerLayer), nil
}
