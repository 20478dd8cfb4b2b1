package query

import (
	"slices"

	"github.com/reldex/reldex/index"
)

// Gap is something that the index lacks, and that an answer needed.
type Gap struct {
	Repo     string   `json:"repo,omitempty"` // a URL; empty if it is a release that is known only in part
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
)

func sketchyGap(releases ...string) Gap {
	return Gap{Releases: releases, Cause: "only the images that a published changelog names are known", Remedy: releaseRemedy}
}

func repoURL(name string) string {
	if index.RepoName("https://"+name) != name {
		return name // a location that names no repository on any host
	}
	return "https://" + name
}

// A hole is a repository that lacks commits which releases are pinned to.
type hole struct {
	index.Repo
	releases map[int]bool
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
			for i := 0; pin.Missing && i < len(pin.Releases); i++ {
				h.releases[pin.Releases[i]] = true
			}
		}
		found = append(found, h)
	}
	return found, nil
}

// gaps describes the holes as far as they matter. A release of which not every
// image is known is a hole in every repository; it is asked about with repo "".
func (all holes) gaps(ix *index.Index, matters func(repo string, release int) bool) (gaps []Gap) {
	var sketchy []string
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
	for position, s := range ix.Releases() {
		if s.Form == index.FormChangelog && matters("", position) {
			sketchy = append(sketchy, s.Version)
		}
	}
	if len(sketchy) > 0 {
		gaps = append(gaps, sketchyGap(slices.Compact(sketchy)...))
	}
	return gaps
}
