// Package report words each answer of package query, once, as a document. Commands and
// pages only choose a writer for it, so they cannot disagree.
//
// Each report is a function in a file of its own. This file has the words that they share.
package report

import (
	"cmp"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// briefList is how many entries of a long list are shown until the reader asks for more.
const briefList = 15

// briefNames is the same for names within a line.
const briefNames = 4

// counted is a number with its noun, such as "1,200 bugs".
func counted(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

func day(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateOnly)
}

// issueLink is the id of a bug or a vulnerability. On a page, it leads to the answer for a release, which may be "".
func issueLink(links render.Links, id, release string) doc.Span {
	return doc.Name.Of(id).To(links.URL(id)).About(doc.Topic{Fix: id, Release: release})
}

// changeLink is the name of a change, which leads to its forge.
func changeLink(change query.Ref) doc.Span { return doc.Name.Of(change.Name()).To(change.URL()) }

func releaseLink(version string) doc.Span {
	return doc.Text(version).About(doc.Topic{Release: version})
}

// releaseOf is [releaseLink] for a release that may share its version with another.
func releaseOf(r query.Release) doc.Span {
	return doc.Text(r.Version).About(doc.Topic{Release: r.Name})
}

func dayOrUnknown(t time.Time) string { return cmp.Or(day(t), "unknown") }

func withID(id string, section doc.Section) doc.Section {
	section.ID = id
	return section
}

// foldedList is a section that shows only its heading and its count at first.
func foldedList(id, heading string, count int, list doc.Block) doc.Section {
	return doc.Section{ID: id, Heading: doc.Line{doc.Text(heading)}, Folded: true, Count: count, Blocks: []doc.Block{list}}
}

// noteSource words where a release note stands, and whether it tells of a known issue.
func noteSource(n query.Note) string {
	if n.KnownIssue {
		return "Known issue in the release notes of " + n.Release
	}
	return "Release notes of " + n.Release
}
