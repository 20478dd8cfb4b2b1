package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// newsHeadings are in the order of their sections.
var newsHeadings = []string{"Clusters", "Releases to take", "Fixes", "Risks", "Vulnerabilities now open", "Vulnerabilities rated anew", "Vulnerabilities no longer listed as open"}

// FleetNews words what is new for a fleet. Each piece comes once, with its clusters. With none, it is one line.
func FleetNews(n *query.FleetNews, links render.Links) *doc.Document {
	since := "the earlier report"
	if !n.Since.IsZero() {
		since = "the report of " + day(n.Since)
	}
	var still string
	if n.Unjudged > 0 {
		still = " Not judged: " + counted(n.Unjudged, "cluster") + "."
	}
	if n.OldGaps > 0 {
		still += " The index still has " + counted(n.OldGaps, "gap") + "."
	}
	if len(n.Clusters)+len(n.Gaps) == 0 {
		return doc.New(doc.Text("Nothing is new for ", counted(n.Total, "cluster"), " since ", since, ".", still))
	}
	d := doc.New(doc.Strong(fmt.Sprintf("News for %d of %s since %s.", len(n.Clusters), counted(n.Total, "cluster"), since)), doc.Text(still))
	var all []query.News
	clusters := map[query.News][]string{}
	for _, c := range n.Clusters {
		for _, news := range c.News {
			if clusters[news] == nil {
				all = append(all, news)
			}
			clusters[news] = append(clusters[news], c.Name)
		}
	}
	slices.SortStableFunc(all, func(a, b query.News) int { return severityOfNews(a) - severityOfNews(b) })
	tables := make([]doc.Table, len(newsHeadings))
	for _, news := range all {
		section, words := newsInWords(news)
		if i := slices.IndexFunc(n.Vulnerabilities, func(v query.Vulnerability) bool { return v.ID == news.ID }); i >= 0 && news.Kind == query.NewsOfVulnerability {
			words += prefixed(": ", n.Vulnerabilities[i].Summary)
		}
		line := doc.Line{doc.Hinted(words)}
		if news.ID != "" && news.Kind != query.NewsOfUnjudged {
			line = doc.Line{issueLink(links, news.ID, ""), doc.Text(" "), line[0]}
		}
		tables[section].Add(doc.Row{Cells: []doc.Line{{doc.Some(clusters[news], briefNames)}, line}})
	}
	for i, table := range tables {
		table.Columns, table.Headless, table.Brief = []string{"Clusters", "What is new"}, true, 2*briefList
		d.Add(doc.Titled(fmt.Sprintf("%s (%d)", newsHeadings[i], len(table.Rows)), table))
	}
	d.Add(doc.Facts{{Label: "Data", Value: doc.Line{doc.Text(render.DataDates(n.Data))}}}, Gaps(n.Gaps))
	return d
}

// severityOfNews is lower for a worse vulnerability.
func severityOfNews(n query.News) int {
	if i := slices.Index(severities, cmp.Or(n.Now, n.Was)); i >= 0 {
		return i
	}
	return len(severities)
}

// newsInWords also returns the place of the news's heading.
func newsInWords(n query.News) (section int, words string) {
	const ofClusters, ofTakes, ofFixes, ofRisks, ofOpened, ofRated, ofClosed = 0, 1, 2, 3, 4, 5, 6
	pick := func(ifNew, ifGone, ifChanged string) string {
		switch {
		case n.Was == "":
			return ifNew
		case n.Now == "":
			return ifGone
		}
		return ifChanged
	}
	switch n.Kind {
	case query.NewsOfCluster:
		return ofClusters, pick("is new in the fleet; its release is "+n.Now, "is no longer in the fleet", "")
	case query.NewsOfProblem:
		return ofClusters, pick("is not judged: "+n.Now, "is judged again", "is not judged: "+n.Now)
	case query.NewsOfRelease:
		return ofClusters, "runs " + n.Now + prefixed(", where it ran ", n.Was)
	case query.NewsOfSupport:
		return ofClusters, "its support is now: " + cmp.Or(n.Now, "unknown") + prefixed("; it was: ", n.Was)
	case query.NewsOfUnjudged:
		return ofClusters, "nothing is known any more of any " + n.ID + " of " + n.Now
	case query.NewsOfTake:
		return ofTakes, pick("take "+n.Now, "there is none to take; it was "+n.Was, "take "+n.Now+", in place of "+n.Was)
	case query.NewsOfFix:
		return ofFixes, "is now: " + n.Now + prefixed("; it was: ", n.Was)
	case query.NewsOfRisk:
		return ofRisks, pick("is declared for "+n.Now, "is lifted, or no longer on the way; it was declared for "+n.Was, "is declared for "+n.Now+"; it was for "+n.Was)
	}
	switch {
	case n.Was == "":
		return ofOpened, "(" + n.Now + ")"
	case n.Now == "":
		return ofClosed, "(" + n.Was + ")"
	}
	return ofRated, "(" + n.Now + ", was " + n.Was + ")"
}
