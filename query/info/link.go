package info

import (
	"net/url"
	"path"
	"strings"

	"github.com/reldex/reldex/index"
)

const (
	unknown = "<unknown>"
	gitHub  = "https://github.com"
)

// summaryLink names an image's commit under --commit-urls. Unlike a diff, that
// links to GitHub whatever the scheme of the source.
func summaryLink(im index.Image) string {
	if repo, ok := strings.CutPrefix(im.Source, "git@github.com:"); ok {
		return gitHub + "/" + repo + "/commit/" + im.Commit
	}
	if u, err := url.Parse(im.Source); err == nil && u.Host == "github.com" {
		return gitHub + u.Path + "/commit/" + im.Commit
	}
	return im.Source + " " + im.Commit
}

// changeLink names the source that an image gained. For a new image, from is zero.
func changeLink(from, to index.Image) string {
	switch {
	case to.Source == "" || to.Commit == "":
		return unknown
	case from.Name == "", from.Source == to.Source && from.Commit == to.Commit:
		return commitLink(to)
	case from.Source == to.Source:
		return link(to.Source, "compare", from.Commit, to.Commit)
	case from.Commit == "":
		return from.Source + " " + unknown + " -> " + commitLink(to)
	case from.Commit == to.Commit:
		return from.Source + " -> " + commitLink(to)
	}
	return commitLink(from) + " -> " + commitLink(to)
}

func commitLink(im index.Image) string { return link(im.Source, "commit", im.Commit) }

// link returns the URL of GitHub's page about some commits. For another host it
// only lists them.
func link(source, page string, commits ...string) string {
	u, err := url.Parse(source)
	if err != nil || !strings.HasPrefix(source, gitHub+"/") {
		return source + " " + strings.Join(commits, " ")
	}
	u.Path = path.Join(u.Path, page, strings.Join(commits, "..."))
	return u.String()
}
