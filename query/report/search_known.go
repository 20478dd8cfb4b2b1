package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// knownProblems words the risks and the known issues that fit well.
func (o SearchOptions) knownProblems(r *query.Results) []doc.Block {
	risks, issues := doc.List{Bare: true}, doc.List{Bare: true}
	for _, risk := range r.Risks {
		if !risk.Weak {
			risks.Items = append(risks.Items, riskHit(risk))
		}
	}
	for _, issue := range r.KnownIssues {
		if !issue.Weak {
			issues.Items = append(issues.Items, o.knownIssueHit(issue))
		}
	}
	return []doc.Block{
		doc.Section{ID: "risks", Heading: doc.Line{doc.Text("Update risks")}, Blocks: []doc.Block{risks}},
		doc.Section{ID: "known-issues", Heading: doc.Line{doc.Text("Known issues")}, Blocks: []doc.Block{issues}},
	}
}

func riskHit(risk query.RiskHit) doc.Item {
	table := doc.Table{Columns: []string{"Stream", "Some updates to these have it", "Fixed in"}}
	for _, s := range risk.Streams {
		table.Add(doc.Cells(doc.Text(s.Stream), doc.Text(releaseRuns(s.Releases)), doc.Text(cmp.Or(s.FixedIn, "not declared"))))
	}
	item := doc.Item{
		Line:   doc.Line{riskName(risk), doc.Text("  "), doc.Quiet.Of(risk.URL).To(risk.URL)},
		Blocks: []doc.Block{doc.P(doc.Text(oneLine(risk.Message))), table},
	}
	if risk.In != nil {
		item.Blocks = append(item.Blocks, doc.Paragraph(riskStanding(risk.In)))
	}
	return item
}

func riskName(risk query.RiskHit) doc.Span {
	return doc.Doubt.Of(risk.Name).About(doc.Topic{Fix: risk.Name})
}

// riskStanding answers "does my release have this problem?", where `which` answers "does it have the fix?".
func riskStanding(in *query.In) doc.Line {
	switch in.Status {
	case query.Present:
		return doc.Line{doc.Good.Of(in.Release, " has its fix.")}
	case query.Absent:
		return append(doc.Line{doc.Bad.Of("Some updates to ", in.Release, " have this risk.")}, adviceLine(in, query.UpdateRisk)...)
	}
	return doc.Line{doc.Unknown.Of("Neither it nor its fix is declared for ", in.Release, ".")}
}

// releaseRuns names some versions of a stream, with each run of three or more as "4.17.3 to 4.17.9".
func releaseRuns(versions []string) string {
	var parts []string
	for len(versions) > 0 {
		size := 1
		for size < len(versions) && isNextVersion(versions[size-1], versions[size]) {
			size++
		}
		if size > 2 {
			parts = append(parts, versions[0]+" to "+versions[size-1])
		} else {
			parts = append(parts, versions[:size]...)
		}
		versions = versions[size:]
	}
	return strings.Join(parts, ", ")
}

func isNextVersion(before, version string) bool {
	dot := strings.LastIndex(before, ".") + 1
	number, err := strconv.Atoi(before[dot:])
	return err == nil && version == before[:dot]+strconv.Itoa(number+1)
}

func (o SearchOptions) knownIssueHit(issue query.KnownIssueHit) doc.Item {
	source := doc.Doubt.Of("Known issue in the release notes of ", strings.Join(issue.Releases, ", ")).To(issue.Source)
	fix := doc.Line{doc.Badge(doc.Unknown, "no evidence of a fix")}
	if len(issue.Streams) > 0 {
		fix = append(doc.Line{doc.Text("Its fix: ")}, o.streamBadges(issue.Streams, true)...)
	}
	return doc.Item{Line: knownIssueName(issue), Blocks: []doc.Block{
		doc.P(source), doc.P(doc.Text(oneLine(issue.Workaround))), doc.Paragraph(fix), doc.Paragraph(hitStanding(query.Hit{In: issue.In})),
	}}
}

func knownIssueName(issue query.KnownIssueHit) (line doc.Line) {
	for _, bug := range issue.Bugs {
		line = append(line, doc.Name.Of(bug).About(doc.Topic{Fix: bug}), doc.Text("  "))
	}
	return append(line, doc.Text(issue.Summary))
}

// isListedAsKnownIssue reports whether a hit would only repeat one of the known issues above it.
func isListedAsKnownIssue(hit query.Hit, issues []query.KnownIssueHit) bool {
	return hit.Repo == "" && hit.Note != nil && slices.ContainsFunc(issues, func(issue query.KnownIssueHit) bool {
		return !issue.Weak && issue.Text == hit.Note.Text
	})
}

// weakProblems names the risks and the known issues that have only a few of the words.
func weakProblems(r *query.Results) doc.Block {
	list := doc.List{Bare: true}
	for _, risk := range r.Risks {
		if risk.Weak {
			first, _, _ := strings.Cut(oneLine(risk.Message), ". ")
			list.Add(riskName(risk), doc.Text("  ", sentences(first)))
		}
	}
	for _, issue := range r.KnownIssues {
		isHit := slices.ContainsFunc(r.Hits, func(hit query.Hit) bool { return hit.Note != nil && hit.Note.Text == issue.Text })
		if issue.Weak && !isHit {
			list.Add(knownIssueName(issue)...)
		}
	}
	return doc.Titled("Risks and known issues that fit weakly", list)
}
