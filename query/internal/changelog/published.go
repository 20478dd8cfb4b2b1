package changelog

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// A publishedChain follows published changelogs back from a release, to fill one range.
type publishedChain struct {
	Lister
	wanted *release.Range
	seen   map[string]bool // by version
}

// fromPublished fills a range from the published changelogs that lead to TO, and
// reports whether their ranges join up to its own. If not, it leaves the range empty.
func (l Lister) fromPublished(r *release.Range) (bool, error) {
	return publishedChain{l, r, map[string]bool{}}.follow(l.To, r.To)
}

// follow adds the entries up to the commit end, which a release is pinned to.
func (c publishedChain) follow(payload *index.Release, end string) (joined bool, err error) {
	if c.seen[payload.Version] {
		return false, nil
	}
	c.seen[payload.Version] = true
	w := c.wanted
	for _, log := range slices.Backward(payload.Changelogs) {
		start, entries, elided := end, len(w.Entries), w.Elided
		if i := slices.IndexFunc(log.Ranges, func(r release.Range) bool {
			return release.RepoName(r.Source) == release.RepoName(w.Source) && sameCommit(r.To, end) && slices.Contains(r.Images, w.Images[0])
		}); i >= 0 {
			start, w.Entries, w.Elided = log.Ranges[i].From, append(w.Entries, log.Ranges[i].Entries...), w.Elided+log.Ranges[i].Elided
			if sameCommit(start, w.From) {
				return true, nil
			}
		}
		// Only within a stream does one range follow on from another.
		if position, err := c.Find(log.From, payload.Arch); err == nil && release.StreamOf(log.From) == release.StreamOf(payload.Version) {
			earlier, err := c.Index.Release(position)
			if err != nil {
				return false, err
			}
			if joined, err := c.follow(earlier, start); joined || err != nil {
				return joined, err
			}
		}
		w.Entries, w.Elided = w.Entries[:entries], elided
	}
	return false, nil
}

// sameCommit allows for the eight digits that a changelog gives of a commit
// outside GitHub.
func sameCommit(a, b string) bool {
	n := min(len(a), len(b))
	return n >= 8 && a[:n] == b[:n]
}
