package index

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/internal/catalog"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/search"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
)

// Index is one generation of an index, open for reading. It is safe for
// concurrent use. What its methods return stays valid after Close, and must not
// be modified.
type Index struct {
	*fact.Reader

	dir          string
	current      []byte // the bytes of CURRENT
	manifest     manifest
	files        *store.Files
	catalog      *catalog.Reader
	sizes        []StreamSize
	streams      []*streamfile.Reader
	repos        []*history
	facts        factset.Readers
	recent       *lru.Cache[Node, *Change]
	changeShards *search.Shards
	factShards   map[factset.ID]*search.Shards
}

// Open opens the current generation of the index in dir. It reads little: other
// files are opened as they are needed.
func Open(dir string) (*Index, error) {
	for {
		m, current, err := readManifest(dir)
		if err != nil {
			return nil, err
		}
		ix := newIndex(dir, m, current)
		if err = ix.openCatalog(); err == nil {
			return ix, nil
		}
		ix.Close()
		// A writer may have replaced this generation, and cleared it away, just now.
		if !ix.Replaced() {
			return nil, err
		}
	}
}

func newIndex(dir string, m manifest, current []byte) *Index {
	files := &store.Files{Dir: store.Dir{Path: filepath.Join(dir, dataDir)}}
	ix := &Index{dir: dir, current: current, manifest: m, files: files, facts: factset.Open(files, m.factSets, factset.Known)}
	ix.changeShards, ix.factShards = search.Open(files, m.search), map[factset.ID]*search.Shards{}
	for _, set := range m.factSets {
		ix.factShards[set.ID] = search.Open(files, set.Search)
	}
	ix.Reader = fact.NewReader(ix.facts)
	ix.recent, _ = lru.New[Node, *Change](recentChanges) // only a size below one is an error
	for _, stream := range m.streams {
		ix.streams = append(ix.streams, streamfile.Open(files, stream))
		ix.sizes = append(ix.sizes, StreamSize{stream.Stream, stream.Releases})
	}
	for i, repo := range m.repos {
		ix.repos = append(ix.repos, &history{
			Reader: repofile.Open(files, repo.history), name: repo.name, problem: repo.problem, number: int32(i + 1),
			pins:      store.Once(func() ([]streamfile.Pin, error) { return ix.catalog.Pins(i) }),
			landmarks: store.Once(func() (*landmarks, error) { return ix.readLandmarks(ix.repos[i]) }),
		})
	}
	return ix
}

func (ix *Index) openCatalog() (err error) {
	if ix.catalog, err = catalog.Open(ix.files, ix.manifest.catalog); err != nil {
		return err
	}
	// Another version may have filed a release, such as a hotfix, under another stream.
	if ix.manifest.needsReindex() && !slices.Equal(ix.sizes, streamSizes(ix.Releases())) {
		ix.catalog.Resort()
		ix.sizes = streamSizes(ix.Releases())
	}
	return nil
}

// Replaced reports whether a later generation has been published.
func (ix *Index) Replaced() bool {
	current, err := os.ReadFile(filepath.Join(ix.dir, currentFile))
	return err == nil && !bytes.Equal(current, ix.current)
}

// Close closes the index's files. No other call may be under way, or follow.
func (ix *Index) Close() error { return ix.files.Close() }

// Stats describes a generation as a whole.
type Stats struct {
	Format    int
	Published time.Time
	Bytes     int64
	Outdated  bool // its derived data was made by other rules than this code's
}

// Stats describes the generation.
func (ix *Index) Stats() Stats {
	m := &ix.manifest
	stats := Stats{Format: m.format, Published: m.published, Bytes: m.catalog.Size, Outdated: m.outdated()}
	for _, file := range m.files() {
		stats.Bytes += file.Size
	}
	return stats
}
