package index

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// format is the version of the layout of indexes and bundles.
const format = 1

const (
	currentFile = "CURRENT"
	dataDir     = "data"
	indexMagic  = "reldex index format "
)

// A manifest names the files of one generation. It is the content of CURRENT.
type manifest struct {
	rules     int // the derive.Rules of its derived data
	published time.Time
	catalog   store.Ref
	shelves   []shelfEntry // in the order of their streams
	repos     []repoEntry  // by name
	imported  []string     // the SHA-256 of each bundle that went in
}

type shelfEntry struct {
	stream   Stream
	file     store.Ref
	releases int
}

type repoEntry struct {
	name     string
	problem  string    // why the last attempt to read it left gaps
	ref      store.Ref // zero if nothing of it is known
	commits  int
	newest   time.Time // of its commits
	segments []segmentEntry
}

type segmentEntry struct {
	file      store.Ref
	documents int
}

func manifestFields(c *wire.Codec, m *manifest) {
	wire.Int(c, &m.rules)
	wire.Time(c, &m.published)
	store.RefFields(c, &m.catalog)
	wire.List(c, &m.shelves, func(c *wire.Codec, s *shelfEntry) {
		wire.String(c, &s.stream.Product)
		wire.Int(c, &s.stream.Major)
		wire.Int(c, &s.stream.Minor)
		wire.String(c, &s.stream.Build)
		store.RefFields(c, &s.file)
		wire.Int(c, &s.releases)
	})
	wire.List(c, &m.repos, func(c *wire.Codec, r *repoEntry) {
		wire.String(c, &r.name)
		wire.String(c, &r.problem)
		store.RefFields(c, &r.ref)
		wire.Int(c, &r.commits)
		wire.Time(c, &r.newest)
		wire.List(c, &r.segments, func(c *wire.Codec, s *segmentEntry) {
			store.RefFields(c, &s.file)
			wire.Int(c, &s.documents)
		})
	})
	wire.Strings(c, &m.imported)
}

func (m *manifest) encode() []byte {
	return store.Seal(nil, wire.Append(fmt.Appendf(nil, "%s%d\n", indexMagic, format), m, manifestFields))
}

// readManifest returns the current manifest, and the bytes that it was read from.
func readManifest(dir string) (m manifest, raw []byte, err error) {
	path := filepath.Join(dir, currentFile)
	raw, err = os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		// A new index is published empty before anything else is written.
		files, _ := os.ReadDir(filepath.Join(dir, dataDir))
		if slices.ContainsFunc(files, func(f os.DirEntry) bool { return !isCatalog(f.Name()) }) {
			return m, nil, &store.Damage{Path: path, Cause: os.ErrNotExist}
		}
		return m, nil, fmt.Errorf("%w at %s", ErrNoIndex, dir)
	} else if err != nil {
		return m, nil, err
	}
	line, _, _ := bytes.Cut(raw, []byte("\n"))
	if err := checkFormat(string(line), indexMagic); errors.Is(err, ErrTooNew) {
		return m, nil, fmt.Errorf("index at %s: %w", dir, err)
	}
	content, err := store.Unseal(nil, raw)
	if err == nil {
		m, err = wire.Decode(string(content[min(len(line)+1, len(content)):]), manifestFields)
	}
	if err != nil {
		return m, nil, &store.Damage{Path: path, Cause: err}
	}
	return m, raw, nil
}

// checkFormat reads the first line of an index or a bundle, which every format
// will start with.
func checkFormat(line, magic string) error {
	number, ok := strings.CutPrefix(line, magic)
	switch n, err := strconv.Atoi(number); {
	case !ok || err != nil || n < 1:
		return fmt.Errorf("it does not start with %q", magic+"N")
	case n > format:
		return fmt.Errorf("%w: it has format %d, and this one reads up to %d", ErrTooNew, n, format)
	}
	return nil
}

func isCatalog(name string) bool { return strings.HasPrefix(name, "catalog-") }

// files lists the files of the generation.
func (m *manifest) files() []store.Ref {
	files := []store.Ref{m.catalog}
	for _, shelf := range m.shelves {
		files = append(files, shelf.file)
	}
	for _, repo := range m.repos {
		files = append(files, repo.ref)
		for _, segment := range repo.segments {
			files = append(files, segment.file)
		}
	}
	return slices.DeleteFunc(files, func(file store.Ref) bool { return file.Name == "" })
}

func (m *manifest) findRepo(name string) (int, bool) {
	return slices.BinarySearchFunc(m.repos, name, func(r repoEntry, name string) int { return strings.Compare(r.name, name) })
}

func (m *manifest) findShelf(stream Stream) (int, bool) {
	return slices.BinarySearchFunc(m.shelves, stream, func(s shelfEntry, stream Stream) int { return s.stream.Compare(stream) })
}
