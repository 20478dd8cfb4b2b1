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
	system, _ := c.to.SystemImage()
	isNamed := slices.ContainsFunc(o.Images, func(name string) bool {
		_, err := matchImages([]string{name}, []string{system.Name})
		return err == nil
	})
	isWhole := o.Complete && len(o.Images) == 0
	if !isNamed && !isWhole {
		return nil
	}
	changes, lacking, err := diffPackages(c.ix, c.from, c.to)
	log.Packages = changes
	if len(lacking) > 0 {
		log.Notes = append(log.Notes, fmt.Sprintf("The operating system's packages are not compared, as the index has no RPMs of %s: %s.", strings.Join(lacking, " or "), held.RPMRemedy))
	}
	return err
}

// diffPackages compares two releases' packages, or else names those of the two whose
// packages are needed for that and not known.
func diffPackages(ix *index.Index, from, to *index.Release) (changes []PackageChange, lacking []string, err error) {
	var lists []*index.RPMList
	for _, release := range []*index.Release{from, to} {
		list, err := ix.RPMs(release.Summary)
		if err != nil {
			return nil, nil, err
		}
		lists = append(lists, list)
		if list == nil {
			lacking = append(lacking, release.Version)
		}
	}
	_, hasSystem := to.SystemImage()
	switch _, isSame := held.SameSystem(from, to); {
	case len(lacking) == 0:
		return rpm.Diff(lists[0], lists[1]), nil, nil
	case hasSystem && !isSame:
		return nil, lacking, nil
	}
	return nil, nil, nil
}
