package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

func fleetFixes(r *query.FleetReport, links render.Links) *doc.Document {
	d := doc.New(doc.Strong("Exposure of ", counted(len(r.Clusters), "cluster")))
	var limits []string
	for i, fix := range r.Fixes {
		d.Add(fixOfFleet(r.Clusters, i, fix, links))
		limits = append(limits, fix.Caveats...)
	}
	d.Add(doc.Section{Blocks: []doc.Block{doc.Facts{{Label: "Data", Value: doc.Line{doc.Text(render.DataDates(r.Data))}}}}})
	d.Add(unjudged(r.Clusters), doc.Titled("Notes", clusterNotes(r.Clusters)))
	const rule = "Times are in UTC. A cluster is exposed from the start of an update to a release without the fix, until an update to one with it is complete."
	var distinct []string
	for _, alike := range groupBy(append([]string{rule}, limits...), func(text string) string { return text }) {
		distinct = append(distinct, alike[0])
	}
	d.Add(caveats(distinct...), Gaps(r.GapsOfFixes()))
	return d
}

func fixOfFleet(all []query.Cluster, place int, fix query.FleetFix, links render.Links) doc.Section {
	table, totals := doc.Table{Columns: []string{"Cluster", "Release", "Has the fix", "Take", "First in its stream", "Exposed"}}, map[verdict]int{}
	var advice []query.Cluster
	for _, c := range all {
		if c.OtherProduct != "" {
			table.Add(doc.Cells(doc.Strong(c.Name), clusterRelease(c), doc.Text(), doc.Text(), doc.Text(), doc.Text()))
			continue
		}
		own := c.Fixes[place]
		v := verdictOfCluster(own)
		totals[v]++
		answer, times := doc.Badge(v.tone, v.short), exposedTimes(own)
		if c.Problem == "" {
			answer.Topic = doc.Topic{Fix: fix.ID, Release: c.Release}
		}
		table.Add(doc.Cells(doc.Strong(c.Name), clusterRelease(c), answer, takeForFix(own), doc.Text(fixRelease(own.First)), times[0][0]).WithNotes(times[1:]...))
		if c.Notes = []string{cautions(own.Advice)}; c.Notes[0] != "" {
			c.Notes[0] = "for " + own.Take + ", " + c.Notes[0] + "."
			advice = append(advice, c)
		}
	}
	return doc.Section{Heading: doc.Line{issueLink(links, fix.ID, ""), doc.Text(prefixed("  ", oneLine(strings.TrimPrefix(fix.Title, fix.ID+": "))))}, Blocks: []doc.Block{
		doc.Facts{
			{Label: "Has the fix", Value: doc.Line{doc.Text(verdictTotals(totals))}},
			{Label: "First released", Value: doc.Line{doc.Text(cmp.Or(fixRelease(fix.First), "in no stable release that the index knows"))}},
		},
		table, clusterNotes(advice),
	}}
}

func verdictOfCluster(c query.ClusterFix) verdict {
	switch {
	case c.Disputed:
		return disputed
	case c.Status == query.Unknown:
		return unknown
	case c.NoEvidence:
		return noEvidence
	}
	return cmp.Or(map[query.Standing]verdict{query.Present: yes, query.Partial: inPart, query.Reverted: reverted}[c.Status], no)
}

func takeForFix(c query.ClusterFix) doc.Span {
	if c.Take == "" && c.Lacks() {
		return doc.Text("none yet")
	}
	return doc.Text(c.Take)
}

// fixRelease words a release with its date, as in "4.17.40 of 2025-09-24". It may be nil.
func fixRelease(r *query.FixRelease) string {
	if r == nil {
		return ""
	}
	words := r.Release + prefixed(", issued ", r.Date)
	if r.Built {
		words = r.Release + prefixed(", built ", r.Date)
	}
	if r.OrEarlier {
		words += ", or earlier"
	}
	return words
}

// exposedTimes has a line for each time, and at least one line.
func exposedTimes(c query.ClusterFix) (lines []doc.Line) {
	for _, t := range c.Exposed {
		lines = append(lines, doc.Line{ExposedTime(t)})
	}
	switch {
	case len(lines) > 0:
		return lines
	case c.NoHistory:
		return []doc.Line{{doc.Unknown.Of("not now; its past is not known")}}
	}
	return []doc.Line{{doc.Text("never")}}
}

// ExposedTime words one time in which a cluster lacked a fix, or may have.
func ExposedTime(t query.ExposedTime) doc.Span {
	minute := func(t time.Time) string {
		if t.IsZero() {
			return "a time not known"
		}
		return t.UTC().Format("2006-01-02 15:04")
	}
	words := fmt.Sprint(minute(t.From), " to ", minute(t.To))
	if t.Ongoing {
		words = "since " + minute(t.From)
	}
	switch n := len(t.Releases); {
	case n > 2:
		words += ", on " + t.Releases[0] + " to " + t.Releases[n-1]
	case n > 0:
		words += ", on " + strings.Join(t.Releases, " and ")
	}
	if t.Unknown {
		return doc.Unknown.Of("unknown: ", words)
	}
	return doc.Text(words)
}
