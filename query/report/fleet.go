package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// Fleet words a row for each cluster or, if fixes were asked about, how each stands to those.
func Fleet(r *query.FleetReport, links render.Links) *doc.Document {
	if len(r.Fixes) > 0 {
		return fleetFixes(r, links)
	}
	d := doc.New(doc.Strong(fleetHeadline(r.Clusters)))
	table := doc.Table{ID: "clusters", Columns: []string{"Cluster", "Release", "Support", "Open vulnerabilities", "Risks", "Take", "It closes", "Only a later stream closes"}}
	for _, c := range r.Clusters {
		table.Add(clusterRow(c, len(table.Columns)))
	}
	var key string
	if len(r.Vulnerabilities) > 0 {
		key = "One that is closed in part stays open, or unknown, in some other image."
	}
	d.Add(table, doc.Facts{
		{Label: "To mirror", Value: doc.Line{doc.Text(strings.Join(render.ToMirror(r), ", "))}},
		{Label: "Data", Value: doc.Line{doc.Text(render.DataDates(r.Data))}},
	})
	d.Add(unjudged(r.Clusters), doc.Titled("Updates", fleetUpdates(r.Clusters)), fleetRisks(r.Clusters), doc.Titled("Notes", clusterNotes(r.Clusters)))
	if len(r.Uncollected) > 0 {
		d.Add(doc.Titled("Not collected", gapBlocks(r.Uncollected)...))
	}
	d.Add(caveats(key, r.Caveat), Gaps(r.Gaps))
	return d
}

func fleetHeadline(all []query.Cluster) string {
	failed, others := split(all, hasProblem)
	behind, _ := split(others, func(c query.Cluster) bool { return c.Take != "" })
	headline := fmt.Sprintf("%s: %d with a release to take", counted(len(all), "cluster"), len(behind))
	if len(failed) > 0 {
		headline += fmt.Sprintf(", %d not judged", len(failed))
	}
	return headline
}

func hasProblem(c query.Cluster) bool { return c.Problem != "" }

var notKnown = doc.Unknown.Of("not known")

func clusterRow(c query.Cluster, columns int) doc.Row {
	cells := []doc.Span{doc.Strong(c.Name), clusterRelease(c)}
	if c.Release != "" {
		open, closes, later := notKnown, doc.Text(), doc.Text()
		if v := c.Vulnerabilities; v != nil {
			open, later = openBySeverity(v), closedInBrief(&v.ByLaterStream)
			if c.Take != "" {
				closes = closedInBrief(v.ByTake)
			}
		}
		support := cmp.Or(c.Support, &query.Support{})
		cells = append(cells, supportInBrief(*support), open, risksOfCluster(c), takeOfCluster(c), closes, later)
	}
	return doc.Cells(append(cells, make([]doc.Span, columns-len(cells))...)...)
}

func clusterRelease(c query.Cluster) doc.Span {
	switch {
	case c.OtherProduct != "":
		return doc.Quiet.Of(c.OtherProduct, ", not OpenShift")
	case c.Release == "":
		return doc.Bad.Of("cannot be read")
	case c.Problem != "":
		return doc.Bad.Of(fmt.Sprintf("%.60s", c.Release), ", not judged")
	}
	return releaseLink(c.Release)
}

// openBySeverity counts those that are rated, as in "170 (2 important, 5 moderate)".
func openBySeverity(v *query.OpenVulnerabilities) doc.Span {
	var parts []string
	for _, severity := range severities {
		if n := v.BySeverity[severity]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", severity))
		}
	}
	if len(parts) == 0 {
		return doc.Textf("%d", len(v.Open))
	}
	return doc.Textf("%d (%s)", len(v.Open), strings.Join(parts, ", "))
}

func closedInBrief(c *query.Closed) doc.Span {
	switch {
	case c == nil:
		return notKnown
	case len(c.InPart) == 0:
		return doc.Textf("%d", len(c.Everywhere))
	}
	return doc.Textf("%d (%d in part)", len(c.Everywhere)+len(c.InPart), len(c.InPart))
}

func risksOfCluster(c query.Cluster) doc.Span {
	if c.Risks == nil {
		return notKnown
	}
	return doc.Textf("%d", len(riskNames([]query.Hop{{Risks: c.Risks}})))
}

func takeOfCluster(c query.Cluster) doc.Span {
	switch {
	case c.Why == "":
		return notKnown
	case c.Take == "" && c.NoRoute:
		return doc.Doubt.Of("no known route")
	case c.Take == "":
		return doc.Text("none")
	case len(riskNames(c.Route)) > 0:
		return doc.Doubt.Of(c.Take, ", with risks").About(doc.Topic{From: c.Release, Release: c.Take})
	}
	return doc.Text(c.Take).About(doc.Topic{From: c.Release, Release: c.Take})
}

// unjudged says why some rows have no answer.
func unjudged(all []query.Cluster) doc.Block {
	failed, _ := split(all, hasProblem)
	list := doc.List{Bare: true}
	for _, alike := range groupBy(failed, func(c query.Cluster) string { return c.Problem }) {
		list.Add(clusterNames(alike), doc.Text(": "), doc.Hinted(alike[0].Problem))
	}
	if len(failed) == 0 {
		return nil
	}
	return doc.Notice{ID: doc.GapsID, Tone: doc.Bad, Line: doc.Line{doc.Bad.Of("Not judged")}, Blocks: []doc.Block{list}}
}

func clusterNames(all []query.Cluster) doc.Span {
	var names []string
	for _, c := range all {
		names = append(names, c.Name)
	}
	return doc.Some(slices.Compact(names), briefNames)
}

// fleetUpdates says, once for the clusters that are alike, how the release to take was chosen and what it closes.
func fleetUpdates(all []query.Cluster) doc.List {
	planned, _ := split(all, func(c query.Cluster) bool { return c.Why != "" })
	list := doc.List{Brief: briefList}
	for _, alike := range groupBy(planned, func(c query.Cluster) string { return fmt.Sprint(c.Release, c.Arch, c.Why, c.Route) }) {
		c := alike[0]
		item := doc.Item{Line: doc.Line{doc.Strong(c.Release)}, Blocks: []doc.Block{doc.P(doc.Text(c.Why))}}
		if len(c.Route) > 0 {
			risks := risksInBrief(c.Route...)
			risks.Text += prefixed(": ", strings.Join(riskNames(c.Route), ", "))
			item.Line = doc.Line{doc.Strong(withArrows(c.Route))}
			if risks.Tone != doc.Plain {
				item.Blocks = append(item.Blocks, doc.P(doc.Text("The route: "), risks))
			}
			item.Blocks = append(item.Blocks, doc.P(doc.Doubt.Of(prefixed("Before it: ", prerequisitesInBrief(c.Route).Text))))
		}
		item.Line = append(item.Line, doc.Text(", for "), clusterNames(alike))
		if v := c.Vulnerabilities; v != nil {
			item.Blocks = append(item.Blocks, outlook(v)...)
		}
		list.Items = append(list.Items, item)
	}
	return list
}

func outlook(v *query.OpenVulnerabilities) (blocks []doc.Block) {
	add := func(lead string, ids []string) {
		if len(ids) > 0 {
			blocks = append(blocks, doc.P(doc.Quiet.Of(lead, ": "), doc.Some(ids, briefNames).In(doc.Quiet)))
		}
	}
	byTake := cmp.Or(v.ByTake, &query.Closed{})
	add("It closes", byTake.Everywhere)
	add("It closes in part", byTake.InPart)
	add("The stream's newest release closes, at least in part", slices.Concat(v.ByOwnStream.Everywhere, v.ByOwnStream.InPart))
	add("Only a later stream closes", v.ByLaterStream.Everywhere)
	add("Only a later stream closes in part", v.ByLaterStream.InPart)
	if v.Unknown > 0 {
		blocks = append(blocks, doc.P(doc.Quiet.Of(fmt.Sprintf("Besides the %d that are open, %d cannot be ruled out.", len(v.Open), v.Unknown))))
	}
	return blocks
}

// fleetRisks names the clusters of each risk. Those that are ruled out, or another platform's, are folded away.
func fleetRisks(all []query.Cluster) doc.Block {
	type clusterRisk struct {
		query.Risk
		cluster query.Cluster
	}
	var risks []clusterRisk
	for _, c := range all {
		for _, risk := range c.Risks {
			risks = append(risks, clusterRisk{risk, c})
		}
	}
	list := func(risks []clusterRisk) doc.List {
		list := doc.List{Brief: briefList}
		for _, alike := range groupBy(risks, func(r clusterRisk) string { return r.Name }) {
			var clusters []query.Cluster
			for _, r := range alike {
				clusters = append(clusters, r.cluster)
			}
			list.Items = append(list.Items, doc.Item{
				Line:   doc.Line{doc.Doubt.Of(alike[0].Name).To(alike[0].URL).About(doc.Topic{Fix: alike[0].Name}), doc.Text(", for "), clusterNames(clusters)},
				Blocks: []doc.Block{doc.P(doc.Text(oneLine(alike[0].Message)))},
			})
		}
		return list
	}
	foldedRisks := func(risks []clusterRisk, why string) doc.Block {
		list := list(risks)
		return folded(counted(len(list.Items), "risk")+why, list)
	}
	ofOthers, risks := split(risks, func(r clusterRisk) bool { return r.OtherPlatform })
	ruledOut, risks := split(risks, func(r clusterRisk) bool { return r.Applies == query.RuledOut })
	return doc.Titled("Known risks of the releases that they run",
		list(risks), foldedRisks(ofOthers, " of other platforms"), foldedRisks(ruledOut, " that the clusters have ruled out"))
}

// clusterNotes gives each note once, with the clusters that have it.
func clusterNotes(all []query.Cluster) doc.Block {
	var texts []string
	noted := map[string][]query.Cluster{}
	for _, c := range all {
		for _, text := range c.Notes {
			if noted[text] == nil {
				texts = append(texts, text)
			}
			noted[text] = append(noted[text], c)
		}
	}
	list := doc.List{Bare: true, Brief: briefList}
	for _, text := range texts {
		list.Add(clusterNames(noted[text]), doc.Text(": ", text))
	}
	return list
}
