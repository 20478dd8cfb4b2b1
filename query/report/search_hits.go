package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

func (o SearchOptions) hits(r *query.Results) (blocks []doc.Block) {
	for i, hit := range r.Hits {
		if !isListedAsKnownIssue(hit, r.KnownIssues) {
			blocks = append(blocks, o.hit(hit, i, r.To))
		}
	}
	if r.More && !r.Weak {
		blocks = append(blocks, doc.P(doc.Action("There are more: narrow the search, or raise --limit.", "").In(doc.Quiet)))
	}
	return blocks
}

// hit words the hit at some place on its page. If it is a suspect, to is the release that the update led to.
func (o SearchOptions) hit(hit query.Hit, place int, to string) doc.Section {
	name := doc.Name.Of(cmp.Or(hit.Subject, "(no id)"))
	if hit.Repo != "" {
		name = changeLink(hit.Ref)
	}
	if hit.Subject != "" {
		name = name.About(doc.Topic{Fix: hit.Subject})
	}
	section := doc.Section{ID: fmt.Sprint("hit-", place+1), Heading: append(doc.Line{name, doc.Text("  ")}, marked(hit.Marked, doc.Plain)...)}
	if i := slices.IndexFunc(hit.Matches, func(m query.Match) bool { return m.Ref == hit.Ref }); i >= 0 {
		section.Heading = append(section.Heading, doc.Quiet.Of(prefixed("  ", day(hit.Matches[i].Merged))))
	}
	if hit.Weak {
		section.Heading = append(section.Heading, doc.Doubt.Of("  (weak)"))
	}
	section.Blocks = append(hitWords(hit), reverts(hit, to), doc.Paragraph(o.landings(hit, to)))
	for _, mend := range hit.Mends {
		section.Blocks = append(section.Blocks, doc.Paragraph(mendLine(mend, to)))
	}
	section.Blocks = append(section.Blocks, doc.Paragraph(hitStanding(hit)))
	return section
}

// hitWords gives the sentence in which words matched, and what the release notes say.
func hitWords(hit query.Hit) (blocks []doc.Block) {
	excerpt := marked(hit.Excerpt, doc.Quiet)
	if hit.Note == nil {
		return []doc.Block{doc.Paragraph(excerpt)}
	}
	note := noteItem(*hit.Note, hit.Title)
	// The summary is the first sentence, but for its opening.
	_, summary, _ := strings.Cut(hit.Note.Summary, " ")
	if isSummary := strings.HasSuffix(excerpt.String(), summary); !isSummary {
		blocks = append(blocks, doc.Paragraph(excerpt))
	}
	return append(append(blocks, doc.Paragraph(note.Line)), note.Blocks...)
}

func marked(text []query.Text, rest doc.Tone) (line doc.Line) {
	for _, piece := range text {
		if piece.Match {
			line = append(line, doc.Marked.Of(piece.Text))
		} else {
			line = append(line, rest.Of(piece.Text))
		}
	}
	return line
}

// reverts warns of a hit that is a revert, or whose fix some stream has lost to one.
func reverts(hit query.Hit, to string) doc.Paragraph {
	isReverted := slices.ContainsFunc(hit.Streams, func(v query.Verdict) bool { return v.Status == query.Reverted })
	i := slices.IndexFunc(hit.Matches, func(m query.Match) bool { return m.Undoes })
	switch {
	case to != "": // a suspect has its mends
	case hit.IsRevert:
		return doc.P(doc.Doubt.Of("This is a revert: it takes a change away."))
	case isReverted && i >= 0:
		return doc.P(doc.Bad.Of("Reverted by "), changeLink(hit.Matches[i].Ref), doc.Bad.Of("."))
	}
	return nil
}

// landings gives a hit's first release in each stream, on one line. Only a fix that fits is good news.
func (o SearchOptions) landings(hit query.Hit, to string) doc.Line {
	if hit.Repo == "" && len(hit.Streams) == 0 {
		return doc.Line{doc.Badge(doc.Unknown, "no evidence of a fix")}
	}
	if len(hit.Streams) == 0 {
		return doc.Line{doc.Badge(doc.Unknown, "in no indexed release")}
	}
	isGoodNews := to == "" && !hit.Weak && !hit.IsRevert
	return o.streamBadges(hit.Streams, isGoodNews)
}

func (o SearchOptions) streamBadges(verdicts []query.Verdict, isGoodNews bool) (line doc.Line) {
	differInArch := slices.ContainsFunc(verdicts, func(v query.Verdict) bool { return !slices.Equal(v.Arches, verdicts[0].Arches) })
	for _, run := range Runs(o.Streams, verdicts) {
		badge := landingBadge(run)
		isAsked := o.Stream == "" || o.Stream == run.Stream || slices.ContainsFunc(run.Folded, func(v query.Verdict) bool { return v.Stream == o.Stream })
		standsOut := isGoodNews && isAsked
		if badge.Tone == doc.Good && !standsOut {
			badge.Tone = doc.Plain
		}
		if differInArch && len(run.Arches) > 0 {
			badge.Text += " (" + strings.Join(run.Arches, ", ") + ")"
		}
		if line != nil {
			line = append(line, doc.Text("  "))
		}
		line = append(line, badge)
	}
	return line
}

func landingBadge(run Run) doc.Span {
	badge := StreamBadge(run.Verdict, query.Issue)
	switch {
	case run.Status == query.Reverted && run.Folded == nil && len(run.History) > 0:
		badge.Text = run.Name + " reverted in " + run.History[len(run.History)-1].Release
	case run.Status != query.Present:
		badge.Text = run.Name + " " + badge.Text
	case run.Inherited:
		badge.Text = "inherited by " + run.Name
	case run.GapBefore:
		badge.Text = run.First + ", after a gap"
	default:
		badge.Text = run.First
	}
	return badge
}

// hitStanding is the yes or no for the release that was asked about.
func hitStanding(hit query.Hit) doc.Line {
	if hit.In == nil {
		return nil
	}
	r := replyOfFix(hit.In, query.Issue)
	switch {
	case hit.Weak: // it is probably not the fix, so neither "yes" nor "no" would be true of the problem
		return nil
	case hit.IsRevert && hit.In.Status == query.Present:
		r = reply{unknown, "it has this revert"}
	}
	line := doc.Line{doc.Text("In ", hit.In.Release, ": "), r.tone.Of(r.words, ".")}
	return append(line, adviceLine(hit.In, query.Issue)...)
}

// mendLine says what speaks against a suspect, and which release mends it.
func mendLine(m query.Mend, to string) doc.Line {
	line := doc.Line{doc.Bad.Of("Later reverted by "), changeLink(m.Ref), doc.Text(".")}
	if !m.Reverts {
		line = doc.Line{doc.Bad.Of("Named as a cause by "), changeLink(m.Ref), doc.Text(": “", m.Blame, "”")}
	}
	switch {
	case m.Release == to:
		return append(line, doc.Text(" ", to, " has that already."))
	case m.Release != "":
		return append(line, doc.Text(" Mended in "), releaseLink(m.Release), doc.Text(prefixed(": ", cautions(m.Advice)), "."))
	case m.Restored:
		return append(line, doc.Text(" It was then brought back."))
	}
	return append(line, doc.Text(" That is ", outOfReach(m.Advice), "."))
}
