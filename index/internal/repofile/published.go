package repofile

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/ids"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

func checksumOf(ranges []streamfile.PublishedRange) uint32 {
	if len(ranges) == 0 {
		return 0
	}
	return crc32.ChecksumIEEE(wire.Append(nil, &ranges, streamfile.PublishedFields))
}

// addPublished gives the graph a stand-in for each published range whose end the
// history lacks. Its parents are the range's entries and, if the changelog went
// forwards within a stream, the range's start. From there on, an entry is a
// change like any other, and containment is still ancestry.
func (d *derivation) addPublished(ranges []streamfile.PublishedRange) {
	d.summary.published = checksumOf(ranges)
	entries, ends := map[git.Hash]int32{}, map[string]int32{}
	nodeOf := func(commit string) (int32, bool) {
		if n, known := ends[commit]; known {
			return n, true
		}
		return d.find(commit)
	}
	for i, first := range ranges {
		if _, known := nodeOf(first.To); known {
			continue
		}
		var parents []int32
		for _, r := range ranges[i:] {
			if r.To != first.To {
				continue
			}
			if from, known := nodeOf(r.From); known && goesForwards(r) {
				parents = append(parents, from)
			}
			for _, entry := range slices.Backward(r.Entries) {
				commit := commitFor(entry)
				if _, known := entries[commit.Hash]; !known {
					entries[commit.Hash] = d.addNode(derive.Published(commit, entry.PR, r.FromVersion, r.ToVersion), nil)
				}
				parents = append(parents, entries[commit.Hash])
			}
		}
		ends[first.To] = d.addNode(nil, parents)
		d.summary.standIns = append(d.summary.standIns, standIn{first.To, ends[first.To]})
	}
	d.history.LinkPublished(int32(len(d.commits)))
}

func goesForwards(r streamfile.PublishedRange) bool {
	return release.StreamOf(r.FromVersion) == release.StreamOf(r.ToVersion) && release.CompareVersions(r.FromVersion, r.ToVersion) < 0
}

func (d *derivation) addNode(change *derive.Change, parents []int32) int32 {
	n := d.nodes.Len()
	backs := make([]int32, len(parents))
	for i, parent := range parents {
		backs[i] = n - parent
	}
	d.nodes.Add(backs)
	d.history.Changes = append(d.history.Changes, change)
	return n
}

// commitFor returns a commit with the title that an entry was printed from, and
// a hash that only identifies the entry.
func commitFor(e release.Entry) derive.Commit {
	commit := derive.Commit{Message: strings.TrimSpace(e.Title)}
	if len(e.Issues) > 0 {
		commit.Message = strings.Join(e.Issues, ", ") + ": " + commit.Message
		if ids.KindOf(e.Issues[0]) == ids.Bugzilla {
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
