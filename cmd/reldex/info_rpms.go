package main

import (
	"cmp"
	"fmt"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/info"
	"github.com/reldex/reldex/query/report"
)

// rpmFlags are info's flags for the operating system's packages.
type rpmFlags struct {
	list, diff bool
	image      string
}

func (c *infoCommand) describeRPMs(ix *index.Index, releases []*index.Release) error {
	if err := c.checkFormat("--rpmdb and --rpmdb-diff"); err != nil {
		return err
	}
	if c.rpms.diff && len(releases) != 2 {
		return usagef("--rpmdb-diff compares two releases")
	}
	for _, release := range releases {
		if err := c.checkRPMs(ix, release); err != nil {
			return err
		}
	}
	if c.rpms.diff {
		return c.printRPMChanges(ix, releases[0], releases[1])
	}
	for _, release := range releases {
		if err := c.printRPMs(ix, release); err != nil {
			return err
		}
	}
	return nil
}

func (c *infoCommand) printRPMs(ix *index.Index, release *index.Release) error {
	if !c.wantsReport() {
		return info.WriteRPMs(c.out, ix, release, c.Options)
	}
	list, err := info.RPMs(ix, release)
	if err != nil {
		return err
	}
	return c.printDocument(&format{value: c.Output}, report.RPMs(release.Version, list), unfolded)
}

func (c *infoCommand) printRPMChanges(ix *index.Index, from, to *index.Release) error {
	if !c.wantsReport() {
		return info.WriteRPMDiff(c.out, ix, from, to, c.Options)
	}
	changed, err := info.RPMChanges(ix, from, to)
	if err != nil {
		return err
	}
	return c.printDocument(&format{value: c.Output}, report.RPMChanges(from.Version, to.Version, changed), unfolded)
}

// checkRPMs refuses another image than the operating system, and says where the output cannot be oc's.
func (c *infoCommand) checkRPMs(ix *index.Index, release *index.Release) error {
	if system, _ := release.SystemImage(); cmp.Or(c.rpms.image, system.Name) != system.Name {
		return fmt.Errorf("--rpmdb-image: %w the RPMs of any image but the operating system: use oc for it", info.ErrNotHeld)
	}
	list, err := ix.RPMs(release.Summary)
	if list != nil && !list.HasEpochs {
		c.log.Note("The list of " + release.Version + " came from `rpm -qa`, which leaves out epochs.")
	}
	return err
}
