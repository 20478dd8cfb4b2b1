package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

func (p *planWording) addContents() {
	if p.Compared {
		p.addCVEs()
		p.addLosses()
		p.addGains()
		p.addVersions()
		p.addGatesAndImages()
	}
	p.addErrata()
}

// alarming is the tone of a figure that calls for attention if it is above zero.
func alarming(count int) doc.Tone {
	if count > 0 {
		return doc.Bad
	}
	return doc.Plain
}

func folded(heading string, blocks ...doc.Block) doc.Section {
	section := doc.Titled(heading, blocks...)
	section.Folded = true
	return section
}

func (p *planWording) addCVEs() {
	list, text := p.CVEs, cveChanges(p.CVEs)
	switch {
	case len(list.Gaps) == 0:
	case len(list.Closed)+len(list.Opened) == 0:
		text = "not known: see what was not collected, below"
	default:
		text = "not known in full (see what was not collected, below); so far " + text
	}
	p.fact("Vulnerabilities", alarming(len(list.Opened)).Of(text))
	p.sections = append(p.sections, CVESections(list, p.links, briefList)...)
	p.sections = append(p.sections, caveats(list.Caveat, unseen(list)))
}

func (p *planWording) addLosses() {
	text := counted(len(p.Lost), "known fix")
	if len(p.Removed) > 0 {
		text += ", besides " + removedOnPurpose(len(p.Removed))
	}
	if len(p.PerhapsLost) > 0 {
		text += fmt.Sprintf("; %d more changes have no whole counterpart in %s", len(p.PerhapsLost), p.To)
	}
	p.fact("Fixes lost", alarming(len(p.Lost)).Of(text))
	perhaps := fmt.Sprintf("Not counted: %s that %s has in part, may have in another form, or may not need", counted(len(p.PerhapsLost), "change"), p.To)
	table := func(losses []query.Loss) doc.Table {
		table := lossTable(losses, p.To, p.links)
		table.Brief = briefList
		return table
	}
	p.section("Fixes lost", table(p.Lost), folded(perhaps, table(p.PerhapsLost)))
	p.section("Reverted in "+p.To+", on purpose", table(p.Removed))
}

func (p *planWording) addGains() {
	var all doc.List
	for _, gain := range p.Gained {
		summary, source := strings.TrimPrefix(gain.Title, gain.ID+": "), gain.Component
		if n := gain.Note; n != nil {
			summary, source = n.Summary, source+". "+noteSource(*n)
		}
		all.Add(issueLink(p.links, gain.ID, ""), doc.Text(": ", summary), doc.Quiet.Of(" (", source, ")"))
	}
	components := groupBy(p.Gained, func(gain query.Gain) string { return gain.Component })
	text := counted(len(p.Gained), "bug") + " in " + counted(len(components), "component")
	if p.AlreadyFixed > 0 {
		text += fmt.Sprintf(", not counting %d that %s already has fixed", p.AlreadyFixed, p.From)
	}
	p.fact("Bugs fixed", doc.Text(text))
	if len(p.Gained) <= briefList {
		p.section("Bugs fixed", all)
		return
	}
	slices.SortStableFunc(components, func(a, b []query.Gain) int { return len(b) - len(a) })
	table := doc.Table{Columns: []string{"Component", "Bugs"}, Brief: briefList}
	for _, gains := range components {
		table.Add(doc.Cells(doc.Text(gains[0].Component), doc.Text(strconv.Itoa(len(gains)))))
	}
	p.section("Bugs fixed, by component", table, folded("All "+counted(len(p.Gained), "bug")+" that commit messages name", all))
}

func (p *planWording) addVersions() {
	var changed []string
	for _, c := range p.Components {
		if c.From != c.To {
			changed = append(changed, fmt.Sprintf("%s %s → %s", c.Name, c.From, c.To))
		}
	}
	if len(p.Packages) > 0 {
		changed = append(changed, counted(len(p.Packages), "package")+" of the operating system changed")
	}
	p.fact("Versions", doc.Text(strings.Join(changed, "; ")))
	notable, others := split(p.Packages, isNotable)
	p.section("Versions", p.versionTable("Component", slices.Concat(p.Components, notable)),
		folded("And "+counted(len(others), "more package"), p.versionTable("Package", others)))
}

// isNotable reports whether a package is one that drivers, workloads or auditors depend on.
func isNotable(p query.PackageChange) bool {
	return slices.Contains([]string{
		"kernel", "cri-o", "crun", "runc", "openshift-kubelet", "openshift-hyperkube", "systemd", "NetworkManager", "glibc", "openssl", "openssh",
	}, p.Name) || strings.Trim(p.Name, "0123456789.") == "openvswitch"
}

func (p *planWording) versionTable(kind string, changes []query.Difference) doc.Table {
	table := doc.Table{Columns: []string{kind, p.From, p.To}}
	for _, c := range changes {
		table.Add(doc.Cells(doc.Text(c.Name), doc.Text(cmp.Or(c.From, "none")), doc.Text(cmp.Or(c.To, "none"))))
	}
	return table
}

func (p *planWording) addGatesAndImages() {
	if len(p.Gates) > 0 {
		p.fact("Feature gates", doc.Text(counted(len(p.Gates), "change"), " in the default feature set"))
		gates := p.versionTable("Gate", p.Gates)
		gates.Brief = briefList
		p.section("Feature gates of the default feature set", gates)
	}
	p.fact("Images", doc.Textf("%d added, %d removed", len(p.NewImages), len(p.RemovedImages)))
	p.section("Images", doc.Facts{
		{Label: "Added", Value: doc.Line{doc.Text(strings.Join(p.NewImages, ", "))}},
		{Label: "Removed", Value: doc.Line{doc.Text(strings.Join(p.RemovedImages, ", "))}},
	})
}

// addErrata puts the stops' own errata first, and then the newest.
func (p *planWording) addErrata() {
	newestFirst := slices.Clone(p.Errata)
	slices.Reverse(newestFirst)
	ofStops, others := split(newestFirst, func(e query.ReleaseErratum) bool {
		return slices.ContainsFunc(p.Hops, func(hop query.Hop) bool { return hop.To == e.Release })
	})
	list := doc.List{Brief: briefList}
	for _, e := range append(ofStops, others...) {
		title := strings.TrimPrefix(e.Severity+prefixed(": ", e.Title), ": ")
		list.Items = append(list.Items, doc.Item{Line: doc.Line{doc.Text(e.Release, "  "), doc.Text(e.URL).To(e.URL)}, Blocks: []doc.Block{doc.P(doc.Text(title))}})
	}
	p.section("Errata", list)
}
