package main

import (
	"cmp"
	"fmt"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/info"
)

// rpmFlags are info's flags for the operating system's packages.
type rpmFlags struct {
	list, diff bool
	image      string
}

func (c *infoCommand) describeRPMs(ix *index.Index, releases []*index.Release) error {
	switch {
	case c.Output != "" && c.Output != "json":
		return usagef("--rpmdb and --rpmdb-diff take only -o json")
	case c.rpms.diff && len(releases) != 2:
		return usagef("--rpmdb-diff compares two releases")
	}
	for _, release := range releases {
		if err := c.checkRPMs(ix, release); err != nil {
			return err
		}
	}
	if c.rpms.diff {
		return info.WriteRPMDiff(c.out, ix, releases[0], releases[1], c.Options)
	}
	for _, release := range releases {
		if err := info.WriteRPMs(c.out, ix, release, c.Options); err != nil {
			return err
		}
	}
	return nil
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
