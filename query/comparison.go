package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/route"
)

// CompareOptions are the settings of [Compare].
type CompareOptions struct {
	Images []string // only these, by name or pattern
	Arch   string
}

// Comparison is the answer of [Compare].
type Comparison struct {
	From Release `json:"from"`
	To   Release `json:"to"`
	// Images are the names or patterns that it is narrowed to, and AllImages the names to choose from.
	Images    []string `json:"images,omitempty"`
	AllImages []string `json:"-"`
	// Update is nil if the index knows of no single update from one to the other.
	Update *Hop    `json:"update,omitempty"`
	Losses *Losses `json:"missing"`
	// CVEs is nil if the index has no feed.
	CVEs *CVEList `json:"cves,omitempty"`
	Log  *Log     `json:"-"` // package render writes it
	// Notes and Gaps are those of all of its parts. No repository has two gaps.
	Notes []string `json:"notes,omitempty"`
	Gaps  []Gap    `json:"gaps,omitempty"`
}

// Compare tells all that differs between two releases: the fixes that the update loses, its risks,
// its vulnerabilities, and the complete changelog. If from is empty, that is the release before,
// as in [Changelog]. A bare version for from means that of to's architecture.
func Compare(ctx context.Context, ix *index.Index, from, to string, o CompareOptions) (*Comparison, error) {
	target, err := Resolve(ix, to, o.Arch)
	if err != nil {
		return nil, err
	}
	start, end, err := naming.FindPair(ix, from, target.Name, cmp.Or(target.Arch, o.Arch))
	if err != nil { // FROM may be of another architecture
		if start, end, err = naming.FindPair(ix, from, target.Name, o.Arch); err != nil {
			return nil, err
		}
	}
	c := &Comparison{From: Describe(ix, start), To: target.Release, Images: o.Images}
	if c.Log, err = changelogOf(ctx, ix, start, end, ChangelogOptions{Complete: true, Images: o.Images}); err != nil {
		return nil, err
	}
	if c.Losses, err = Missing(ctx, ix, c.From.Name, c.To.Name, MissingOptions{Images: o.Images, Arch: o.Arch}); err != nil {
		return nil, err
	}
	c.Notes = slices.DeleteFunc(slices.Clone(c.Log.Notes), func(note string) bool { return note == moreCVEsNote })
	// The gaps of the losses come first, as they name releases, and their causes name no commit.
	c.Gaps = withOtherGaps(c.Losses.Gaps, c.Log.Gaps)
	if c.CVEs = c.Log.CVEs; c.CVEs != nil {
		c.CVEs.Images = o.Images
		if c.Gaps, err = withAdvisoryGaps(ix, withOtherGaps(c.Gaps, c.CVEs.Gaps), c.From.Version, c.To.Version); err != nil {
			return nil, err
		}
	}
	before, beforeErr := ix.Release(start)
	after, afterErr := ix.Release(end)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	c.AllImages = imageNames(before, after)
	return c, c.addUpdate(ix)
}

// addUpdate finds the risks of this very update. Other updates to the same release may have others.
func (c *Comparison) addUpdate(ix *index.Index) error {
	graph, err := route.Load(ix, c.To.Arch)
	if err != nil {
		return err
	}
	into, _, err := graph.Edges(slices.Compact([]string{c.From.Version, c.To.Version}))
	if err != nil || len(into[c.To.Version]) == 0 {
		return err
	}
	edge := into[c.To.Version][0]
	c.Update = &Hop{From: edge.From, To: edge.To, RisksKnown: edge.Known, Risks: []Risk{}}
	for _, risk := range edge.Risks {
		c.Update.Risks = append(c.Update.Risks, riskOf(graph, risk, edge.To))
	}
	c.Gaps, err = withFeedGaps(ix, c.Gaps, fact.FeedRisks)
	return err
}

// withOtherGaps adds those of some gaps that are of another repository or, having none, have another cause.
func withOtherGaps(gaps, others []Gap) []Gap {
	united := slices.Clone(gaps)
	for _, other := range others {
		isSame := func(g Gap) bool {
			if other.Repo == "" {
				return g.Cause == other.Cause
			}
			sharesImage := slices.ContainsFunc(g.Images, func(image string) bool { return slices.Contains(other.Images, image) })
			return release.RepoName(g.Repo) == release.RepoName(other.Repo) || sharesImage
		}
		if !slices.ContainsFunc(gaps, isSame) {
			united = append(united, other)
		}
	}
	return united
}
