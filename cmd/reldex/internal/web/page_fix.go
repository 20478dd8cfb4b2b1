package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

type fixView struct {
	frame
	*query.Answer
	Asked, Arch string // as they were given
	InText      string
	Subject     string
	SubjectURL  string // outside
	Headline    string
	Rows        []row
	Unjudged    []string
	Timeline    *timeline
	JSON        string

	ix *index.Index
}

func fixPage(r *request) (reply, error) {
	answer, err := r.which()
	if err != nil {
		return reply{}, err
	}
	view := fixView{
		Answer: answer, Asked: r.text("q"), Arch: r.text("arch"), InText: r.text("in"),
		Rows: rowsOf(r.ix, answer.Streams), Unjudged: unjudged(r.ix, answer.Streams), ix: r.ix,
		JSON: address("/api/v1/which", nil, "q", r.text("q"), "in", r.text("in"), "arch", r.text("arch")),
	}
	slices.Reverse(view.Rows) // a fix flows down the page, from the default branch to older streams
	view.describe(r.links)
	view.frame = frame{Title: view.Subject, Box: view.Asked}
	if answer.Kind != query.Image { // an image is replaced in time, and a fix is not
		view.Timeline = timelineOf(r.ix, view.Rows, answer.Matches)
	}
	return asPage("fix", view)
}

// describe names the subject, by the change that answers it directly.
func (v *fixView) describe(links render.Links) {
	v.Subject = v.Query
	switch v.Kind {
	case query.Issue:
		v.SubjectURL = links.URL(v.Query)
	case query.PullRequest:
		v.Subject = v.Asked
	}
	v.Headline = strings.TrimPrefix(v.Answer.Title, v.Query+": ")
	// A pull request, and the commit that merged one, go by the pull request's name.
	i := slices.IndexFunc(v.Matches, func(m query.Match) bool { return m.Via == "pr" || m.Commit == v.Query })
	if i >= 0 && v.Matches[i].PR != 0 {
		m := v.Matches[i]
		v.Subject, v.SubjectURL = fmt.Sprint(shortRepo(m.Repo), m.Label()), m.URL()
	}
}

// Title is that of the page, not of the answer.
func (v fixView) Title() string { return v.frame.Title }

// Reply words the answer for the release that was asked about.
func (v fixView) Reply() string {
	_, long := render.Reply(v.Answer)
	return long
}

// Release returns the page of a release that a verdict names.
func (v fixView) Release(version, arch string) string { return releaseURL(nameOf(v.ix, version, arch)) }

// Created returns the date of a release that a verdict names, if it is known.
func (v fixView) Created(version, arch string) string {
	position, err := query.Find(v.ix, version, arch)
	if err != nil || v.ix.Releases()[position].Created.IsZero() {
		return ""
	}
	return date(v.ix.Releases()[position].Created)
}
