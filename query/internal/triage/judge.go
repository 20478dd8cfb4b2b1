package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln"
)

// A judge gives findings their verdicts and their advice.
type judge struct {
	*payloads
	// now judges the scanned releases. ahead also judges all that follow them, and is asked only about what is open.
	now, ahead  *vuln.Engine
	inventories map[int]*vuln.Inventory // by scanned release
	outlooks    map[int]*outlook
}

// judge judges each vulnerability once, for all of its findings.
func (r *Result) judge(ctx context.Context, p *payloads) error {
	groups, err := r.fold(ctx, p.ix)
	if err != nil || len(groups) == 0 {
		return err
	}
	j, err := newJudge(ctx, p, r.Releases)
	if err != nil {
		return err
	}
	for _, g := range groups {
		v, err := vuln.FindReported(p.ix, g.id)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		counted := rate(g.findings, v, r.least)
		if err := j.judgeAll(v, counted); err != nil {
			return err
		}
		r.Findings = append(r.Findings, counted...)
	}
	for _, release := range r.Releases {
		targets, err := j.outlooks[release].targets()
		if err != nil {
			return err
		}
		r.Targets = append(r.Targets, targets...)
	}
	return nil
}

func newJudge(ctx context.Context, p *payloads, scanned []int) (j *judge, err error) {
	j = &judge{payloads: p, inventories: map[int]*vuln.Inventory{}, outlooks: map[int]*outlook{}}
	tracks, judged := fix.TracksOf(p.ix, ""), slices.Clone(scanned)
	for _, release := range scanned {
		j.outlooks[release] = newOutlook(p, tracks, release)
		for _, track := range tracks.Ahead(release) {
			judged = append(judged, track.After(release)...)
		}
	}
	slices.Sort(judged)
	if j.ahead, err = vuln.New(ctx, p.ix, tracks, slices.Compact(judged)); err != nil {
		return nil, err
	}
	j.ahead.OnlyStatuses = true
	if j.now, err = vuln.New(ctx, p.ix, tracks, scanned); err != nil {
		return nil, err
	}
	for _, release := range scanned {
		if j.inventories[release], err = j.now.Inventory(release); err != nil {
			return nil, err
		}
	}
	return j, nil
}

// rate gives the advisory's severity to the findings that have none, and returns those that count.
func rate(findings []*Finding, v *vuln.Vulnerability, least scan.Severity) (counted []*Finding) {
	for _, f := range findings {
		f.Severity = cmp.Or(f.Severity, scan.SeverityOf(v.Severity()))
		if f.counts = Counts(f.Severity, least); f.counts {
			counted = append(counted, f)
		}
	}
	return counted
}

// Counts reports whether a severity is the least that counts or above. What nobody has rated always counts.
func Counts(severity, least scan.Severity) bool { return severity == scan.Unrated || severity >= least }

func (j *judge) judgeAll(v *vuln.Vulnerability, findings []*Finding) error {
	if len(findings) == 0 {
		return nil
	}
	now, err := j.now.Judge(v, onlyImagesOf(findings))
	if err != nil {
		return err
	}
	var ahead *vuln.Judgement
	for _, f := range findings {
		f.Aliases, f.Summary = aliasesOf(f, v), v.Summary()
		f.Verdict = j.verdictOn(f, v, now)
		f.PullSpecs = j.pullSpecsOf(f)
		var later fix.Judge
		if mayBeClosed := !f.Verdict.Status.Clear() && f.Verdict.Later != nil; mayBeClosed {
			if ahead == nil {
				if ahead, err = j.ahead.Judge(v, onlyImagesOf(findings)); err != nil {
					return err
				}
			}
			later = j.verdictOn(f, v, ahead).Later
		}
		f.Verdict.Later = nil // it holds on to the whole judgement
		if err := j.outlooks[f.Release].advise(f, later); err != nil {
			return err
		}
	}
	return nil
}

// onlyImagesOf returns a test for the images of some findings, or nil if one is about all.
func onlyImagesOf(findings []*Finding) func(image string) bool {
	wanted := map[string]bool{}
	for _, f := range findings {
		wanted[f.Image] = true
	}
	if wanted[vuln.AllImages] {
		return nil
	}
	return func(image string) bool { return wanted[image] }
}

func (j *judge) verdictOn(f *Finding, v *vuln.Vulnerability, judged *vuln.Judgement) vuln.ReportedVerdict {
	row := f.Rows[0] // they all have the same doubts
	if row.Tie.doubt != "" {
		return vuln.Undecided(row.Tie.doubt)
	}
	verdict := judged.OnReported(v, j.inventories[f.Release], f.Reported)
	if !verdict.Status.Clear() {
		return verdict
	}
	// With no package to go with it, a version was not compared. It may also be OpenShift's own.
	isKnownVersion := func(version string) bool {
		return strings.TrimPrefix(version, "v") == strings.TrimPrefix(f.Version, "v")
	}
	hasStrayVersion := f.Package == "" && f.Version != "" && !isKnownVersion(verdict.Version) && !isKnownVersion(j.version(f.Release))
	switch {
	case row.Doubt != "":
		return vuln.Undecided(row.Doubt)
	case hasStrayVersion:
		return vuln.Undecided("the report gives the version " + f.Version + ", but not of which package")
	}
	return verdict
}

// aliasesOf returns the other ids of a finding: the index's, and those that its rows have.
func aliasesOf(f *Finding, v *vuln.Vulnerability) []string {
	aliases := append(slices.Clone(v.Aliases), v.ID)
	for _, row := range f.Rows {
		aliases = append(aliases, row.ID)
	}
	slices.Sort(aliases)
	return slices.DeleteFunc(slices.Compact(aliases), func(id string) bool { return id == f.ID })
}

func (j *judge) pullSpecsOf(f *Finding) (specs []string) {
	for _, row := range f.Rows {
		if row.Tie.pullSpec != "" {
			specs = append(specs, row.Tie.pullSpec)
		}
	}
	if images := f.Verdict.Images; len(images) > 0 {
		for _, image := range j.releases[f.Release].Images {
			if slices.Contains(images, image.Name) && image.Digest() != "" {
				specs = append(specs, image.PullSpec)
			}
		}
	}
	slices.Sort(specs)
	return slices.Compact(specs)
}
