package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/held"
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
	if p.search.Named == "" {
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
	group.Go(func() (err error) {
		p.Gained, p.AlreadyFixed, err = gains(ctx, p.ix, p.start, p.end)
		return err
	})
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
	changes := diff(from, to, true)
	for _, c := range changes.Components {
		p.Components = append(p.Components, Difference{Name: c.Name, From: cmp.Or(c.From, c.Version), To: c.Version})
	}
	for _, im := range changes.New {
		p.NewImages = append(p.NewImages, im.Name)
	}
	p.RemovedImages = append(p.RemovedImages, changes.Removed...)
	usual := index.GateColumn{FeatureSet: "Default", Profile: "SelfManagedHA"}
	switch before, after := gatesFor(from, usual), gatesFor(to, usual); {
	case before != nil && after != nil:
		p.addGates(before, after)
	case hasGates(to):
		p.Uncollected = append(p.Uncollected, Gap{
			Releases: []string{p.From, p.To}, Cause: "feature gates are not compared, as they are not known of both",
			Remedy: "ingest both releases' images, which have feature gates from 4.15 on",
		})
	}
	return p.addPackages(from, to)
}

func (p *planner) addPackages(from, to *index.Release) error {
	changes, lacking, err := diffPackages(p.ix, from, to)
	p.Packages = append(p.Packages, changes...)
	if len(lacking) > 0 {
		p.Uncollected = append(p.Uncollected, Gap{Releases: lacking, Cause: "the operating system's packages are not known, and so not compared", Remedy: held.RPMRemedy})
	}
	return err
}

// addGates lists the gates whose features come on or go off. One that is new and
// off changes nothing, and neither does one that was on and is no longer listed.
func (p *planner) addGates(before, after *index.GateSet) {
	state := func(set *index.GateSet, gate string) string {
		if state := gateState(set, gate); state != unconditional {
			return strings.ToLower(state)
		}
		return ""
	}
	gates := slices.Concat(after.Enabled, before.Disabled, after.Disabled)
	for _, gate := range slices.Compact(slices.Sorted(slices.Values(gates))) {
		change := Difference{Name: gate, From: state(before, gate), To: state(after, gate)}
		isNewAndOff := change.From == "" && change.To == "disabled"
		if change.From != change.To && !isNewAndOff {
			p.Gates = append(p.Gates, change)
		}
	}
}
