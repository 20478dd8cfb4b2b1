package index

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/wire"
)

func checksumOf(excerpts []excerpt) uint32 {
	if len(excerpts) == 0 {
		return 0
	}
	return crc32.ChecksumIEEE(wire.Append(nil, &excerpts, excerptsFields))
}

// addExcerpts gives the graph a stand-in for each published range whose end the
// history lacks. Its parents are the range's entries and, if the changelog went
// forwards within a stream, the range's start. From there on, an entry is a
// change like any other, and containment is still ancestry.
func (b *build) addExcerpts(excerpts []excerpt) {
	b.basis.excerpts = checksumOf(excerpts)
	add := func(change *derive.Change, parents []int32) int32 {
		n := b.graph.Len()
		for i := range parents {
			parents[i] = n - parents[i]
		}
		b.graph.Add(parents)
		b.derived.Changes = append(b.derived.Changes, change)
		return n
	}
	entries, ends := map[Hash]int32{}, map[string]int32{}
	nodeOf := func(commit string) (int32, bool) {
		if n, known := ends[commit]; known {
			return n, true
		}
		return b.find(commit)
	}
	for i, first := range excerpts {
		if _, known := nodeOf(first.To); known {
			continue
		}
		var parents []int32
		for _, e := range excerpts[i:] {
			if e.To != first.To {
				continue
			}
			if from, known := nodeOf(e.From); known && StreamOf(e.from) == StreamOf(e.to) && CompareVersions(e.from, e.to) < 0 {
				parents = append(parents, from)
			}
			for _, entry := range slices.Backward(e.Entries) {
				commit := entry.standIn()
				if _, known := entries[commit.Hash]; !known {
					entries[commit.Hash] = add(derive.Published(commit, entry.PR, e.from, e.to), nil)
				}
				parents = append(parents, entries[commit.Hash])
			}
		}
		ends[first.To] = add(nil, parents)
		b.basis.standIns = append(b.basis.standIns, standIn{first.To, ends[first.To]})
	}
	b.derived.LinkPublished(int32(len(b.commits)))
}

// standIn returns a commit with the title that the entry was printed from, and
// a hash that only identifies the entry.
func (e Entry) standIn() derive.Commit {
	commit := derive.Commit{Message: strings.TrimSpace(e.Title)}
	if len(e.Issues) > 0 {
		commit.Message = strings.Join(e.Issues, ", ") + ": " + commit.Message
		if isDigits(e.Issues[0]) {
			commit.Message = "Bug " + commit.Message
		}
	}
	if !e.Merged.IsZero() {
		commit.CommitTime = e.Merged.Unix()
	}
	sum := sha256.Sum256(fmt.Append(nil, e.PR, " ", commit.Message))
	copy(commit.Hash[:], sum[:])
	return commit
}
