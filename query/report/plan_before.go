package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// prerequisitesInBrief sums up what must be done before some hops.
func prerequisitesInBrief(hops []query.Hop) doc.Span {
	var names, unknown []string
	for _, hop := range hops {
		for _, step := range hop.Before {
			names = append(names, step.Name)
		}
		if hop.GatesUnknown {
			unknown = append(unknown, hop.From)
		}
	}
	var parts []string
	if len(names) > 0 {
		parts = append(parts, counted(len(names), "thing")+" to do: "+strings.Join(names, ", "))
	}
	if len(unknown) > 0 {
		parts = append(parts, "the admin gates of "+strings.Join(unknown, ", ")+" are not known")
	}
	return doc.Doubt.Of(strings.Join(parts, "; "))
}

// prerequisites lists what must be done before a hop.
func prerequisites(hop query.Hop) (list doc.List) {
	for _, step := range hop.Before {
		item := doc.Item{Line: doc.Line{doc.Doubt.Of("Before it, acknowledge ", step.Name, ".")}}
		if step.Kind == query.NotUpgradeable {
			item.Line = doc.Line{doc.Bad.Of("Before it, resolve ", step.Name, ": the cluster reports Upgradeable=False.")}
		}
		for line := range strings.Lines(step.Text) { // a cluster gives each operator's reason a line
			item.Blocks = append(item.Blocks, doc.P(doc.Text(oneLine(strings.TrimPrefix(line, "* ")))))
		}
		item.Blocks = append(item.Blocks, doc.Code(step.Command))
		list.Items = append(list.Items, item)
	}
	if hop.GatesUnknown {
		list.Add(doc.Doubt.Of("The index lacks the admin gates of ", hop.From, ", so an acknowledgement may be needed before it."))
	}
	return list
}

// risksByPlatform lists some risks, with those of other platforms folded away.
func risksByPlatform(risks []query.Risk) []doc.Block {
	others, own := split(risks, func(r query.Risk) bool { return r.OtherPlatform })
	return []doc.Block{Risks(own), folded(counted(len(others), "risk")+" of other platforms", Risks(others))}
}

func (p *planWording) addKnownIssues() {
	if len(p.KnownIssues) == 0 {
		return
	}
	list := func(issues []query.KnownIssue) doc.List {
		list := doc.List{Brief: briefList}
		for _, issue := range issues {
			item := doc.Item{Line: doc.Line{doc.Text(issue.Summary)}, Blocks: []doc.Block{doc.P(doc.Quiet.Of(oneLine(issue.Workaround)))}}
			for _, bug := range issue.Bugs {
				item.Line = append(item.Line, doc.Text(" "), issueLink(p.links, bug, p.To))
			}
			list.Items = append(list.Items, item)
		}
		return list
	}
	others, own := split(p.KnownIssues, func(issue query.KnownIssue) bool { return issue.OtherPlatform })
	summary := doc.Textf("%d in the release notes, and not known to be fixed in %s", len(p.KnownIssues), p.To).To(p.KnownIssues[0].Source)
	if len(others) > 0 {
		summary.Text += fmt.Sprintf("; of other platforms: %d", len(others))
	}
	p.fact("Known issues", summary)
	p.section("Known issues of "+p.To, list(own), folded(counted(len(others), "known issue")+" of other platforms", list(others)))
}

// supportInBrief words the end of a stream's support, and warns if that is near or past.
func supportInBrief(s query.Support) doc.Span {
	extended := prefixed("; extended to ", s.ExtendedEnds)
	switch s.Status {
	case query.Supported:
		return doc.Text("ends ", s.Ends, extended)
	case query.SupportEnding:
		return doc.Doubt.Of("ends soon, on ", s.Ends, extended)
	case query.SupportExtended:
		return doc.Doubt.Of("ended", prefixed(" ", s.Ends), extended)
	case query.SupportEnded:
		return doc.Bad.Of("ended", prefixed(" ", slices.Max([]string{s.Ends, s.ExtendedEnds})))
	}
	return doc.Unknown.Of("not known")
}
