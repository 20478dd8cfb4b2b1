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

// severities are in order, worst first. A vulnerability may have none.
var severities = []string{"critical", "important", "moderate", "low", ""}

// CVEs words a list of vulnerabilities.
func CVEs(list *query.CVEList, links render.Links) *doc.Document {
	d := doc.New(doc.Strong(cveHeadline(list)))
	d.Add(CVESections(list, links, 0)...)
	d.Add(caveats(unseen(list), list.Caveat), Gaps(list.Gaps))
	return d
}

func cveHeadline(list *query.CVEList) string {
	release := list.To.Version + prefixed(", in ", strings.Join(list.Images, ", "))
	if list.From == nil {
		return fmt.Sprintf("%s: %d open, and %d that cannot be ruled out", release, len(list.Open), len(list.Unknown))
	}
	headline := fmt.Sprintf("%s, against %s: %s", release, list.From.Version, cveChanges(list))
	return headline + prefixed(". ", query.Reversal(list.From.Version, list.To.Version))
}

// cveChanges leads with the totals, for what is closed in one image may stay open in another.
func cveChanges(list *query.CVEList) string {
	whole, inPart := split(list.Closed, isClosedEverywhere)
	changes := bySeverity(whole, "closed") + ", " + bySeverity(inPart, "closed in some images only") + ", " + bySeverity(list.Opened, "opened")
	if list.Totals == nil {
		return changes
	}
	return fmt.Sprintf("%d open before, %d after; %s", list.Totals.Before, list.Totals.After, changes)
}

func isClosedEverywhere(cve query.CVE) bool { return len(cve.Remaining) == 0 }

// bySeverity counts vulnerabilities, as in "3 closed (1 important, 2 not rated)".
func bySeverity(cves []query.CVE, what string) string {
	var parts []string
	for _, alike := range groupBy(worstRatedFirst(cves), func(cve query.CVE) string { return cve.Severity }) {
		parts = append(parts, fmt.Sprint(len(alike), " ", cmp.Or(alike[0].Severity, "not rated")))
	}
	if !slices.ContainsFunc(cves, func(cve query.CVE) bool { return cve.Severity != "" }) {
		return fmt.Sprint(len(cves), " ", what)
	}
	return fmt.Sprintf("%d %s (%s)", len(cves), what, strings.Join(parts, ", "))
}

func worstRatedFirst(cves []query.CVE) []query.CVE {
	return slices.SortedStableFunc(slices.Values(cves), func(a, b query.CVE) int {
		return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
	})
}

// CVESections has a section for each list. Each shows at first so many rows or, given 0, all.
func CVESections(list *query.CVEList, links render.Links, brief int) (sections []doc.Block) {
	add := func(heading string, folded bool, cves []query.CVE) {
		table := doc.Table{Columns: []string{"Id", "Severity", "Summary and images"}, Headless: true, Brief: brief}
		for _, cve := range worstRatedFirst(cves) {
			summary := cmp.Or(cve.Summary, cve.Components[0].Evidence()) // as for one that only a commit names
			id := issueLink(links, cve.ID, list.To.Name)
			id.Topic.Image = strings.Join(list.Images, ",")
			table.Add(doc.Cells(id, doc.Doubt.Of(cve.Severity), doc.Text(summary)).WithNotes(whereCVE(cve)))
		}
		sections = append(sections, doc.Section{Heading: doc.Line{doc.Textf("%s (%d)", heading, len(cves))}, Folded: folded, Blocks: []doc.Block{table}})
	}
	whole, inPart := split(list.Closed, isClosedEverywhere)
	byModule, byPackage := split(list.Open, namesNoPackage)
	ofGo, ofImages := split(list.Unknown, func(cve query.CVE) bool {
		return len(cve.Components) == 1 && cve.Components[0].Image == "" && cve.Components[0].Basis != "binary"
	})
	add("Vulnerabilities closed", false, whole)
	add("Vulnerabilities closed in some images only", false, inPart)
	add("Vulnerabilities opened", false, list.Opened)
	add("Vulnerabilities that were not clear before, and reach more images", true, list.Spread)
	add("Open vulnerabilities", false, byPackage)
	add("Open by the module's version alone, as their advisories name no package", false, byModule)
	add("Vulnerabilities that cannot be ruled out", false, ofImages)
	add("Vulnerabilities of Go itself, for git does not show which Go built an image", true, ofGo)
	return sections
}

func namesNoPackage(cve query.CVE) bool {
	return !slices.ContainsFunc(cve.Components, func(c query.Component) bool { return c.Status == query.ImageAffected && !c.WholeModule })
}

// whereCVE names the images that a vulnerability is listed for, and counts those that stand otherwise.
func whereCVE(cve query.CVE) doc.Line {
	listed, unknown := split(cve.Components, func(c query.Component) bool { return c.Status == cve.Components[0].Status || c.Status.Clear() })
	line := doc.Line{doc.Some(imageNames(listed), briefNames).In(doc.Quiet)}
	remaining := slices.DeleteFunc(slices.Clone(cve.Remaining), func(image string) bool { return image == "" })
	switch {
	case len(remaining) > 0:
		return append(line, doc.Quiet.Of("; not closed in ", counted(len(remaining), "other image")))
	case len(cve.Remaining) > 0:
		return append(line, doc.Quiet.Of("; unknown for the rest of the release"))
	case len(unknown) > 0:
		return append(line, doc.Quiet.Of("; unknown in ", counted(len(imageNames(unknown)), "other image")))
	}
	return line
}

// unseen words the images of a list whose modules cannot be known, or returns "".
func unseen(list *query.CVEList) string {
	var parts []string
	for _, alike := range groupBy(list.Unseen, func(c query.Component) string { return c.Reason }) {
		parts = append(parts, strings.Join(imageNames(alike), ", ")+" ("+alike[0].Reason+")")
	}
	return sentences(prefixed("Not judged in full: ", strings.Join(parts, "; ")))
}
