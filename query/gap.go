package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/held"
)

// Gap is something that the index lacks, and that an answer needed.
type Gap struct {
	Feed     string   `json:"feed,omitempty"` // a feed that is partial or unfinished
	Part     string   `json:"part,omitempty"` // of that feed: "errata", "VEX", or a stream of the notes
	Repo     string   `json:"repo,omitempty"` // a URL; empty for a release that is known in part, or an image that states none
	Images   []string `json:"images,omitempty"`
	From     string   `json:"from,omitempty"` // the range of commits, in a changelog
	To       string   `json:"to,omitempty"`
	Releases []string `json:"releases,omitempty"` // those that it affects, elsewhere
	Cause    string   `json:"cause"`
	Remedy   string   `json:"remedy"`
}

const (
	historyRemedy = "ingest the release again where the repository can be reached (see --git-dir and --git-rewrite), or import a bundle that has it"
	releaseRemedy = "ingest the release's image, or its image-references file"
	sourceRemedy  = "ingest a release in which some image states that repository"
)

// partialGaps returns the gaps of those of some releases whose commits are not all known.
func partialGaps(releases ...*index.Release) []Gap {
	gaps := []Gap{
		{Cause: "only the images that a published changelog names are known", Remedy: releaseRemedy},
		{Cause: "the listing that was ingested names no image's commit", Remedy: releaseRemedy},
	}
	for _, r := range releases {
		gap := &gaps[0]
		if r.Form == release.FormListing {
			gap = &gaps[1]
		}
		if !held.Commits(r) && !slices.Contains(gap.Releases, r.Version) {
			gap.Releases = append(gap.Releases, r.Version)
		}
	}
	return slices.DeleteFunc(gaps, func(g Gap) bool { return len(g.Releases) == 0 })
}

func repoURL(name string) string {
	if release.RepoName("https://"+name) != name {
		return name // a location that names no repository on any host
	}
	return "https://" + name
}

// An incompleteRepo lacks commits which releases are pinned to.
type incompleteRepo struct {
	index.Repo
	releases map[int]bool // by position
}

type incompleteHistory []incompleteRepo

func incompleteRepos(ix *index.Index) (found incompleteHistory, err error) {
	repos, err := ix.Repos()
	if err != nil {
		return nil, err
	}
	for _, repo := range repos {
		if repo.Missing == 0 {
			continue
		}
		pins, err := ix.Pins(repo.Name)
		if err != nil {
			return nil, err
		}
		h := incompleteRepo{repo, map[int]bool{}}
		for _, pin := range pins {
			if !pin.Missing {
				continue
			}
			for _, position := range pin.Releases {
				h.releases[position] = true
			}
		}
		found = append(found, h)
	}
	return found, nil
}

// gaps describes what is lacking, for the repositories and releases that matter to an
// answer. A release whose commits are not all known may lack something in any
// repository, so matters is asked about it with the repository "".
func (all incompleteHistory) gaps(ix *index.Index, matters func(repo string, release int) bool) (gaps []Gap) {
	for _, h := range all {
		var releases []string
		for position, s := range ix.Releases() {
			if h.releases[position] && matters(h.Name, position) {
				releases = append(releases, s.Version)
			}
		}
		if len(releases) > 0 {
			gaps = append(gaps, Gap{Repo: repoURL(h.Name), Images: h.Images, Releases: slices.Compact(releases), Cause: h.Problem, Remedy: historyRemedy})
		}
	}
	var partial []*index.Release
	for position, s := range ix.Releases() {
		if s.Form > release.FormListing || !matters("", position) {
			continue
		}
		r, err := ix.Release(position)
		if err != nil {
			r = &index.Release{Summary: s} // what cannot be read is not known
		}
		partial = append(partial, r)
	}
	return append(gaps, partialGaps(partial...)...)
}

// feedGaps names those of some feeds that are partial or unfinished. Given none, it looks at all.
func feedGaps(ix *index.Index, feeds ...string) (gaps []Gap, err error) {
	found, err := ix.FeedGaps(feeds...)
	for _, g := range found {
		remedy := fmt.Sprintf("get a whole and current copy of that feed (run `reldex backfill --feed %s`, or ingest one), or import a bundle that has one", g.Feed)
		gaps = append(gaps, Gap{Feed: g.Feed, Part: g.Part, Cause: g.Cause, Remedy: remedy})
	}
	return gaps, err
}

// withFeedGaps adds the gaps of some feeds to an answer's.
func withFeedGaps(ix *index.Index, gaps []Gap, feeds ...string) ([]Gap, error) {
	found, err := feedGaps(ix, feeds...)
	return slices.Concat(gaps, found), err
}

// withAdvisoryGaps adds the gaps that any answer about vulnerabilities has: those of the
// advisories, and of the lists of RPMs of the releases with some versions.
func withAdvisoryGaps(ix *index.Index, gaps []Gap, versions ...string) ([]Gap, error) {
	gaps, err := withFeedGaps(ix, gaps, fact.FeedGo, fact.FeedRedHat)
	if err != nil || !ix.HasBulletins() {
		return gaps, err
	}
	return withRPMListGaps(ix, gaps, versions...)
}

// withRPMListGaps adds the lists of RPMs that are cut short, of some versions or, given none, of all.
func withRPMListGaps(ix *index.Index, gaps []Gap, versions ...string) ([]Gap, error) {
	lists, err := ix.PartialRPMLists()
	for _, list := range lists {
		if len(versions) == 0 || slices.Contains(versions, list.Release) {
			gaps = append(slices.Clip(gaps), Gap{
				Releases: []string{list.Release},
				Cause:    "its list of RPMs is cut short, for it lacks " + strings.Join(list.Lacks(), ", "),
				Remedy:   "read the whole list (ingest it, or the release with --rpms)",
			})
		}
	}
	return gaps, err
}

// addFeedGaps adds the gaps of the feeds that the answer's kind of subject is judged by.
// It does so whatever the answer is, for what is missing may be what would dispute a yes.
func (a *Answer) addFeedGaps(ix *index.Index) (err error) {
	var versions []string
	if a.In != nil {
		versions = append(versions, a.In.Release)
	}
	switch {
	case isCVE(a.Query):
		a.Gaps, err = withAdvisoryGaps(ix, a.Gaps, versions...)
	case a.Kind == UpdateRisk:
		a.Gaps, err = withFeedGaps(ix, a.Gaps, fact.FeedRisks)
	case a.Kind == Package && !strings.Contains(a.Query, "@"): // an RPM, and no Go module
		a.Gaps, err = withRPMListGaps(ix, a.Gaps, versions...)
	case a.Kind == Issue, a.Kind == Erratum:
		a.Gaps, err = withFeedGaps(ix, a.Gaps, fact.FeedRedHat, fact.FeedNotes)
		a.Gaps = slices.DeleteFunc(a.Gaps, func(g Gap) bool {
			isOtherStream := g.Feed == fact.FeedNotes && g.Part != "" && a.In != nil && g.Part != release.StreamOf(versions[0]).String()
			return g.Part == fact.PartVEX || isOtherStream
		})
	}
	return err
}

// addFeedGaps adds the gaps of the risks, the life cycles and the target's notes, and those of the advisories if the plan drew on them.
// To have no advisories only leaves a part of the plan out, but to have half makes it wrong.
func (u *Upgrade) addFeedGaps(ix *index.Index) error {
	gaps, err := feedGaps(ix, fact.FeedRisks, fact.FeedLifeCycle, fact.FeedNotes)
	gaps = slices.DeleteFunc(gaps, func(g Gap) bool {
		return g.Feed == fact.FeedNotes && g.Part != "" && g.Part != release.StreamOf(u.To).String()
	})
	if err == nil && u.Compared {
		gaps, err = withAdvisoryGaps(ix, gaps, u.From, u.To)
	}
	u.Gaps = append(u.Gaps, gaps...)
	u.Uncollected = slices.DeleteFunc(u.Uncollected, func(listed Gap) bool {
		return slices.ContainsFunc(gaps, func(g Gap) bool { return g.Cause == listed.Cause })
	})
	return err
}

func (g Gap) isLike(other Gap) bool {
	return g.Feed == other.Feed && g.Repo == other.Repo && g.Cause == other.Cause
}

// withGap adds a gap, or only its releases if there is one like it.
func withGap(gaps []Gap, gap Gap) []Gap {
	i := slices.IndexFunc(gaps, gap.isLike)
	if i < 0 {
		return append(gaps, gap)
	}
	gaps[i].Releases = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(gaps[i].Releases, gap.Releases)), release.CompareVersions))
	return gaps
}
