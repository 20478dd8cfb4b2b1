package query_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// series is the index of the corpus's series, which is ingested once for all tests.
// To skip that, name an index of it that has no feeds in $RELDEX_CORPUS_INDEX.
var series struct {
	sync.Mutex
	dir, scratch string
}

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(series.scratch)
}

// corpusDir returns a copy of the series' index, with some of the corpus's feeds added.
func corpusDir(t testing.TB, feeds ...string) string {
	_, unpacked := rig.Corpus(t)
	dir := filepath.Join(t.TempDir(), "index")
	rig.Must(t, os.CopyFS(dir, os.DirFS(seriesDir(t, unpacked))))
	var sources []string
	for _, feed := range feeds {
		sources = append(sources, filepath.Join(unpacked, feed))
	}
	if sources != nil {
		indexed.Ingest(t, dir, "", sources...)
	}
	return dir
}

// corpusIndex opens a [corpusDir] until the test ends.
func corpusIndex(t testing.TB, feeds ...string) *index.Index {
	ix, err := index.Open(corpusDir(t, feeds...))
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, ix.Close()) })
	return ix
}

func seriesDir(t testing.TB, unpacked string) string {
	series.Lock()
	defer series.Unlock()
	if given := os.Getenv("RELDEX_CORPUS_INDEX"); given != "" {
		return given
	}
	if series.dir == "" {
		scratch, err := os.MkdirTemp("", "series") //nolint:usetesting // it outlives the test
		rig.Must(t, err)
		series.scratch = scratch
		indexed.Ingest(t, scratch, unpacked+"/git", unpacked+"/images/v2/series")
		series.dir = scratch
	}
	return series.dir
}
