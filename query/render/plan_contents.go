package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/query"
)

func (r *PlanReport) addContents() {
	if r.Compared {
		r.addCVEs()
		r.addLosses()
		r.addGains()
		r.addVersions()
		r.addGatesAndImages()
	}
	r.addErrata()
}

func (r *PlanReport) addLosses() {
	text := counted(len(r.Lost), "known fix")
	if len(r.PerhapsLost) > 0 {
		text += fmt.Sprintf("; %d more changes have no whole counterpart in %s", len(r.PerhapsLost), r.To)
	}
	r.line("Fixes lost", text, len(r.Lost) > 0)
	s := PlanSection{Heading: "Fixes lost", Items: lossItems(r.Lost, "It is in no later release yet.")}
	if len(r.PerhapsLost) > 0 {
		where := r.appendAll(PlanSection{Heading: "Changes that are not known to be lost", Items: lossItems(r.PerhapsLost, "")})
		s.Paragraphs = []string{fmt.Sprintf("Not counted: %s that %s has in part, may have in another form, or may not need; %s",
			counted(len(r.PerhapsLost), "change"), r.To, where)}
	}
	r.shortSection(s)
}

func lossItems(losses []query.Loss, never string) (items []PlanItem) {
	for _, loss := range losses {
		item := PlanItem{Name: Name(loss.Ref), URL: loss.URL(), Text: loss.Title, Remark: never}
		if loss.ArrivesIn != "" {
			item.Remark = "It returns in " + loss.ArrivesIn + "."
		}
		if loss.Status == query.Reverted {
			item.Remark = strings.TrimSpace("Reverted. " + item.Remark)
		}
		items = append(items, item)
	}
	return items
}

func (r *PlanReport) addGains() {
	counts := map[string]int{}
	all := PlanSection{Heading: "Bugs fixed"}
	for _, gain := range r.Gained {
		counts[gain.Component]++
		summary := strings.TrimPrefix(gain.Title, gain.ID+": ") + " (" + gain.Component + ")"
		if n := gain.Note; n != nil {
			summary = n.Summary + " (" + gain.Component + ". " + NoteSource(*n) + ")"
		}
		all.Items = append(all.Items, PlanItem{Name: gain.ID, URL: r.links.URL(gain.ID), Text: summary})
	}
	text := counted(len(r.Gained), "bug") + " in " + counted(len(counts), "component")
	if r.AlreadyFixed > 0 {
		text += fmt.Sprintf(", not counting %d that %s already has fixed", r.AlreadyFixed, r.From)
	}
	r.line("Bugs fixed", text, false)
	if len(r.Gained) <= shortList {
		r.section(all)
		return
	}
	s := PlanSection{Heading: "Bugs fixed, by component", Table: [][]string{{"Component", "Bugs"}}}
	mostFirst := func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b)) }
	for _, component := range slices.SortedFunc(maps.Keys(counts), mostFirst) {
		s.Table = append(s.Table, []string{component, strconv.Itoa(counts[component])})
	}
	s.Paragraphs = []string{"Commit messages name " + counted(len(r.Gained), "bug") + " that the upgrade fixes; " + r.appendAll(all)}
	r.shortSection(s)
}

func (r *PlanReport) addVersions() {
	var changed []string
	for _, c := range r.Components {
		if c.From != c.To {
			changed = append(changed, fmt.Sprintf("%s %s → %s", c.Name, c.From, c.To))
		}
	}
	if len(r.Packages) > 0 {
		changed = append(changed, counted(len(r.Packages), "package")+" of the operating system changed")
	}
	r.line("Versions", strings.Join(changed, "; "), false)
	notable := slices.DeleteFunc(slices.Clone(r.Packages), func(p query.PackageChange) bool { return !isNotable(p.Name) })
	s := PlanSection{Heading: "Versions", Table: r.versionTable("Component", slices.Concat(r.Components, notable))}
	if others := len(r.Packages) - len(notable); others > 0 {
		s.More = "And " + counted(others, "more package") + ": " + r.appendAll(PlanSection{Heading: "Packages of the operating system", Table: r.versionTable("Package", r.Packages)})
	}
	r.section(s)
}

// isNotable reports whether a package is one that drivers, workloads or auditors depend on.
func isNotable(name string) bool {
	return slices.Contains([]string{
		"kernel", "cri-o", "crun", "runc", "openshift-kubelet", "openshift-hyperkube", "systemd", "NetworkManager", "glibc", "openssl", "openssh",
	}, name) || strings.Trim(name, "0123456789.") == "openvswitch"
}

func (r *PlanReport) versionTable(kind string, changes []query.Difference) (table [][]string) {
	for _, c := range changes {
		table = append(table, []string{c.Name, cmp.Or(c.From, "none"), cmp.Or(c.To, "none")})
	}
	if len(table) == 0 {
		return nil
	}
	return slices.Insert(table, 0, []string{kind, r.From, r.To})
}

func (r *PlanReport) addGatesAndImages() {
	if len(r.Gates) > 0 {
		r.line("Feature gates", counted(len(r.Gates), "change")+" in the default feature set", false)
		r.shortSection(PlanSection{Heading: "Feature gates of the default feature set", Table: r.versionTable("Gate", r.Gates)})
	}
	r.line("Images", fmt.Sprintf("%d added, %d removed", len(r.NewImages), len(r.RemovedImages)), false)
	images := PlanSection{Heading: "Images"}
	if len(r.NewImages) > 0 {
		images.Items = append(images.Items, PlanItem{Name: "Added", Text: strings.Join(r.NewImages, ", ")})
	}
	if len(r.RemovedImages) > 0 {
		images.Items = append(images.Items, PlanItem{Name: "Removed", Text: strings.Join(r.RemovedImages, ", ")})
	}
	r.section(images)
}

// addErrata puts the stops' own errata first, and then the newest.
func (r *PlanReport) addErrata() {
	var stops, others []PlanItem
	for _, erratum := range slices.Backward(r.Errata) {
		item := PlanItem{Name: erratum.Release, URL: erratum.URL, Text: joinParts(": ", erratum.Severity, erratum.Title), ShowURL: true}
		if slices.ContainsFunc(r.Hops, func(hop query.Hop) bool { return hop.To == erratum.Release }) {
			stops = append(stops, item)
		} else {
			others = append(others, item)
		}
	}
	r.shortSection(PlanSection{Heading: "Errata", Items: append(stops, others...)})
}
