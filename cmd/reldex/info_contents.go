package main

import (
	"cmp"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

// describeContents lists what an image holds in one release, or compares it in two.
func (c *infoCommand) describeContents(ix *index.Index, args []string) error {
	switch {
	case c.contentsOf == "":
		return usagef("--contents-of needs the name of an image, such as cli")
	case len(args) > 2:
		return usagef("--contents-of lists one release, or compares two")
	}
	from, to, err := c.pair(ix, args)
	if err = cmp.Or(c.checkFormat("--contents-of"), err); err != nil {
		return err
	}
	output := &format{value: c.Output}
	if len(args) == 2 {
		diff, err := query.CompareContents(ix, from, to, c.contentsOf, c.arch)
		if err != nil {
			return err
		}
		return cmp.Or(printReport(c.app, output, diff, report.ContentsDiff(diff), unfolded), outcome(true, diff.Gaps))
	}
	contents, err := query.ContentsOf(ix, to, c.contentsOf, c.arch)
	if err != nil {
		return err
	}
	return cmp.Or(printReport(c.app, output, contents, report.Contents(contents), unfolded), outcome(true, contents.Gaps))
}
