package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln"
)

// A triage fills a [Triaged].
type triage struct {
	*Triaged
	ix     *index.Index
	images *scannedImages
	ids    []string             // in the reports' order
	byID   map[string][]*folded // so that each vulnerability is judged once
	gaps   uncollected
}

// folded is the findings that are equal but for their workload, or the mirror that they name.
type folded struct {
	*Finding
	foldKey
	severity severity
}

type foldKey struct {
	id    string
	doubt string // see tie
	vuln.Sighting
}

func (t *triage) fold(reported []*scan.Finding) {
	t.byID, t.rows = map[string][]*folded{}, make([]triagedRow, len(reported))
	seen := map[foldKey]*folded{}
	for i, r := range reported {
		scanned := t.images.of(r).Name
		tie := t.images.ties[scanned]
		t.rows[i] = triagedRow{reported: r, scanned: scanned, outside: tie.outside}
		if tie.outside != "" {
			continue
		}
		key := foldKey{r.ID, tie.doubt, vuln.Sighting{Image: tie.image, Kind: r.Kind, Package: r.Package, Version: r.Version}}
		f := seen[key]
		if f == nil {
			f = &folded{foldKey: key, Finding: &Finding{ID: r.ID, Image: tie.image, Scanned: scanned, Package: r.Package, Version: r.Version, PURL: r.PackageURL()}}
			if t.byID[r.ID] == nil {
				t.ids = append(t.ids, r.ID)
			}
			seen[key], t.byID[r.ID] = f, append(t.byID[r.ID], f)
		}
		f.Count++
		f.severity = max(f.severity, severityOf(r.Severity))
		if r.Workload != "" {
			f.Workloads = append(f.Workloads, r.Workload)
		}
		if tie.pullSpec != "" && !slices.Contains(f.PullSpecs, tie.pullSpec) {
			f.PullSpecs = append(f.PullSpecs, tie.pullSpec)
		}
		t.rows[i].finding = f.Finding
	}
}

// judge judges the findings that count, and finds the targets.
func (t *triage) judge(ctx context.Context, least severity) error {
	position := t.images.position
	all := fix.TracksOf(t.ix, "")
	ahead := newUpgrades(t.ix, all, position)
	engine, err := vuln.New(ctx, t.ix, all, ahead.releases)
	if err != nil {
		return err
	}
	site, err := engine.Site(position)
	if err != nil {
		return err
	}
	for _, id := range t.ids {
		v, err := vuln.FindReported(t.ix, id)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		counted := t.rate(t.byID[id], v, least)
		if len(counted) == 0 {
			continue
		}
		judged, err := engine.Judge(v, onlyImagesOf(counted))
		if err != nil {
			return err
		}
		for _, f := range counted {
			ruling := vuln.Undecided(f.doubt)
			if f.doubt == "" {
				ruling = judged.Rule(v, site, f.Sighting)
			}
			t.add(f, v, ruling)
			if !ruling.Status.Clear() {
				ahead.add(f.Finding, ruling.Later)
			}
		}
	}
	t.Targets = ahead.targets()
	return t.addGaps()
}

// rate gives a vulnerability's findings their severities, and returns those that count.
func (t *triage) rate(findings []*folded, v *vuln.Vulnerability, least severity) (counted []*folded) {
	for _, f := range findings {
		f.severity = cmp.Or(f.severity, severityOf(v.Severity()))
		f.Severity = f.severity.String()
		if f.severity == unrated || f.severity >= least {
			counted = append(counted, f)
		} else {
			t.Summary.BelowSeverity += f.Count
		}
	}
	return counted
}

// onlyImagesOf returns a test for the images of some findings, or nil if one is about all.
func onlyImagesOf(findings []*folded) func(image string) bool {
	wanted := map[string]bool{}
	for _, f := range findings {
		wanted[f.Sighting.Image] = true
	}
	if wanted[vuln.AllImages] {
		return nil
	}
	return func(image string) bool { return wanted[image] }
}

func (t *triage) add(folded *folded, v *vuln.Vulnerability, ruling vuln.Ruling) {
	f, c := folded.Finding, componentOf(ruling.Finding)
	f.Aliases, f.Summary, f.Images = v.Aliases, v.Summary(), ruling.Images
	f.Status, f.Basis, f.Evidence, f.Others = c.Status, c.Basis, c.Claim, c.Others
	if f.Status == ImageNotAffected {
		f.Justification = ruling.Justification
		if ruling.Basis == vuln.ByVersion { // none of the advisory's packages is vendored
			f.Justification = "vulnerable_code_not_present"
		}
	}
	if f.Package == "" {
		f.Package, f.PURL = c.Package, scan.PackageOf(c.Package, c.Version).PackageURL()
	}
	if len(f.Images) > 0 {
		// The verdict is on the package at whatever version each of them has.
		f.PURL, _, _ = strings.Cut(f.PURL, "@")
		f.PullSpecs = t.images.pullSpecsOf(f.Images)
	}
	slices.Sort(f.Workloads)
	f.Workloads = slices.Compact(f.Workloads)
	t.Findings = append(t.Findings, f)
	t.gaps.add(t.ix, t.images.position, []vuln.Finding{ruling.Finding})
}

// addGaps names what was never collected, if findings are unknown that it could settle.
func (t *triage) addGaps() error {
	t.Gaps = t.gaps
	add := func(cause, remedy string, kinds ...scan.Kind) {
		isWanting := func(row triagedRow) bool {
			return row.finding != nil && row.finding.Basis == string(vuln.NoBasis) && slices.Contains(kinds, row.reported.Kind)
		}
		if slices.ContainsFunc(t.rows, isWanting) {
			t.Gaps = append(t.Gaps, Gap{Releases: []string{t.Release.Version}, Cause: cause, Remedy: remedy})
		}
	}
	hasGo, err := hasFeed(t.ix, "go")
	if !hasGo {
		add("the index has no Go advisories", advisoriesRemedy, "", scan.GoModule, scan.GoToolchain)
	}
	if !t.ix.HasBulletins() {
		add("the index has none of Red Hat's advisories", held.RedHatRemedy, "", scan.RPM, scan.Other)
	}
	return err
}
