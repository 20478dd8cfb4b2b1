// Package fleet has the rules for a site's clusters: which captures are of one cluster, when
// a cluster was exposed, and what closes its vulnerabilities. docs/fleet.md states them.
package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
)

// A Cluster is the latest capture of one cluster. No other has its Label.
type Cluster struct {
	update.Cluster
	// Superseded names the sources of its other captures.
	Superseded []string
}

// Distinct counts the captures of one cluster once, and keeps the order in which they first come.
func Distinct(captures []update.Cluster) (all []Cluster) {
	for _, capture := range captures {
		if i := slices.IndexFunc(all, func(c Cluster) bool { return c.isAlso(&capture) }); i >= 0 {
			all[i].absorb(capture)
		} else {
			all = append(all, Cluster{Cluster: capture})
		}
	}
	tellApart(all, func(c *Cluster, _ int) string { return c.Source })
	tellApart(all, func(_ *Cluster, nth int) string { return fmt.Sprint(nth) })
	return all
}

// isAlso reports whether a capture is of this cluster. A name alone proves little, for two hubs
// each have a "local-cluster". So it is believed only where to believe it hides no release.
func (c *Cluster) isAlso(other *update.Cluster) bool {
	switch {
	case c.Problem != "" || other.Problem != "":
		return false
	case c.ID != "" && other.ID != "":
		return c.ID == other.ID
	}
	isNamedAlike := c.Label == other.Label && (c.IsListed != other.IsListed || c.Source == other.Source)
	return isNamedAlike && c.Version == other.Version
}

// absorb keeps the later of two captures, with what only the other knows and an update cannot change.
func (c *Cluster) absorb(other update.Cluster) {
	if isLater(&other, &c.Cluster) {
		c.Cluster, other = other, c.Cluster
	}
	if other.IsListed && !c.IsListed {
		c.Label = other.Label
	}
	c.ID, c.Platform = cmp.Or(c.ID, other.ID), cmp.Or(c.Platform, other.Platform)
	if other.Source != c.Source && !slices.Contains(c.Superseded, other.Source) {
		c.Superseded = append(c.Superseded, other.Source)
	}
}

// isLater goes by what the captures say, and never by their files' times. A list states no time, but versions only rise.
func isLater(a, b *update.Cluster) bool {
	byVersion := release.CompareVersions(a.Version, b.Version)
	if a.Changed.IsZero() || b.Changed.IsZero() {
		return cmp.Or(byVersion, cmp.Compare(len(a.History), len(b.History))) > 0
	}
	return cmp.Or(a.Changed.Compare(b.Changed), cmp.Compare(a.Revision, b.Revision), byVersion) > 0
}

// tellApart adds a mark to the labels that several clusters have, unless that is the same for them all.
func tellApart(all []Cluster, markOf func(c *Cluster, nth int) string) {
	namesakes := map[string][]*Cluster{}
	for i := range all {
		namesakes[all[i].Label] = append(namesakes[all[i].Label], &all[i])
	}
	for _, clusters := range namesakes {
		marks := make([]string, len(clusters))
		for i, c := range clusters {
			marks[i] = markOf(c, i+1)
		}
		if slices.Min(marks) == slices.Max(marks) {
			continue
		}
		for i, c := range clusters {
			c.Label += " (" + marks[i] + ")"
		}
	}
}
