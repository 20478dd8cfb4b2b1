package fact

import (
	"slices"

	"github.com/reldex/reldex/index/internal/factset"
)

// FeedGap says why the index cannot be taken to have all of a feed.
type FeedGap struct {
	Feed  string
	Part  string // empty if it concerns all parts
	Cause string
}

// FeedGaps lists the gaps of some feeds or, given none, of all. A feed that was never asked for has none.
func (r *Reader) FeedGaps(names ...string) (gaps []FeedGap, err error) {
	if len(names) == 0 {
		names = factset.Known.Feeds()
	}
	copies, err := feedCopies.All(r.sets)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		own := gapsAmong(copies, name)
		if len(own) == 0 {
			if own, err = r.unrecordedGaps(name, copies); err != nil {
				return nil, err
			}
		}
		gaps = append(gaps, own...)
	}
	return gaps, nil
}

// gapsAmong returns a gap for each part with a flawed copy that no other makes up for.
func gapsAmong(copies []FeedCopy, feed string) (gaps []FeedGap) {
	for _, c := range copies {
		if c.Feed != feed || c.Lacks == "" {
			continue
		}
		isMadeUpFor := slices.ContainsFunc(copies, func(other FeedCopy) bool { return other.makesUpFor(c) })
		isNamed := slices.ContainsFunc(gaps, func(g FeedGap) bool { return g.Part == c.Part })
		if !isMadeUpFor && !isNamed {
			gaps = append(gaps, FeedGap{feed, c.Part, c.Lacks})
		}
	}
	return gaps
}

// unrecordedGaps finds what is wrong with a feed though no copy's record says so.
func (r *Reader) unrecordedGaps(name string, copies []FeedCopy) ([]FeedGap, error) {
	source, err := feeds.Get(r.sets, factset.Key{Name: name})
	switch {
	case err != nil:
		return nil, err
	case source != nil && !r.hasRecordsOf(name):
		return []FeedGap{{Feed: name, Cause: "its first load did not finish, or its records were discarded as damaged"}}, nil
	case source == nil && r.hasRecordsOf(name):
		return []FeedGap{{Feed: name, Cause: "its first load did not finish"}}, nil
	case name == FeedGo && source != nil && !source.copied.IsZero() && !slices.ContainsFunc(copies, isWholeOfGo):
		all, err := advisories.All(r.sets)
		if slices.ContainsFunc(all, func(a Advisory) bool { return !a.isTrusted() }) {
			return []FeedGap{{Feed: name, Cause: "an earlier reldex withdrew entries for a copy that may have been partial"}}, nil
		}
		return nil, err
	case name == FeedRisks:
		data, err := r.GraphData()
		if data != nil && !tellsRisks(data) {
			return []FeedGap{{Feed: name, Cause: "the graph data declares no risk, so its copy had no blocked-edges/"}}, nil
		}
		return nil, err
	}
	return nil, nil
}

func isWholeOfGo(c FeedCopy) bool { return c.Feed == FeedGo && c.Kind == WholeCopy }
