package search

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/store"
)

// numbered returns a source whose documents have the ids from first up to end.
func numbered(source string, first, end int) Collection {
	return Collection{Origin{source, fmt.Sprint(first, "-", end)}, func() (Documents, error) {
		documents := Documents{}
		for i := first; i < end; i++ {
			documents[fmt.Sprint(i)] = func() fulltext.Document { return fulltext.Document{Title: "probe"} }
		}
		return documents, nil
	}}
}

func TestUpdateKeepsWhatItCan(t *testing.T) {
	t.Parallel()
	dir, entry := store.Dir{Path: t.TempDir()}, Entry{}
	update := func(step string, wantKept int, wantSizes []int, all ...Collection) {
		t.Helper()
		next, err := entry.Update(t.Context(), dir, all)
		if err == nil {
			err = next.Compare(dir, all)
		}
		kept, sizes := 0, []int{}
		for _, shard := range next.Shards {
			sizes = append(sizes, shard.Documents)
			if slices.Contains(entry.Files(), shard.Files[0]) {
				kept++
			}
		}
		if err != nil || kept != wantKept || !slices.Equal(sizes, wantSizes) {
			t.Fatalf("%s: it kept %d of the shards %v, want %d of %v: %v", step, kept, sizes, wantKept, wantSizes, err)
		}
		entry = next
	}
	large := numbered("large", 0, shardSize+1)
	update("two sources share a shard, and some ids", 0, []int{shardSize, 3}, large, numbered("small", 0, 2))
	update("nothing is new", 2, []int{shardSize, 3}, large, numbered("small", 0, 2))
	sizes := []int{shardSize, 3}
	for end := 3; len(sizes) <= maxSmallShards; end++ {
		sizes = append(sizes, 1)
		update("one grows", len(sizes)-1, sizes, large, numbered("small", 0, end))
	}
	update("the small shards are folded", 1, []int{shardSize, 11}, large, numbered("small", 0, 10))
	update("a document is gone", 1, []int{shardSize, 10}, large, numbered("small", 1, 10))
	if err := os.Truncate(dir.Join(entry.Shards[1].Files[0].Name), 9); err != nil {
		t.Fatal(err)
	}
	update("a shard is damaged", 1, []int{shardSize, 11}, large, numbered("small", 1, 11))
	update("a source is gone", 1, []int{shardSize, 1}, large)
	if entry.Compare(dir, []Collection{numbered("large", 1, shardSize+2)}) == nil || entry.Compare(dir, nil) == nil {
		t.Error("other documents pass for those that it holds")
	}
}

func TestWhoeverMayReadAFolderMayReadItsShard(t *testing.T) {
	t.Parallel()
	dir := store.Dir{Path: t.TempDir()}
	entry, err := Entry{}.Update(t.Context(), dir, []Collection{numbered("one", 0, 1)})
	if err != nil || len(entry.Files()) == 0 {
		t.Fatalf("no files: %v", err)
	}
	for _, ref := range entry.Files() {
		file, fileErr := os.Stat(dir.Join(ref.Name))
		folder, folderErr := os.Stat(dir.Join(store.TopOf(ref.Name)))
		if fileErr != nil || folderErr != nil || file.Mode()&0o444 != folder.Mode()&0o444 {
			t.Errorf("%s is %v in a folder that is %v", ref.Name, file, folder)
		}
	}
}
