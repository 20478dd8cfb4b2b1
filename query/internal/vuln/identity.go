package vuln

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/gocode"
)

// A Vulnerability is all that is published under some ids that are aliases.
type Vulnerability struct {
	ID         string // a CVE, if it has one and was not asked for by another id
	Aliases    []string
	Advisories []fact.Advisory
	Flaws      []*fact.Flaw // what Red Hat says of its CVEs
	// Related are the advisories of other flaws that bear on it: see related.go.
	Related []fact.Advisory
}

// Find returns what is published of a CVE, GHSA or GO id, which may be nothing.
func Find(ix *index.Index, id string) (*Vulnerability, error) {
	id = fact.VulnerabilityID(id)
	v := &Vulnerability{ID: id}
	if err := v.addAdvisories(ix, id); err != nil {
		return nil, err
	}
	// GitHub's entry and Go's may have only the CVE in common.
	for _, cve := range v.CVEs() {
		if cve == id {
			continue
		}
		if err := v.addAdvisories(ix, cve); err != nil {
			return nil, err
		}
	}
	if err := v.addRelated(ix.Advisories); err != nil {
		return nil, err
	}
	return v, v.addFlaws(ix.Flaw)
}

func (v *Vulnerability) addFlaws(find func(cve string) (*fact.Flaw, error)) error {
	for _, cve := range v.CVEs() {
		flaw, err := find(cve)
		if err != nil {
			return err
		}
		if flaw != nil {
			v.Flaws = append(v.Flaws, flaw)
		}
	}
	return nil
}

func (v *Vulnerability) addAdvisories(ix *index.Index, id string) error {
	found, err := ix.Advisories(id)
	for _, a := range found {
		if isOf(a, id) {
			v.add(a)
		}
	}
	return err
}

func (v *Vulnerability) add(a fact.Advisory) {
	if slices.ContainsFunc(v.Advisories, func(old fact.Advisory) bool { return old.ID == a.ID }) {
		return
	}
	v.Advisories = append(v.Advisories, a)
	for _, id := range append([]string{a.ID}, a.Aliases...) {
		if id != v.ID && !slices.Contains(v.Aliases, id) {
			v.Aliases = append(v.Aliases, id)
		}
	}
	slices.Sort(v.Aliases)
}

func isCVE(id string) bool { return strings.HasPrefix(id, "CVE-") }

// CVEs returns the ids by which commits and vendors name it. If it was asked for
// by a CVE, that is the only one: an advisory may cover several.
func (v *Vulnerability) CVEs() []string {
	if isCVE(v.ID) {
		return []string{v.ID}
	}
	return slices.DeleteFunc(slices.Clone(v.Aliases), func(id string) bool { return !isCVE(id) })
}

// deciding returns the advisories whose ranges count. Go's own name modules and
// packages exactly, so GitHub's count only where Go has none.
func (v *Vulnerability) deciding() []fact.Advisory {
	own := slices.DeleteFunc(slices.Clone(v.Advisories), func(a fact.Advisory) bool { return !strings.HasPrefix(a.ID, "GO-") })
	if len(own) > 0 {
		return own
	}
	return v.Advisories
}

func (v *Vulnerability) targets() []gocode.Target { return gocode.TargetsOf(v.deciding()) }

// Summary returns one line on it, or "".
func (v *Vulnerability) Summary() string {
	for _, a := range slices.Concat(v.deciding(), v.Advisories) {
		if a.Summary != "" {
			return a.Summary
		}
	}
	if len(v.Flaws) > 0 {
		return v.Flaws[0].Title
	}
	return ""
}

// Severity returns "low", "moderate", "important", "critical", or "" if nobody has rated it.
// Red Hat's rating comes first.
func (v *Vulnerability) Severity() string {
	for _, flaw := range v.Flaws {
		if flaw.Severity != "" {
			return flaw.Severity
		}
	}
	for _, a := range v.Advisories {
		if a.Severity != "" {
			return a.Severity
		}
	}
	return ""
}

// IsPublished reports whether there is more to go by than commit messages.
func (v *Vulnerability) IsPublished() bool { return len(v.Advisories)+len(v.Flaws) > 0 }

// saysWhomItConcerns reports whether an advisory covers every image. An erratum names only those that it mends.
func (v *Vulnerability) saysWhomItConcerns() bool {
	return len(v.Advisories) > 0 || slices.ContainsFunc(v.Flaws, func(f *fact.Flaw) bool { return !f.Surveyed.IsZero() })
}

// Candidates returns the vulnerabilities that may concern the engine's releases,
// and those with some more ids. They are in the order of their ids.
func (e *Engine) Candidates(more []string) ([]*Vulnerability, error) {
	advisories, err := e.ix.Advisories("")
	if err != nil {
		return nil, err
	}
	shipped, err := e.shippedModules()
	if err != nil {
		return nil, err
	}
	isShipped := func(m fact.AffectedModule) bool {
		return gocode.IsGoItself(m.Path) || gocode.IsNodeProgram(m.Path) || slices.ContainsFunc(gocode.ModulesAbove(m.Path), func(path string) bool { return shipped[path] })
	}
	wanted := map[string]*Vulnerability{}
	flaws, err := e.shippedFlaws()
	if err != nil {
		return nil, err
	}
	for _, id := range slices.AppendSeq(slices.Clone(more), maps.Keys(flaws)) {
		wanted[id] = &Vulnerability{ID: id}
	}
	for _, a := range advisories {
		if slices.ContainsFunc(a.Modules, isShipped) {
			for _, id := range listedIDs(a) {
				wanted[id] = &Vulnerability{ID: id}
			}
		}
	}
	for _, a := range advisories {
		for _, id := range listedIDs(a) {
			if v := wanted[id]; v != nil {
				v.add(a)
			}
		}
	}
	find := func(cve string) (*fact.Flaw, error) {
		if flaw := flaws[cve]; flaw != nil {
			return flaw, nil
		}
		return e.ix.Flaw(cve)
	}
	naming := advisoriesByID(advisories)
	for _, v := range wanted {
		if err := cmp.Or(v.addFlaws(find), v.addRelated(naming)); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(wanted), func(a, b *Vulnerability) int { return strings.Compare(a.ID, b.ID) }), nil
}

// shippedFlaws returns, by id, what Red Hat says of OpenShift and of the judged releases' packages.
func (e *Engine) shippedFlaws() (map[string]*fact.Flaw, error) {
	if !e.ix.HasBulletins() {
		return nil, nil
	}
	names, err := e.installedNames()
	if err != nil {
		return nil, err
	}
	flaws, err := e.ix.Flaws(names)
	byID := make(map[string]*fact.Flaw, len(flaws))
	for i := range flaws {
		byID[flaws[i].ID] = &flaws[i]
	}
	return byID, err
}

// listedIDs returns the ids that an advisory is listed under: its CVEs, else its
// first GHSA, which GitHub's entry and Go's share, else its own.
func listedIDs(a fact.Advisory) []string {
	ids := append([]string{a.ID}, a.Aliases...)
	if cves := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !isCVE(id) }); len(cves) > 0 {
		return cves
	}
	first := max(0, slices.IndexFunc(ids, func(id string) bool { return strings.HasPrefix(id, "GHSA-") }))
	return ids[first : first+1]
}
