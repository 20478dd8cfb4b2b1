package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// briefLosses is how many known losses are shown until the reader asks for more.
const briefLosses = 100

// Missing words the answer of [query.Missing].
func Missing(l *query.Losses, links render.Links) *doc.Document {
	d := doc.New(doc.Strong(lossesHeadline(l)))
	if l.Reversed {
		d.Add(doc.P(doc.Doubt.Of(query.Reversal(l.From, l.To))))
	}
	d.Add(append(lossSections(l, links), Gaps(l.Gaps))...)
	return d
}

func lossSections(l *query.Losses, links render.Links) (sections []doc.Block) {
	if l.Backports {
		l = withinOwnStream(*l)
	}
	section := func(heading string, losses []query.Loss, brief int) {
		table := lossTable(losses, l.To, links)
		table.Brief = brief
		sections = append(sections, doc.Titled(heading, table))
	}
	if l.Backports {
		awaited, backported, rest := byProgress(l.Fixes)
		section("Merged for the stream of "+l.To+", which gets them later", awaited, briefLosses)
		section("Backported as far as the stream of "+l.From, backported, briefLosses)
		section("From the default branch; the older stream may never have had these bugs", rest, briefList)
	} else {
		section("Fixes that "+l.To+" lacks", l.Fixes, briefLosses)
	}
	section("Reverted in "+l.To+", on purpose", l.Reverted, briefLosses)
	return append(sections,
		doubtful("Not known to be lost: "+l.To+" has a part, or may have them in another form", l.Uncertain, l.To, links),
		doubtful("With no known counterpart, and perhaps meant for the branch of "+l.From+" alone", l.Unmatched, l.To, links),
		doubtful("Housekeeping that "+l.To+" lacks", l.Housekeeping, l.To, links),
		notCompared(l),
	)
}

func lossesHeadline(l *query.Losses) string {
	headline := fmt.Sprintf("%s to %s: %s would be lost", l.From, l.To, counted(len(l.Fixes), "known fix"))
	if l.Backports {
		headline = fmt.Sprintf("%s has not been given %s of %s", l.To, counted(len(l.Fixes), "fix"), l.From)
	}
	if len(l.Images) > 0 {
		headline += " in " + strings.Join(l.Images, ", ")
	}
	if len(l.Reverted) > 0 {
		headline += ", besides " + removedOnPurpose(len(l.Reverted))
	}
	if len(l.Gaps) > 0 {
		headline += "; gaps may hide more"
	}
	return headline
}

// removedOnPurpose counts the changes that reverts took out.
func removedOnPurpose(n int) string { return counted(n, "change") + " removed on purpose" }

// withinOwnStream forgets the releases of later streams in which fixes arrive. Those are no backports.
func withinOwnStream(l query.Losses) *query.Losses {
	for _, list := range []*[]query.Loss{&l.Fixes, &l.Reverted, &l.Uncertain, &l.Unmatched, &l.Housekeeping} {
		*list = slices.Clone(*list)
		for i, loss := range *list {
			if release.StreamOf(loss.ArrivesIn) != release.StreamOf(l.To) {
				(*list)[i].ArrivesIn = ""
			}
		}
	}
	return &l
}

// byProgress sorts fixes by how near to an older stream they have come.
func byProgress(fixes []query.Loss) (awaited, backported, rest []query.Loss) {
	for _, loss := range fixes {
		switch {
		case loss.Awaited:
			awaited = append(awaited, loss)
		case loss.Backport:
			backported = append(backported, loss)
		default:
			rest = append(rest, loss)
		}
	}
	return awaited, backported, rest
}

// doubtful lists changes that do not count as lost. It only counts the robots' updates among them.
func doubtful(heading string, all []query.Loss, to string, links render.Links) doc.Section {
	listed := slices.DeleteFunc(slices.Clone(all), func(l query.Loss) bool { return l.Routine && len(l.Issues) == 0 })
	table := lossTable(listed, to, links)
	table.Brief = briefList
	section := doc.Titled(heading, table)
	if routine := len(all) - len(listed); routine > 0 {
		section.Blocks = append(section.Blocks, doc.P(doc.Quiet.Of(counted(routine, "routine update"), ", listed only in JSON")))
	}
	return section
}

func notCompared(l *query.Losses) doc.Section {
	repos := doc.List{Bare: true, Brief: briefList}
	for _, repo := range l.NotCompared {
		repos.Add(doc.Text(strings.TrimPrefix(repo, "https://")).To(repo))
	}
	return doc.Titled("Not compared, as "+l.To+" has no image from them", repos)
}

// lossTable lists the changes that a release lacks, each with when it arrives and why it is gone.
func lossTable(losses []query.Loss, to string, links render.Links) doc.Table {
	table := doc.Table{Columns: []string{"Later", "Change", "Title"}, Headless: true}
	for _, loss := range losses {
		change := changeLink(loss.Ref).About(doc.Topic{Fix: loss.Name(), Release: to})
		row := doc.Row{Cells: []doc.Line{{arrival(loss, to)}, {change}, linkedTitle(loss.Title, to, links)}}
		table.Add(row.WithNotes(doc.Line{doc.Quiet.Of(loss.Note)}).WithNotes(revertNotes(loss)...))
	}
	return table
}

// arrival says when a release's stream, or a later one, gets a lost change.
func arrival(loss query.Loss, to string) doc.Span {
	isInOwnStream := release.StreamOf(loss.ArrivesIn) == release.StreamOf(to)
	switch {
	case loss.Awaited && !isInOwnStream:
		return doc.Doubt.Of("merged, not yet released")
	case loss.ArrivesIn != "":
		return doc.Good.Of("arrives in ", loss.ArrivesIn).About(doc.Topic{Release: loss.ArrivesIn})
	}
	return doc.Span{}
}

// revertNotes names the revert that took a change out, and quotes it.
func revertNotes(loss query.Loss) []doc.Line {
	r := loss.Revert
	if r == nil {
		return nil
	}
	what := "reverted"
	if loss.Status == query.Partial {
		what = "reverted in part"
	}
	if r.Since != "" {
		what += " since " + r.Since
	}
	notes := []doc.Line{{doc.Bad.Of(what), doc.Text(" by "), changeLink(r.Ref), doc.Quiet.Of(": ", r.Title)}}
	if r.Reason != "" && !strings.Contains(r.Title, strings.TrimSuffix(r.Reason, ".")) {
		notes = append(notes, doc.Line{doc.Text(`"`, r.Reason, `"`)})
	}
	return notes
}

// linkedTitle is a change's title, with a link from each id in it.
func linkedTitle(title, release string, links render.Links) (line doc.Line) {
	for _, piece := range links.Title(title) {
		if piece.URL == "" {
			line = append(line, doc.Text(piece.Text))
		} else {
			line = append(line, doc.Text(piece.Text).To(piece.URL).About(doc.Topic{Fix: piece.Text, Release: release}))
		}
	}
	return line
}
