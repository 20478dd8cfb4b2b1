package search

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reldex/reldex/index/internal/store"
)

// Compare verifies the shards, and that they hold exactly the documents of some collections.
func (e *Entry) Compare(dir store.Dir, all []Collection) error {
	held := map[string][]string{}
	for _, shard := range e.Shards {
		bySource, err := shard.ids(dir)
		if err != nil {
			return err
		}
		for source, ids := range bySource {
			held[source] = append(held[source], ids...)
		}
	}
	for _, c := range all {
		documents, err := c.Read()
		if err != nil {
			return err
		}
		slices.Sort(held[c.Source])
		if !slices.Equal(held[c.Source], slices.Sorted(maps.Keys(documents))) {
			return fmt.Errorf("search does not hold exactly the documents of %s", c.Source)
		}
		delete(held, c.Source)
	}
	if len(held) > 0 {
		return fmt.Errorf("search holds documents of %s, which the index lacks", slices.Min(slices.Collect(maps.Keys(held))))
	}
	return nil
}

// ids verifies a shard and lists its documents, by source.
func (s ShardFiles) ids(dir store.Dir) (map[string][]string, error) {
	opened, err := s.open(dir)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return opened.IDs()
}
