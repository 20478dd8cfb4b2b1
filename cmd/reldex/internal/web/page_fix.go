package web

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

type fixView struct {
	frame
	*query.Answer
	Asked, Arch string // as they were given
	InText      string
	Image       string // that it is narrowed to
	EveryImage  string // the page that is not
	Grid        *grid
	Subject     string
	SubjectURL  string // outside
	Headline    string
	// Reply is the answer for the release asked about, and Details all that follows the picture.
	Reply, Details template.HTML
	Downloads      []download
	Timeline       *timeline
}

func fixPage(r *request) (reply, error) {
	if r.text("q") == "" {
		return redirect("/"), nil
	}
	o := query.WhichOptions{In: r.text("in"), Arch: r.text("arch"), Image: r.text("image"), AllImages: true}
	answer, err := query.Which(r.Context(), r.ix, r.text("q"), o)
	if err == nil {
		return r.showFix(answer, nil)
	}
	// A release that cannot be checked takes nothing from the rest of the answer.
	f := faultOf(err)
	problem := r.problemOf(f, "")
	if problem.Field != "in" {
		return reply{}, err
	}
	o.In = ""
	if answer, err = query.Which(r.Context(), r.ix, r.text("q"), o); err != nil {
		return reply{}, err
	}
	re, err := r.showFix(answer, problem)
	re.status = f.Status
	return re, err
}

func (r *request) showFix(answer *query.Answer, problem *problem) (reply, error) {
	worded := report.Which(answer, report.WhichOptions{Links: r.links, Streams: r.ix.Streams(), EveryStream: true, SilentStreams: true})
	if err := r.addContents(worded, answer); err != nil {
		return reply{}, err
	}
	if r.wantsFile() {
		return r.asFile(worded)
	}
	view := fixView{
		Answer: answer, Asked: r.text("q"), Arch: r.text("arch"), InText: r.text("in"), Image: r.text("image"),
		EveryImage: address("/fix", r.only("q", "in", "arch")),
		Downloads:  append(r.documentDownloads("answer"), download{"JSON", address("/api/v1/which", r.only("q", "in", "arch", "image")), "answer.json"}),
	}
	above, below := worded.Cut(report.StreamsID)
	view.Reply, view.Details = r.htmlOf(above), r.htmlOf(below)
	view.describe(r.links)
	view.frame = frame{Title: view.Subject, Box: view.Asked, Taken: r.notesOn(view.InText), Problem: problem}
	switch {
	case answer.ByImage():
		view.Grid = gridOf(r.ix, answer)
	case answer.Kind != query.Image: // an image is replaced in time, and a fix is not
		rows := rowsOf(r.ix, answer.Streams)
		slices.Reverse(rows) // a fix flows down the page, from the default branch to older streams
		view.Timeline = timelineOf(r.ix, rows, answer.Matches)
	}
	return asPage("fix", view)
}

// addContents follows the answer for an image with what it holds, if it was read.
func (r *request) addContents(worded *document.Document, answer *query.Answer) error {
	if answer.Kind != query.Image {
		return nil
	}
	releases, err := r.ix.WithImage(answer.Query)
	if len(releases) == 0 {
		return err
	}
	held, err := query.ContentsOf(r.ix, query.Describe(r.ix, releases[0]).Name, answer.Query, "")
	if err == nil && held.Read {
		worded.Add(document.Titled("What it holds", report.Contents(held).Blocks...))
	}
	return err
}

// describe names the subject, by the change that answers it directly.
func (v *fixView) describe(links render.Links) {
	v.Subject = v.Query
	switch v.Kind {
	case query.Issue:
		v.SubjectURL = links.URL(v.Query)
	case query.UpdateRisk:
		v.SubjectURL = v.Risk.URL
	case query.Erratum:
		v.SubjectURL = fact.ErratumURL(v.Query)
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

// Kicker says what kind of thing was asked about.
func (v fixView) Kicker() string {
	switch {
	case index.KindOfID(v.Query).IsVulnerability():
		return "Vulnerability"
	case v.Kind == query.Issue, v.Kind == query.PullRequest, v.Kind == query.Commit:
		return "Fix"
	}
	return string(v.Kind)
}

// Title is that of the page, not of the answer.
func (v fixView) Title() string { return v.frame.Title }
