package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/rpm"
)

// PackageChange is an RPM that differs between two releases: its Name, and its
// versions From and To. Where a release lacks it, that side is empty.
type PackageChange = rpm.Change

// addPackages lists the operating system's packages that changed, in a complete
// changelog and in one that is narrowed to that image.
func (c *changelog) addPackages(log *Log, o ChangelogOptions) error {
	system, hasSystem := c.to.SystemImage()
	isNamed := slices.ContainsFunc(o.Images, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), system.Name) })
	isWhole := o.Complete && len(o.Images) == 0
	if !isNamed && !isWhole {
		return nil
	}
	var lists []*index.RPMList
	var lacking []string
	for _, release := range []*index.Release{c.from, c.to} {
		list, err := c.ix.RPMs(release.Summary)
		if err != nil {
			return err
		}
		lists = append(lists, list)
		if list == nil {
			lacking = append(lacking, release.Version)
		}
	}
	_, isSame := held.SameSystem(c.from, c.to)
	switch {
	case len(lacking) == 0:
		log.Packages = rpm.Diff(lists[0], lists[1])
	case hasSystem && !isSame:
		log.Notes = append(log.Notes, fmt.Sprintf("The operating system's packages are not compared, as the index has no RPMs of %s: %s.", strings.Join(lacking, " or "), held.RPMRemedy))
	}
	return nil
}
