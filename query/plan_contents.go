package query

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/changelog"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/plan"
)

// Contents is what an upgrade brings, net of what FROM has.
type Contents struct {
	// Compared is set if there is a route, and both of its ends are in the index. If
	// not, the lists here are empty, and that means nothing.
	Compared bool `json:"compared"`

	// CVEs are the vulnerabilities that it closes and opens. It is nil if nothing was compared.
	CVEs *CVEList `json:"cves,omitempty"`
	// Gained are the bugs that are fixed in TO and not in FROM, by component.
	Gained []Gain `json:"gained"`
	// AlreadyFixed counts the other bugs that the changes between them name: FROM has those through backports.
	AlreadyFixed int `json:"alreadyFixed"`
	// Lost are the fixes that FROM has and that never reached TO, as [Missing] finds them.
	Lost []Loss `json:"lost"`
	// Removed are the changes that FROM has and a revert took out of TO, each with the revert's own words.
	Removed []Loss `json:"removed"`
	// PerhapsLost are its uncertain and unmatched ones, less the routine updates.
	PerhapsLost []Loss `json:"perhapsLost"`

	// Components are the versions of Kubernetes, the operating system and the like.
	Components []Difference `json:"components"`
	// Packages are the operating system's RPMs that differ.
	Packages []PackageChange `json:"packages"`
	// Gates are the feature gates that change for a self-managed cluster with the default
	// feature set. Their states are "enabled" and "disabled".
	Gates         []Difference `json:"featureGates"`
	NewImages     []string     `json:"newImages"`
	RemovedImages []string     `json:"removedImages"`
	// Errata are those of the stops, and of the releases that TO's stream has up to TO.
	Errata []ReleaseErratum `json:"errata"`

	// Uncollected are the facts that the plan could have told, if the index had them.
	Uncollected []Gap `json:"uncollected,omitempty"`
}

// Difference is the version or the state of something in two releases, in the shape of a package's.
type Difference = PackageChange

// Gain is a bug that an upgrade fixes, with the first change that names it.
type Gain struct {
	ID        string `json:"id"`
	Component string `json:"component"` // the last part of the repository's name
	Ref
	Note *Note `json:"note,omitempty"` // what the release notes say of it
}

// ReleaseErratum is one of a release's errata. Its title and severity are known from Red Hat's advisories.
type ReleaseErratum struct {
	Release  string `json:"release"`
	URL      string `json:"url"`
	Title    string `json:"title,omitempty"`
	Severity string `json:"severity,omitempty"`
}

func noContents() Contents {
	return Contents{
		Gained: []Gain{}, Lost: []Loss{}, Removed: []Loss{}, PerhapsLost: []Loss{}, Components: []Difference{}, Gates: []Difference{},
		Packages: []PackageChange{}, NewImages: []string{}, RemovedImages: []string{}, Errata: []ReleaseErratum{},
	}
}

// compare fills in the contents.
func (p *planner) compare(ctx context.Context) error {
	if len(p.Hops) == 0 {
		return nil
	}
	if err := p.addErrata(); err != nil {
		return err
	}
	if p.end < 0 {
		var err error
		if _, p.end, err = p.name(p.To, p.Arch); err != nil {
			return err
		}
	}
	gap := Gap{Cause: "not in the index, so what the upgrade brings is not known", Remedy: releaseRemedy}
	if p.start < 0 {
		gap.Releases = append(gap.Releases, p.From)
	}
	if p.end < 0 {
		gap.Releases = append(gap.Releases, p.To)
	}
	if len(gap.Releases) > 0 {
		p.Gaps = append(p.Gaps, gap)
		return nil
	}
	p.Compared = true
	if err := p.comparePayloads(); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.addGains(ctx) })
	group.Go(func() error { return p.addLosses(ctx) })
	group.Go(func() (err error) {
		p.CVEs, err = listCVEs(ctx, p.ix, cveQuestion{scope: changedCVEs, from: p.start, to: p.end})
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	p.Uncollected = append(p.Uncollected, p.CVEs.Gaps...)
	return nil
}

func (p *planner) addLosses(ctx context.Context) error {
	losses, err := Missing(ctx, p.ix, Describe(p.ix, p.start).Name, Describe(p.ix, p.end).Name, MissingOptions{})
	if err != nil {
		return err
	}
	p.Lost, p.Removed = append(p.Lost, losses.Fixes...), append(p.Removed, losses.Reverted...)
	for _, loss := range slices.Concat(losses.Uncertain, losses.Unmatched) {
		if !loss.Routine || len(loss.Issues) > 0 {
			p.PerhapsLost = append(p.PerhapsLost, loss)
		}
	}
	p.Gaps = append(p.Gaps, losses.Gaps...)
	return nil
}

func (p *planner) comparePayloads() error {
	from, fromErr := p.ix.Release(p.start)
	to, toErr := p.ix.Release(p.end)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	changes := changelog.Diff(from, to, true)
	for _, c := range changes.Components {
		p.Components = append(p.Components, Difference{Name: c.Name, From: cmp.Or(c.From, c.Version), To: c.Version})
	}
	for _, im := range changes.New {
		p.NewImages = append(p.NewImages, im.Name)
	}
	p.RemovedImages = append(p.RemovedImages, changes.Removed...)
	usual := release.GateColumn{FeatureSet: "Default", Profile: "SelfManagedHA"}
	switch before, after := changelog.GatesFor(from, usual), changelog.GatesFor(to, usual); {
	case before != nil && after != nil:
		for _, gate := range plan.ChangedGates(before, after) {
			p.Gates = append(p.Gates, Difference{Name: gate, From: plan.GateState(before, gate), To: plan.GateState(after, gate)})
		}
	case changelog.HasGates(to):
		p.Uncollected = append(p.Uncollected, Gap{
			Releases: []string{p.From, p.To}, Cause: "feature gates are not compared, as they are not known of both",
			Remedy: "ingest both releases' images, which have feature gates from 4.15 on",
		})
	}
	return p.addPackages(from, to)
}

func (p *planner) addPackages(from, to *index.Release) error {
	changes, lacking, err := changelog.DiffPackages(p.ix, from, to)
	p.Packages = append(p.Packages, changes...)
	if len(lacking) > 0 {
		p.Uncollected = append(p.Uncollected, Gap{Releases: lacking, Cause: "the operating system's packages are not known, and so not compared", Remedy: held.RPMRemedy})
	}
	return err
}

func (p *planner) addGains(ctx context.Context) error {
	gains, already, err := plan.Gains(ctx, p.ix, p.start, p.end)
	for _, gain := range gains {
		note, err := firstNoteOf(p.ix, gain.Bugs)
		if err != nil {
			return err
		}
		p.Gained = append(p.Gained, Gain{ID: gain.ID, Component: path.Base(gain.Change.Repo), Ref: refOf(gain.Change), Note: note})
	}
	slices.SortStableFunc(p.Gained, func(a, b Gain) int { return strings.Compare(a.Component, b.Component) })
	p.AlreadyFixed = already
	return err
}

func (p *planner) addErrata() error {
	for _, version := range p.found.Included() {
		bulletins, err := p.ix.Errata(version)
		if err != nil {
			return err
		}
		stated, err := erratumOrNotes(p.ix, version, p.graph.Errata(version))
		if err != nil {
			return err
		}
		for _, b := range bulletins {
			p.Errata = append(p.Errata, ReleaseErratum{version, fact.ErratumURL(b.ID), b.Title, b.Severity})
			if b.ID == fact.ErratumID(stated) {
				stated = ""
			}
		}
		if stated != "" {
			p.Errata = append(p.Errata, ReleaseErratum{Release: version, URL: stated})
		}
	}
	if len(p.Errata) == 0 && release.StreamOf(p.To).Product == "ocp" {
		p.Uncollected = append(p.Uncollected, Gap{
			Releases: []string{p.To}, Cause: "no payload, update graph or advisory in the index names its erratum",
			Remedy: "add the errata (run `reldex backfill --feed redhat`, or ingest a saved update graph)",
		})
	}
	return nil
}
