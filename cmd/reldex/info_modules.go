package main

import (
	"cmp"

	"github.com/spf13/pflag"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

// moduleFlags are info's flags for Go modules.
type moduleFlags struct {
	list, diff bool
	images     []string
}

func (m *moduleFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&m.list, "modules", false, "list each image's Go modules")
	flags.BoolVar(&m.diff, "modules-diff", false, "list the Go modules that differ between two releases")
	flags.StringSliceVar(&m.images, "image", nil, "with --modules or --modules-diff, only the images with this `NAME`, or that fit this pattern; repeatable")
}

func (c *infoCommand) describeModules(ix *index.Index, args []string) error {
	switch {
	case !c.modules.list && !c.modules.diff:
		return usagef("--image goes with --modules or --modules-diff; to print an image's pull spec, use --image-for")
	case c.modules.list && len(args) > 1:
		return usagef("--modules lists one release; to compare two, use --modules-diff")
	case len(args) > 2:
		return usagef("--modules-diff compares two releases")
	}
	from, to, err := c.pair(ix, args)
	if err = cmp.Or(c.checkFormat("--modules and --modules-diff"), err); err != nil {
		return err
	}
	var listing *query.ModuleListing
	if o := (query.ModuleOptions{Images: c.modules.images, Arch: c.arch}); c.modules.list {
		listing, err = query.Modules(ix, to, o)
	} else {
		listing, err = query.ModulesDiff(ix, from, to, o)
	}
	if err != nil {
		return err
	}
	return cmp.Or(printReport(c.app, &format{value: c.Output}, listing, report.Modules(listing), unfolded), outcome(true, listing.Gaps))
}
