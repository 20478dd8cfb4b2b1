package query

import (
	"slices"

	"github.com/reldex/reldex/index"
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

// A hole is a repository that lacks commits which releases are pinned to.
type hole struct {
	index.Repo
	releases map[int]bool // by position
}

type holes []hole

func holesOf(ix *index.Index) (found holes, err error) {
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
		h := hole{repo, map[int]bool{}}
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

// gaps describes the holes, for the repositories and releases that matter to an
// answer. A release whose commits are not all known may lack something in any
// repository, so matters is asked about it with the repository "".
func (all holes) gaps(ix *index.Index, matters func(repo string, release int) bool) (gaps []Gap) {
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
