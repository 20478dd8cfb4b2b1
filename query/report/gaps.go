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

// Gaps words what an answer needed and the index lacks, with the remedies. It is empty if there are none.
func Gaps(gaps []query.Gap) doc.Block {
	if len(gaps) == 0 {
		return nil
	}
	heading := doc.Action("Gaps", "This may be incomplete, for "+counted(len(gaps), "gap")+" in the index.")
	return doc.Notice{ID: doc.GapsID, Tone: doc.Doubt, Line: doc.Line{heading.In(doc.Doubt)}, Blocks: gapBlocks(gaps)}
}

// gapBlocks gives one line to the gaps that have one cause. A range of commits, or a feed, keeps a line of its own.
func gapBlocks(gaps []query.Gap) []doc.Block {
	type kind struct{ cause, to, repo, feed, part string }
	causes := doc.List{Bare: true}
	for _, alike := range groupBy(gaps, func(g query.Gap) kind {
		if g.To == "" {
			g.Repo = ""
		}
		return kind{g.Cause, g.To, g.Repo, g.Feed, g.Part}
	}) {
		causes.Add(joinedGaps(alike))
	}
	blocks := []doc.Block{causes}
	for _, remedy := range render.Remedies(gaps) {
		blocks = append(blocks, doc.P(doc.Hinted(remedy)))
	}
	return blocks
}

// joinedGaps words several gaps with one cause as one. At first it names only a few of their repositories.
func joinedGaps(gaps []query.Gap) doc.Span {
	joined := gaps[0]
	if len(gaps) == 1 {
		return doc.Text(render.Gap(joined))
	}
	var repos, releases []string
	for _, g := range gaps {
		repos, releases = append(repos, g.Repo), append(releases, g.Releases...)
	}
	joined.Releases = slices.Compact(slices.SortedFunc(slices.Values(releases), release.CompareVersions))
	repos = slices.Compact(slices.Sorted(slices.Values(repos)))
	joined.Repo = strings.Join(repos, ", ")
	whole := render.Gap(joined)
	const named = 3
	if len(repos) > named {
		joined.Repo = fmt.Sprint(strings.Join(repos[:named-1], ", "), ", and ", len(repos)-named+1, " other repositories")
	}
	return doc.Abridged(whole, render.Gap(joined))
}

// notes words what a reader should know beside an answer.
func notes(texts ...string) (blocks []doc.Block) {
	for _, text := range texts {
		blocks = append(blocks, doc.P(doc.Action("note: ", "Note: ").In(doc.Doubt), doc.Hinted(text)))
	}
	return blocks
}
