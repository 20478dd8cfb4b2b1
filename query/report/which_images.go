package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

var worstFirst = []query.ImageStatus{query.ImageAffected, query.ImageUnknown, query.ImageFixed, query.ImageNotAffected}

// ImageBadge words an image's status. Of a question about a package at some version, "fixed" would be the wrong word.
func ImageBadge(c query.Claim, kind query.Kind) doc.Span {
	words := strings.ReplaceAll(string(c.Status), "_", " ")
	switch {
	case c.Disputed:
		return doc.Badge(doc.Disputed, "disputed")
	case kind == query.Package && c.Status == query.ImageFixed:
		return doc.Badge(doc.Good, "has it")
	case kind == query.Package && c.Status == query.ImageAffected:
		return doc.Badge(doc.Bad, "older")
	case c.Status == query.ImageAffected:
		return doc.Badge(doc.Bad, words)
	case c.Status.Clear():
		return doc.Badge(doc.Good, words)
	}
	return doc.Badge(doc.Unknown, words)
}

// ImageName names an image, or the entry that concerns the release as a whole.
func ImageName(c query.Component) string {
	switch {
	case c.Image != "":
		return c.Image
	case c.Basis == "binary":
		return "the images that were not read"
	case c.Package != "":
		return "every Go program"
	}
	return "the other images"
}

// imageCounts counts images by their worst status, as in "22 affected, 10 fixed".
func imageCounts(components []query.Component, kind query.Kind) string {
	var parts []string
	seen := map[string]bool{}
	for _, status := range worstFirst {
		before := len(seen)
		for _, c := range components {
			if c.Status == status && c.Image != "" {
				seen[c.Image] = true
			}
		}
		if count := len(seen) - before; count > 0 {
			words := strings.Replace(ImageBadge(query.Claim{Status: status}, kind).Text, "has it", "with it", 1)
			parts = append(parts, fmt.Sprint(count, " ", words))
		}
	}
	if i := slices.IndexFunc(components, func(c query.Component) bool { return c.Image == "" }); i >= 0 {
		parts = append(parts, "unknown for "+ImageName(components[i]))
	}
	return strings.Join(parts, ", ")
}

// imageTable has a row for each piece of evidence, and under it the images that it holds for.
func imageTable(components []query.Component, kind query.Kind) doc.Table {
	table := doc.Table{Columns: []string{"Status", "Evidence and images"}, Headless: true, ID: "evidence"}
	for _, alike := range groupBy(sortedForReading(foldRPMs(components)), sharedEvidence) {
		row := doc.Cells(ImageBadge(alike[0].Claim, kind), doc.Quiet.Of(jointEvidence(alike)))
		for _, same := range groupBy(alike, func(c query.Component) string { return imageAdvice(c) + strings.Join(dissent(c), "") }) {
			row = row.WithNotes(doc.Line{doc.Text("  "), doc.Some(imagesAndPrograms(same), briefNames), doc.Text(prefixed(": ", imageAdvice(same[0])))})
			for _, other := range dissent(same[0]) {
				row = row.WithNotes(doc.Line{doc.Doubt.Of("    but ", other)})
			}
		}
		table.Add(row)
	}
	return table
}

func imageNames(components []query.Component) (names []string) {
	for _, c := range components {
		names = append(names, ImageName(c))
	}
	return slices.Compact(names)
}

// imagesAndPrograms names each image, with those of its programs that the evidence is about.
func imagesAndPrograms(components []query.Component) (names []string) {
	for _, c := range components {
		var programs []string
		for _, claim := range append([]query.Claim{c.Claim}, c.Others...) {
			if claim.Program != "" && claim.Status == c.Status && !slices.Contains(programs, claim.Program) {
				programs = append(programs, claim.Program)
			}
		}
		name := ImageName(c)
		if len(programs) > 0 {
			name += " (" + doc.Some(programs, briefNames).Brief() + ")"
		}
		names = append(names, name)
	}
	return slices.Compact(names)
}

func imageAdvice(c query.Component) string {
	switch {
	case c.Take != "":
		take, others := "take "+c.Take, c.Advice
		if len(others.Risks) > 0 { // their names would bury those of the images
			take, others.Risks = take+", by a route with "+counted(len(others.Risks), "known risk"), nil
		}
		return take + prefixed("; ", cautions(others))
	case c.Advice.OutOfReach != "", c.Status == query.ImageAffected:
		return "clear " + outOfReach(c.Advice)
	}
	return ""
}

// dissent words the evidence of another kind that does not bear an image's verdict out.
func dissent(c query.Component) (lines []string) {
	for _, other := range c.Others {
		disagrees := c.Disputed || other.Status.Clear() != c.Status.Clear()
		if other.Basis != c.Basis && disagrees {
			lines = append(lines, other.Evidence())
		}
	}
	return lines
}

// sharedEvidence is all of a claim but what differs from one image to the next.
func sharedEvidence(c query.Component) query.Claim {
	c.Version, c.FixedVersion, c.Directory, c.Program = "", "", "", ""
	return c.Claim
}

// jointEvidence words the evidence that some images share, with the span of their versions.
func jointEvidence(alike []query.Component) string {
	if only := alike[0]; len(alike) == 1 {
		only.Program = "" // it stands beside its image
		return only.Evidence()
	}
	var versions []string
	for _, c := range alike {
		versions = append(versions, c.Version)
	}
	slices.SortFunc(versions, semver.Compare)
	joint := sharedEvidence(alike[0])
	joint.Version = strings.Join(slices.Compact([]string{versions[0], versions[len(versions)-1]}), " to ")
	return joint.Evidence()
}

// sortedForReading puts the worst first, and then those that are mended soonest.
func sortedForReading(components []query.Component) []query.Component {
	return slices.SortedStableFunc(slices.Values(components), func(a, b query.Component) int {
		return cmp.Or(slices.Index(worstFirst, a.Status)-slices.Index(worstFirst, b.Status), strings.Compare(a.Package, b.Package),
			strings.Compare(a.Reason, b.Reason), laterOrNever(a.Take, b.Take), laterOrNever(a.First, b.First))
	})
}

// laterOrNever orders versions, with none last.
func laterOrNever(a, b string) int {
	if a == "" || b == "" {
		return len(b) - len(a)
	}
	return release.CompareVersions(a, b)
}

// foldRPMs makes one component of the RPMs of an image that stand alike, as the kernel's five do.
func foldRPMs(components []query.Component) (folded []query.Component) {
	type key struct {
		image string
		claim query.Claim
	}
	butForRPM := func(c query.Component) key {
		if isRPM := !strings.Contains(c.Package, "/"); isRPM {
			c.Package = ""
		}
		return key{c.Image, c.Claim}
	}
	for _, alike := range groupBy(components, butForRPM) {
		if len(alike) > 1 {
			alike[0].Package += fmt.Sprint(" (and ", len(alike)-1, " more)")
		}
		folded = append(folded, alike[0])
	}
	return folded
}
