// Package report words each answer of package query, once, as a document. Commands and
// pages only choose a writer for it, so they cannot disagree.
//
// Each report is a function in a file of its own. This file has the words that they share.
package report

import (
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
func changeLink(change query.Ref) doc.Span { return doc.Name.Of(render.Name(change)).To(change.URL()) }

func releaseLink(version string) doc.Span {
	return doc.Text(version).About(doc.Topic{Release: version})
}

// Gaps words what an answer needed and the index lacks, with the remedies. It is empty if there are none.
func Gaps(gaps []query.Gap) doc.Block {
	if len(gaps) == 0 {
		return nil
	}
	return doc.Notice{ID: doc.GapsID, Tone: doc.Doubt, Line: doc.Line{doc.Doubt.Of("Gaps")}, Blocks: gapBlocks(gaps)}
}

func gapBlocks(gaps []query.Gap) []doc.Block {
	causes := doc.List{Bare: true}
	for _, line := range render.Gaps(gaps) {
		causes.Add(doc.Text(line))
	}
	blocks := []doc.Block{causes}
	for _, remedy := range render.Remedies(gaps) {
		blocks = append(blocks, doc.P(doc.Text(remedy)))
	}
	return blocks
}
