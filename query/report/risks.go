package report

import (
	"cmp"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// Risks lists some risks, each with its fix and the clusters that it applies to.
func Risks(risks []query.Risk) (list doc.List) {
	for _, risk := range risks {
		fix := "No fix is declared."
		if risk.FixedIn != "" {
			fix = "Fixed in " + risk.FixedIn + "."
		}
		exposure := riskExposure(risk)
		list.Items = append(list.Items, doc.Item{
			Line: doc.Line{doc.Doubt.Of(risk.Name).About(doc.Topic{Fix: risk.Name}), doc.Text("  "), doc.Quiet.Of(risk.URL).To(risk.URL)},
			Blocks: append([]doc.Block{
				doc.P(doc.Text(oneLine(risk.Message))), doc.P(doc.Text(fix, " ", exposure.Line.String())),
			}, exposure.Blocks...),
		})
	}
	return list
}

// riskExposure says which clusters a risk applies to.
func riskExposure(risk query.Risk) doc.Item {
	words := func(text string) doc.Item { return doc.Item{Line: doc.Line{doc.Text(text)}} }
	switch {
	case risk.Applies == query.EveryCluster:
		return words("It applies to every cluster.")
	case risk.Applies == query.Exposed:
		return words("It applies to this cluster, by the cluster's own evaluation.")
	case risk.Applies == query.RuledOut && risk.OtherPlatform:
		return words("It does not apply to this cluster: its rule cannot match on this platform.")
	case risk.Applies == query.RuledOut:
		return words("It does not apply to this cluster, by the cluster's own evaluation.")
	case risk.PromQL == "":
		return words("Only the cluster can tell whether it applies.")
	}
	item := words("It applies if this PromQL gives 1 on the cluster:")
	item.Blocks = []doc.Block{promQL(risk.PromQL)}
	return item
}

// promQL joins the lines of a query, unless a comment would then swallow the rest.
func promQL(query string) doc.Code {
	if strings.Contains(query, "#") {
		return doc.Code(strings.TrimSpace(query))
	}
	var lines []string
	for line := range strings.Lines(query) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return doc.Code(strings.Join(lines, " "))
}

// riskStreams lists the releases that have a risk, and those that fix it.
func riskStreams(spread *query.RiskSpread) doc.Table {
	table := doc.Table{Columns: []string{"Stream", "Fixed in", "Some updates to these have the risk"}, ID: "spread"}
	for _, s := range spread.Streams {
		table.Add(doc.Cells(doc.Text(s.Stream), doc.Text(cmp.Or(s.FixedIn, "not declared")), doc.Text(strings.Join(s.Releases, ", "))))
	}
	return table
}
