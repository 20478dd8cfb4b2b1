package index_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// titlesFound returns the titles of what a search with a slip in it finds.
func titlesFound(t *testing.T, dir string) (titles []string, err error) {
	ix, err := index.Open(dir)
	rig.Must(t, err)
	defer ix.Close()
	results, err := query.Search(t.Context(), ix, "memroy leak zeppelin", query.SearchOptions{})
	if err != nil {
		return nil, err
	}
	for _, hit := range results.Hits {
		titles = append(titles, hit.Title)
	}
	return titles, nil
}

func TestReleasedFormatsAreSearchedAsTheyStand(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"1", "2"} {
		dir := copyOf(t, "../testdata/formats/"+format+"/index")
		files := filesOf(t, dir)
		want, err := titlesFound(t, dir)
		if err != nil || len(want) == 0 || !slices.Equal(files, filesOf(t, dir)) {
			t.Fatalf("format %s: found %q, or wrote a file: %v", format, want, err)
		}

		segments, err := filepath.Glob(filepath.Join(dir, "data", "search-*"))
		rig.Must(t, err)
		named := 0
		for _, segment := range segments {
			content, err := os.ReadFile(segment)
			rig.Must(t, err)
			for _, damaged := range damages(content, 211) {
				rig.Must(t, os.WriteFile(segment, damaged, 0o644))
				got, err := titlesFound(t, dir)
				if errors.Is(err, index.ErrDamaged) && strings.Contains(err.Error(), segment) {
					named++
				} else if !slices.Equal(got, want) {
					t.Fatalf("damage to %s gave %q: %v", segment, got, err)
				}
			}
			rig.Must(t, os.WriteFile(segment, content, 0o644))
		}
		if named == 0 {
			t.Errorf("format %s: no damage was named", format)
		}

		indexed.Write(t, dir, func(*index.Writer) error { return nil })
		left, _ := filepath.Glob(filepath.Join(dir, "data", "*.zap"))
		if got, err := titlesFound(t, dir); !slices.Equal(got, want) || len(left) > 0 {
			t.Errorf("format %s: after a write it finds %q, want %q, and keeps %q: %v", format, got, want, left, err)
		}
	}
}
