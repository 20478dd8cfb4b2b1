package web

import (
	"html/template"
	"math"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

type streamView struct {
	reportView
	*query.StreamOverview
	Chart *chart
	Table template.HTML // it follows the chart
}

func streamPage(r *request) (reply, error) {
	stream, err := query.OverviewOfStream(r.Context(), r.ix, r.PathValue("stream"), r.text("arch"))
	if err != nil {
		return reply{}, err
	}
	worded := report.Stream(stream)
	if r.wantsFile() {
		return r.asFile(worded)
	}
	above, below := worded.Cut(report.ReleasesID)
	view := streamView{StreamOverview: stream, Chart: chartOf(stream.Releases), Table: r.htmlOf(below)}
	r.fill(&view.reportView, above)
	view.Kicker = "Stream"
	view.Downloads = append(r.documentDownloads(stream.Name),
		download{"JSON", address("/api/v1/list", nil, "stream", stream.Name, "arch", stream.Arch), stream.Name + ".json"})
	if stream.Older != "" {
		view.Buttons = append(view.Buttons, button{"← " + stream.Older, streamURL(stream.Older)})
	}
	if stream.Newer != "" {
		view.Buttons = append(view.Buttons, button{stream.Newer + " →", streamURL(stream.Newer)})
	}
	return asPage("stream", view)
}

// A chart has a bar for each release. Its scale is that of square roots, for a
// candidate can have a hundred times the changes of a patch release.
type chart struct {
	Bars        []bar
	Levels      []level
	First, Last string
}

type bar struct {
	query.StreamRelease
	Hint                string
	X, Y, Width, Height percent
}

type level struct {
	Y       percent
	Changes int
}

// chartOf draws releases, oldest first, or returns nil if none has changes.
func chartOf(releases []query.StreamRelease) *chart {
	releases = releases[1:]
	most := 0
	for _, r := range releases {
		most = max(most, r.Changes)
	}
	if most == 0 {
		return nil
	}
	height := func(changes int) percent { return percent(100 * math.Sqrt(float64(changes)/float64(most))) }
	c := &chart{First: releases[0].Version, Last: releases[len(releases)-1].Version}
	slot := 100 / percent(len(releases))
	width := min(slot*0.75, 6)
	for i, r := range releases {
		hint := r.Version + ", " + date(r.Created) + ": " + report.CountOfChanges(r.Changes, r.AtLeast)
		c.Bars = append(c.Bars, bar{r, hint, slot*(percent(i)+0.5) - width/2, 100 - height(r.Changes), width, height(r.Changes)})
	}
	last := percent(0)
	for power := 1; power <= most; power *= 10 {
		for _, changes := range []int{power, 2 * power, 5 * power} {
			if h := height(changes); changes <= most && h-last >= 14 {
				c.Levels, last = append(c.Levels, level{100 - h, changes}), h
			}
		}
	}
	return c
}
