package ingest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/graph"
)

// maxGraphDataFile is the limit on one file of the graph data, in MiB. The largest has 0.01.
const maxGraphDataFile = 1

func graphData() *format {
	return &format{
		kind: "copies of the graph data", feed: fact.FeedRisks, url: "https://api.openshift.com/api/upgrades_info/graph-data",
		credit:    "OpenShift's update channels and risks, from openshift/cincinnati-graph-data: Apache License 2.0",
		newReader: func(r *run) formatReader { return &graphDataReader{run: r, copies: map[string]*graph.Copy{}} },
	}
}

type graphDataReader struct {
	*run
	counts factCounts
	copies map[string]*graph.Copy // by where they are
}

// wants goes by a file's place. A file named "version" is also part of skopeo's layout.
func (r *graphDataReader) wants(f *feed.File) bool {
	_, name, ok := graph.Locate(f.Path)
	if name == "version" {
		words := bytes.Fields(f.Head)
		return len(words) == 1 && bytes.ContainsAny(words[0], "0123456789")
	}
	return ok
}

func (r *graphDataReader) read(f *feed.File) error {
	text, err := f.ReadAll(maxGraphDataFile)
	if err != nil {
		return err
	}
	root, name, _ := graph.Locate(f.Path)
	if r.copies[root] == nil {
		r.copies[root] = graph.NewCopy()
	}
	return r.copies[root].Add(name, fact.Believable(f.Modified).Truncate(time.Second), text)
}

func (r *graphDataReader) finish(from origin) (factCounts, error) {
	for _, root := range slices.Sorted(maps.Keys(r.copies)) {
		own := from
		own.source = strings.TrimSuffix(from.source+"/"+root, "/")
		if gathered := r.copies[root]; !gathered.IsEmpty() {
			if err := r.take(gathered, own); err != nil {
				return r.counts, err
			}
		}
	}
	held, err := r.w.StagedGraphData()
	if held != nil {
		r.counts.date, r.counts.dateIsFinal = fact.Believable(held.Date), true
	}
	return r.counts, err
}

func (r *graphDataReader) take(gathered *graph.Copy, from origin) error {
	held, err := r.w.StagedGraphData()
	if err != nil {
		return err
	}
	if schema := gathered.LaterSchema(); schema != "" {
		r.warn(fmt.Sprintf("%s/version states the schema %s, which is later than this reldex knows: what it adds is not read.", from.source, schema))
	}
	data := gathered.Data()
	c := fact.FeedCopy{Feed: fact.FeedRisks, Kind: fact.WholeCopy, Edition: fact.Edition{Size: int64(data.Listed())}}
	switch {
	case from.isCutOff, from.hasBadFile:
		c.Lacks = "not all of its graph data could be read"
	case !from.isFeed && held != nil && data.Listed() >= held.Listed():
		c.Lacks = cmp.Or(gathered.Lacks(), lostBlocks(held, data))
	default:
		c.Lacks = gathered.Lacks()
	}
	if c.Lacks != "" {
		c.Kind = fact.PartialCopy
	}
	return r.takeCopy(c, from, func(may effect) error {
		next := r.merge(held, data, may, from)
		if next == nil {
			return nil
		}
		changed, err := r.w.AddGraphData(next)
		r.counts.read, r.counts.changed = r.counts.read+1, r.counts.changed+changed
		return err
	})
}

// lostBlocks catches a copy with half of blocked-edges/, which has no list to check it by.
// Risks are lifted a few at a time, so only the publisher is believed if many go at once.
func lostBlocks(held, data *update.Data) string {
	const few = 20
	before, _ := held.Blocked()
	after, _ := data.Blocked()
	if before-after <= max(few, before/10) {
		return ""
	}
	return fmt.Sprintf("its blocked-edges/ has %d blocks, where an earlier copy had %d", after, before)
}

// merge returns what the index should hold after a copy, or nil if the copy is of no use.
func (r *graphDataReader) merge(held, data *update.Data, may effect, from origin) *update.Data {
	switch {
	case !data.HasBlocks, len(data.Channels) == 0: // without channels, nothing says whether its risks still stand
		return nil
	case may == onlyAdds && held == nil: // without its channels, which would vouch for risks that it lacks
		return (&update.Data{Date: data.Date, HasBlocks: true}).WithBlocksOf(data)
	case held == nil:
		return data
	case data.Listed() < held.Listed():
		r.warn(from.source + " was passed over: the index has later graph data, whose channels list more releases.")
		return held
	case may == onlyAdds:
		return held.WithBlocksOf(data)
	case data.Listed() == held.Listed(): // either may be the later, so neither lifts a risk
		return data.WithBlocksOf(held)
	}
	return data
}
