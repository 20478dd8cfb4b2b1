package index

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/reldex/reldex/index/internal/catalog"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/search"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// format is the version of the layout of an index. Bundles have their own.
const format = 3

const (
	currentFile = "CURRENT"
	stagedFile  = "CURRENT.next"
	dataDir     = "data"
	indexMagic  = "reldex index format "
)

// A manifest names the files of one generation. It is the content of CURRENT.
type manifest struct {
	format    int // that it was read in
	rules     int // the derive.Rules of its derived data
	published time.Time
	catalog   store.Ref
	streams   []streamfile.Entry // in order
	repos     []repoEntry        // by name
	search    search.Entry       // of all the repositories
	factSets  []factset.Entry    // by ID
	imported  []string           // the SHA-256 of each bundle that went in
	unknown   string             // a later version's sections, which name no file
}

type repoEntry struct {
	name    string
	problem string // why the last attempt to read it left gaps
	history repofile.Entry
}

func manifestFields(c *wire.Codec, m *manifest) {
	wire.Int(c, &m.rules)
	wire.Time(c, &m.published)
	store.RefFields(c, &m.catalog)
	wire.List(c, &m.streams, streamEntryFields)
	wire.List(c, &m.repos, repoEntryFields)
	search.EntryFields(c, &m.search)
	wire.List(c, &m.factSets, func(c *wire.Codec, set *factset.Entry) {
		factset.EntryFields(c, set)
		search.EntryFields(c, &set.Search)
	})
	wire.Strings(c, &m.imported)
	wire.Unknown(c, &m.unknown)
}

func streamEntryFields(c *wire.Codec, s *streamfile.Entry) {
	streamFields(c, &s.Stream)
	wire.Int(c, &s.Releases)
	store.RefFields(c, &s.Facts)
	store.RefFields(c, &s.Derived)
}

func repoEntryFields(c *wire.Codec, r *repoEntry) {
	wire.String(c, &r.name)
	wire.String(c, &r.problem)
	wire.List(c, &r.history.Files, commitFileFields)
	store.RefFields(c, &r.history.Derived)
	wire.Bool(c, &r.history.Renumbered)
	wire.Time(c, &r.history.Newest)
}

func streamFields(c *wire.Codec, s *release.Stream) {
	wire.String(c, &s.Product)
	wire.Int(c, &s.Major)
	wire.Int(c, &s.Minor)
	wire.String(c, &s.Build)
}

func commitFileFields(c *wire.Codec, f *repofile.CommitFile) {
	store.RefFields(c, &f.Ref)
	wire.Int(c, &f.Commits)
}

func (m *manifest) encode() []byte {
	return store.Seal(nil, wire.Append(fmt.Appendf(nil, "%s%d\n", indexMagic, format), m, manifestFields))
}

// readManifest returns the current manifest, and the bytes that it was read from.
func readManifest(dir string) (m manifest, raw []byte, err error) {
	path := filepath.Join(dir, currentFile)
	raw, err = robustio.ReadFile(path)
	switch {
	case errors.Is(err, os.ErrNotExist) && hasFacts(dir):
		return m, nil, &store.Damage{Path: path, Cause: os.ErrNotExist}
	case errors.Is(err, os.ErrNotExist):
		return m, nil, fmt.Errorf("%w at %s", ErrNoIndex, dir)
	case err != nil:
		return m, nil, err
	}
	m, err = decodeManifest(raw)
	switch {
	case errors.Is(err, ErrTooNew):
		return m, nil, fmt.Errorf("index at %s: %w", dir, err)
	case err != nil:
		return m, nil, &store.Damage{Path: path, Cause: err}
	}
	return m, raw, nil
}

func decodeManifest(raw []byte) (manifest, error) {
	version, err := wire.FormatOf(raw, indexMagic, format)
	if err != nil {
		return manifest{}, err
	}
	content, err := store.Unseal(nil, raw)
	if err != nil {
		return manifest{}, err
	}
	fields := manifestFields
	switch version {
	case 1:
		fields = format1Fields
	case 2:
		fields = format2Fields
	}
	_, record, _ := strings.Cut(string(content), "\n")
	m, err := wire.Decode(record, fields)
	m.format = version
	return m, err
}

// hasFacts tells an index that has lost CURRENT from one that never had it. A new
// index is published empty, as a catalog alone, before anything else is written.
func hasFacts(dir string) bool {
	files, _ := os.ReadDir(filepath.Join(dir, dataDir))
	return slices.ContainsFunc(files, func(f os.DirEntry) bool {
		kind := store.KindOf(f.Name())
		return kind != "" && kind != catalog.Kind
	})
}

// needsReindex reports whether another version derived the changes and pins.
func (m *manifest) needsReindex() bool { return m.format == 1 || m.rules != derive.Rules }

// outdated reports whether any derived data is not what this version would derive.
func (m *manifest) outdated() bool {
	return m.needsReindex() || m.search.Outdated() ||
		slices.ContainsFunc(m.factSets, func(e factset.Entry) bool { return e.Outdated(factset.Known.Of(e.ID)) })
}

// files lists the files of the generation, the catalog aside.
func (m *manifest) files() (files []store.Ref) {
	for _, stream := range m.streams {
		files = append(files, stream.Facts, stream.Derived)
	}
	for _, repo := range m.repos {
		files = append(files, repo.files()...)
	}
	files = append(files, m.search.Files()...)
	for _, set := range m.factSets {
		files = append(files, set.Facts, set.Derived)
		files = append(files, set.Search.Files()...)
	}
	// In format 1, facts and what is derived from them share a file.
	return slices.DeleteFunc(slices.Compact(files), func(file store.Ref) bool { return file.Name == "" })
}

func (r *repoEntry) files() (files []store.Ref) {
	if r.history.Empty() {
		return nil
	}
	for _, file := range r.history.Files {
		files = append(files, file.Ref)
	}
	return append(files, r.history.Derived)
}

func (m *manifest) fileNames() (names []string) {
	for _, file := range m.files() {
		names = append(names, file.Name)
	}
	return names
}

func (m *manifest) findRepo(name string) (int, bool) {
	return slices.BinarySearchFunc(m.repos, name, func(r repoEntry, name string) int { return strings.Compare(r.name, name) })
}

func (m *manifest) findStream(stream release.Stream) (int, bool) {
	return slices.BinarySearchFunc(m.streams, stream, func(e streamfile.Entry, stream release.Stream) int { return e.Stream.Compare(stream) })
}

func (m *manifest) findFactSet(id factset.ID) (int, bool) {
	return slices.BinarySearchFunc(m.factSets, id, func(e factset.Entry, id factset.ID) int { return e.Compare(id) })
}

// withEntry returns a sorted list with an entry put at its place, which a find
// method gave, or with that place cleared if the entry is empty.
func withEntry[T any](list []T, at int, taken bool, entry T, empty bool) []T {
	if taken {
		list = slices.Delete(list, at, at+1)
	}
	if empty {
		return list
	}
	return slices.Insert(list, at, entry)
}
