package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/changelog"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/rpm"
)

// Package is an RPM or a Go module that an update changed. Where a release lacks it, that side is empty.
// If images differ in a module, it has the lowest version before and the highest after.
type Package struct {
	PackageChange
	Kind   string   `json:"kind"`             // "rpm" or "module"
	Images []string `json:"images,omitempty"` // that are built with the module
}

// PackageChange is a package's name, with its version before and after.
type PackageChange = rpm.Change

// Gate is a feature gate that an update changed.
type Gate struct {
	Name string `json:"name"`
	// Changes has an entry for each kind of cluster, such as "Default, SelfManagedHA: Enabled (Changed)".
	Changes []string `json:"changes"`
}

// Changed is what an update changed besides code, as far as its name fits the words.
type Changed struct {
	Packages    []Package
	Gates       []Gate
	NotCompared []string // what could not be looked at, and why
}

// Changed compares the two releases of the filter's update. It is given the modules that differ.
func (s *Search) Changed(modules Modules) (c Changed, err error) {
	from, fromErr := s.ix.Release(s.filter.From)
	to, toErr := s.ix.Release(s.filter.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return c, err
	}
	rpms, lacking, err := changelog.DiffPackages(s.ix, from, to)
	if len(lacking) > 0 {
		c.NotCompared = append(c.NotCompared, fmt.Sprintf("The index has no RPMs of %s: %s.", strings.Join(lacking, " or "), held.RPMRemedy))
	}
	for _, change := range fitting(s, rpms, func(p PackageChange) string { return p.Name }) {
		c.Packages = append(c.Packages, Package{PackageChange: change, Kind: "rpm"})
	}
	for _, path := range fitting(s, slices.Sorted(maps.Keys(modules)), func(path string) string { return path }) {
		c.Packages = append(c.Packages, modules[path])
	}
	c.Gates = s.fittingGates(changelog.DiffGates(from, to))
	return c, err
}

func (s *Search) fittingGates(table release.GateTable) (gates []Gate) {
	for _, row := range fitting(s, table.Rows, func(row release.GateRow) string { return row.Gate }) {
		gate := Gate{Name: row.Gate, Changes: []string{}}
		for i, column := range table.Columns {
			if hasChanged := strings.HasSuffix(row.Status[i], ")"); hasChanged {
				gate.Changes = append(gate.Changes, fmt.Sprintf("%s, %s: %s", column.FeatureSet, column.Profile, row.Status[i]))
			}
		}
		gates = append(gates, gate)
	}
	return gates
}

// Modules are the Go modules that an update changed, by path.
type Modules map[string]Package

// Add notes that a module changed in an image. A version is empty if the image lacked the module then.
func (all Modules) Add(image, path, before, after string) {
	m := all[path]
	m.Name, m.Kind, m.Images = path, "module", slices.Compact(append(m.Images, image))
	isLower := before != "" && semver.Compare(before, m.From) < 0
	if m.From == "" || isLower {
		m.From = before
	}
	if m.To == "" || semver.Compare(after, m.To) > 0 {
		m.To = after
	}
	all[path] = m
}
