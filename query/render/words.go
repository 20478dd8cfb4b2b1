package render

// These are the words that reldex adds to oc's changelog. Package report has the same.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// Remark returns what a complete changelog says of a section's range, or "".
func Remark(s query.Section) string {
	switch s.Direction {
	case index.Backwards:
		return fmt.Sprintf("This range goes backwards: %d changes are dropped", s.Dropped)
	case index.Unrelated:
		return "This range joins unrelated histories: all of the new one is listed"
	}
	return ""
}

// Gap words a gap, less its remedy.
func Gap(g query.Gap) string {
	g.Repo, g.Cause = document.Printable(g.Repo), document.Printable(g.Cause) // a payload's and a server's words
	releases := strings.Join(g.Releases, ", ")
	if n := len(g.Releases); n > 4 {
		releases = fmt.Sprintf("%d releases from %s to %s", n, g.Releases[0], g.Releases[n-1])
	}
	switch {
	case g.Feed != "" && g.Part != "":
		return fmt.Sprintf("the feed %s (%s): %s", g.Feed, document.Printable(g.Part), g.Cause)
	case g.Feed != "":
		return fmt.Sprintf("the feed %s: %s", g.Feed, g.Cause)
	case g.Repo == "" && len(g.Releases) == 0:
		return fmt.Sprintf("%s from %s to %s: %s", strings.Join(g.Images, ", "), g.From, g.To, g.Cause)
	case g.Repo == "":
		return fmt.Sprintf("%s: %s", releases, g.Cause)
	case len(g.Releases) > 0:
		return fmt.Sprintf("%s, for %s: %s", g.Repo, releases, g.Cause)
	}
	return fmt.Sprintf("%s from %s to %s (%s): %s", g.Repo, g.From, g.To, strings.Join(g.Images, ", "), g.Cause)
}

// Remedies returns the distinct remedies of some gaps, as sentences.
func Remedies(gaps []query.Gap) (remedies []string) {
	seen := map[string]bool{}
	for _, g := range gaps {
		if !seen[g.Remedy] {
			seen[g.Remedy], remedies = true, append(remedies, "To fill in: "+g.Remedy+".")
		}
	}
	return remedies
}

// escape keeps a title from starting HTML. Like oc, it leaves all else alone.
func escape(text string) string {
	if !strings.ContainsAny(text, "<>") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "<", "&lt;"), ">", "&gt;")
}

// PackageChange words how an RPM changed, less its name.
func PackageChange(c query.PackageChange) string {
	switch {
	case c.From == "":
		return c.To + " added"
	case c.To == "":
		return c.From + " removed"
	}
	return c.From + " → " + c.To
}

// namedAtMost is how many images or packages a line of a changelog names.
const namedAtMost = 4

func someOf(names []string) string { return document.Some(names, namedAtMost).Brief() }

// ContentChange words a change inside some images, less its name.
func ContentChange(c query.ContentChange) string {
	return PackageChange(c.Change) + ", in " + someOf(c.Images)
}

// WhyRebuilt words what changed inside an image, or is "" if nothing is known to have.
func WhyRebuilt(log *query.Log, image string) string {
	var reasons, packages []string
	for _, c := range log.Contents {
		switch {
		case !slices.Contains(c.Images, image):
		case c.Kind == query.ContentRPM:
			packages = append(packages, c.Name)
		default:
			reasons = append(reasons, c.Name+" "+PackageChange(c.Change))
		}
	}
	if len(packages) > 0 {
		reasons = append(reasons, "RPMs: "+someOf(packages))
	}
	return strings.Join(reasons, "; ")
}

// closedLine words a vulnerability that some images are cleared of, less its id.
func closedLine(cve query.CVE) string {
	var images []string
	for _, c := range cve.Components {
		images = append(images, cmp.Or(c.Image, "every Go program"))
	}
	where := document.Some(slices.Compact(images), 2*namedAtMost).Brief()
	if len(cve.Remaining) > 0 {
		where += fmt.Sprint("; not in ", len(cve.Remaining), " more")
	}
	return document.Printable(cmp.Or(cve.Summary, cve.Components[0].Evidence()) + " (" + where + ")")
}
