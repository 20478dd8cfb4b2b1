package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

// A grid shows, for each image and stream, from which release on the image is clear.
type grid struct {
	Streams []row // newest first
	Rows    []gridRow
}

// A gridRow is the images that stand alike in every stream.
type gridRow struct {
	Images []string
	Filter string // chooses them; it is empty for the row that concerns every image
	Cells  []cell
}

// A cell is empty if nothing concerns the image in that stream.
type cell struct {
	Status  document.Span
	Since   string
	Release string // the name of the one that shows the evidence
}

func gridOf(ix *index.Index, a *query.Answer) *grid {
	g := &grid{Streams: rowsOf(ix, a.Streams)}
	slices.Reverse(g.Streams)
	cells, names := map[string][]cell{}, map[string]string{}
	for column, stream := range g.Streams {
		for _, c := range stream.Components {
			if cells[c.Image] == nil {
				cells[c.Image] = make([]cell, len(g.Streams))
			}
			names[c.Image] = report.ImageName(c)
			cells[c.Image][column] = cell{report.ImageBadge(c.Claim, a.Kind), report.Since(c, stream.Verdict), nameOf(ix, cmp.Or(c.First, stream.Latest), stream.Arch())}
		}
	}
	for _, image := range slices.Sorted(maps.Keys(cells)) {
		at := slices.IndexFunc(g.Rows, func(r gridRow) bool { return slices.Equal(r.Cells, cells[image]) })
		if at < 0 {
			at, g.Rows = len(g.Rows), append(g.Rows, gridRow{Cells: cells[image]})
		}
		g.Rows[at].Images = append(g.Rows[at].Images, names[image])
		g.Rows[at].Filter = strings.TrimPrefix(g.Rows[at].Filter+","+image, ",")
	}
	return g
}
